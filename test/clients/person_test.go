//go:build clients

package clients

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/connect"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

const owner = "demo@example.com"

// person connects one client to one product from a new home folder, and
// approves whatever the client opens in the browser.
type person struct {
	product
	t         *testing.T
	dev       dev
	withKey   bool
	home      string
	env       []string
	approvals int
}

func newPerson(t *testing.T, d dev, of product, withKey bool) *person {
	p := &person{product: of, t: t, dev: d, withKey: withKey, home: t.TempDir()}
	here, err := os.Getwd()
	require.NoError(t, err)
	node, err := exec.LookPath("node")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(here+"/node_modules", p.home+"/node_modules")) // where npx looks first
	p.write("bin/xdg-open", "#!/bin/sh\nprintf %s \"$1\" > ~/opening && mv ~/opening ~/opened\n")
	p.env = []string{
		"HOME=" + p.home, "BROWSER=" + p.home + "/bin/xdg-open", "TERM=dumb",
		"NO_COLOR=1", "TESTS=" + here, "PRODUCT=" + p.name, "TOOL=" + p.tool,
		"PATH=" + strings.Join([]string{p.home + "/bin", here + "/node_modules/.bin", filepath.Dir(node), "/usr/bin", "/bin"}, ":"),
		"DO_NOT_TRACK=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"GEMINI_TELEMETRY_ENABLED=false", "npm_config_offline=true", "npm_config_update_notifier=false",
	}
	return p
}

// settings returns what `gatehouse connect` prints. It exports the endpoint as
// URL, and any key as KEY and under the name that the settings use.
func (p *person) settings(client string) string {
	var setup connect.Setup
	printed := p.dev.gatehouse(p.t, "connect", client, "--product", p.name, fmt.Sprint("--key=", p.withKey), "--json")
	require.NoError(p.t, json.Unmarshal([]byte(printed), &setup))
	p.env = append(p.env, "URL="+setup.URL)
	if p.withKey {
		key := p.dev.gatehouse(p.t, "key", "create", "--product", p.name, "--team", "demo", "--creator", owner, "--all-scopes")
		p.env = append(p.env, setup.Variable+"="+key, "KEY="+key)
	}
	return setup.Settings
}

// forgetKey takes the key, if there is one, out of the environment and returns it.
func (p *person) forgetKey() (key string) {
	p.env = slices.DeleteFunc(p.env, func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasSuffix(name, "KEY") {
			key = value
		}
		return strings.HasSuffix(name, "KEY")
	})
	return key
}

func (p *person) write(name, text string) {
	path := filepath.Join(p.home, name)
	require.NoError(p.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(p.t, os.WriteFile(path, []byte(text), 0o700))
}

// browse signs in and approves, if a client has opened the browser.
func (p *person) browse() {
	request, err := os.ReadFile(p.home + "/opened")
	if err != nil {
		return
	}
	require.NoError(p.t, os.Remove(p.home+"/opened"))
	link := p.dev.gatehouse(p.t, "member", "link", owner, "--product", p.name)
	browser := &gatewaytest.Browser{Client: gatewaytest.Client{T: p.t, HTTP: &http.Client{
		Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}}
	browser.HTTP.Jar, _ = cookiejar.New(nil)
	browser.Origin, _, _ = strings.Cut(link, config.ConsolePath)
	require.Equal(p.t, http.StatusSeeOther, browser.Submit(link).Status)
	browser.Get(browser.Approve(string(request)).Header.Get("Location"))
	p.approvals++
}

// program is a running client.
type program struct {
	*person
	input  io.Writer
	log    string
	exited chan struct{}
	err    error
}

func (p *person) start(name string, args ...string) *program {
	log, err := os.CreateTemp(p.t.TempDir(), "")
	require.NoError(p.t, err)
	defer log.Close()
	cmd := exec.CommandContext(p.t.Context(), "env", append([]string{name}, args...)...) // env searches the person's PATH
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = p.home, p.env, log, log, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	r := &program{person: p, log: log.Name(), exited: make(chan struct{})}
	r.input, err = cmd.StdinPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, cmd.Start())
	go func() {
		r.err = cmd.Wait()
		close(r.exited)
	}()
	p.t.Cleanup(func() { <-r.exited })
	return r
}

// shell runs a line that must succeed, and returns its output.
func (p *person) shell(line string) string {
	r := p.start("sh", "-c", line)
	r.until(func() bool { return false })
	require.NoError(p.t, r.err, r.output())
	return r.output()
}

// ask sends a JSON-RPC request, and returns the line that answers it.
func (r *program) ask(method string, params gatewaytest.Object) (answer gatewaytest.Response) {
	require.NoError(r.t, json.NewEncoder(r.input).
		Encode(gatewaytest.Object{"jsonrpc": "2.0", "id": method, "method": method, "params": params}))
	r.until(func() bool {
		for line := range strings.Lines(r.output()) {
			answer.Body = line
			if answer.Text("id") == method {
				return true
			}
		}
		return false
	})
	require.NotNil(r.t, answer.Get("result"), r.output())
	return answer
}

func (r *program) notify(method string) {
	require.NoError(r.t, json.NewEncoder(r.input).Encode(gatewaytest.Object{"jsonrpc": "2.0", "method": method}))
}

func (r *program) press(keys string) {
	_, err := io.WriteString(r.input, keys)
	require.NoError(r.t, err)
}

// await requires the program to print text.
func (r *program) await(text string) {
	r.until(func() bool { return strings.Contains(r.output(), text) })
	require.Contains(r.t, r.output(), text)
}

// until minds the browser until done holds or the program exits.
func (r *program) until(done func() bool) {
	for deadline := time.After(patience); !done(); r.browse() {
		select {
		case <-r.exited:
			return
		case <-deadline:
			require.Fail(r.t, "the client is stuck", r.output())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (r *program) output() string {
	output, _ := os.ReadFile(r.log)
	return string(output)
}
