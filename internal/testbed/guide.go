//go:build integration

package testbed

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: title=\"(.+?)\")?\n(.*?)^```")

// Guide is the examples of a page of the manual. A block with a title is a
// file, an sh block is run, and each line of a text block must be in the output
// of the sh block before it, but for ids, secrets and times.
type Guide struct {
	Blocks []Block
	ports  map[string]string
}

// Block is one fenced block.
type Block struct{ Kind, Title, Body string }

// ReadGuide reads a page, with a free port in place of each of these.
func ReadGuide(text string, ports ...string) *Guide {
	g := &Guide{ports: map[string]string{}}
	for _, port := range ports {
		g.ports[port] = Port(FreeAddress())
	}
	for _, match := range fencedBlock.FindAllStringSubmatch(g.OnFreePorts(text), -1) {
		g.Blocks = append(g.Blocks, Block{match[1], match[2], match[3]})
	}
	return g
}

// OnFreePorts replaces the guide's ports in a text.
func (g *Guide) OnFreePorts(text string) string {
	return regexp.MustCompile(`\b\d{4}\b`).ReplaceAllStringFunc(text, func(number string) string { return cmp.Or(g.ports[number], number) })
}

// Follow runs the preamble and then the blocks, in one shell in dir, whose
// programs come first on PATH.
func (g *Guide) Follow(t *testing.T, dir, preamble string) {
	t.Helper()
	script, step, wants := "set -eo pipefail\n"+preamble+"\n", "", map[string]string{}
	for i, block := range g.Blocks {
		switch {
		case block.Title != "":
			script += fmt.Sprintf("mkdir -p %s\ncat > %s <<'END'\n%sEND\n", filepath.Dir(block.Title), block.Title, block.Body)
		case block.Kind == "text":
			wants[step] = block.Body
		case block.Kind == "sh":
			step = filepath.Join(dir, fmt.Sprint("step", i))
			script += fmt.Sprintf("{\n%s} > %s\nsleep 1\n", block.Body, step)
		}
	}
	require.NotEmpty(t, wants)
	log, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(t, err)
	defer log.Close()
	shell := exec.CommandContext(t.Context(), "bash", "-c", script)
	shell.Dir, shell.Stderr, shell.SysProcAttr = dir, log, &syscall.SysProcAttr{Setpgid: true}
	shell.Env = append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"), "GATEHOUSE_CONFIG=", "GATEHOUSE_OPERATOR=operator")
	require.NoError(t, shell.Start())
	t.Cleanup(func() { _ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) })
	err = shell.Wait()
	logged, _ := os.ReadFile(log.Name())
	require.NoError(t, err, "%s", logged)
	for step, want := range wants {
		output, err := os.ReadFile(step)
		require.NoError(t, err)
		for line := range strings.Lines(want) {
			assert.Contains(t, steady(string(output)), steady(line))
		}
	}
}

// varying matches what differs between runs: ids, secrets, times, durations, lengths and cursors.
var varying = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|req_[\w-]+|[a-z]+_[a-z]+_([a-z2-7]{48}|[a-z2-7]{4}…)|` +
	`\d{4}-\d\d-\d\dT[\d:.]+Z|\b\d+\.\d\d\b|\b\d+ ms\b|\b\d{10}\b|(Date|Content-Length): .*|Cursor": ?"[\w-]+`)

// steady takes those out of an output, and its layout too.
func steady(output string) string {
	return strings.Join(strings.Fields(varying.ReplaceAllString(output, "…")), " ")
}
