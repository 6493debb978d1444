//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// rig starts the programs. Servers under test have core 0 to themselves; the
// load, the backend and Redis share core 1.
type rig struct {
	ctx         context.Context
	dir, binary string
	backend     backend
	running     []*testbed.Process
}

func newRig(ctx context.Context) *rig {
	dir := must(os.MkdirTemp("", "bench"))
	return &rig{ctx: ctx, dir: dir, binary: filepath.Join(dir, "gatehouse"), backend: backend{address: testbed.FreeAddress()}}
}

func (r *rig) prepare() {
	build := exec.CommandContext(r.ctx, "go", "build", "-o", r.binary, "github.com/gatehouse-mcp/gatehouse/cmd/gatehouse")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())
	check(os.Mkdir(r.pluginDir(), 0o700))
	check(os.WriteFile(filepath.Join(r.pluginDir(), "plugin.yaml"), []byte(manifestText()), 0o600))
	r.useCores("1")
	r.backend.start()
}

// useCores confines this process to a list of cores, such as "0,1".
func (r *rig) useCores(list string) {
	check(exec.CommandContext(r.ctx, "taskset", "--all-tasks", "--pid", "--cpu-list", list, strconv.Itoa(os.Getpid())).Run())
	runtime.GOMAXPROCS(1 + strings.Count(list, ","))
}

// stuckBot starts the real service, for the gateway with this ops address.
func (r *rig) stuckBot(address, ops string) server {
	database := "sqlite:" + filepath.Join(must(os.MkdirTemp(r.dir, "")), "stuckbot.db")
	return r.launch("1", address, r.binary, "service", "stuckbot", "--listen", address, "--env", "local",
		"--database", database, "--jwks", "http://"+ops+"/jwks/local")
}

func (r *rig) pluginDir() string { return filepath.Join(r.dir, "shop") }

func (r *rig) close() {
	for _, process := range r.running {
		process.Stop()
	}
	_ = os.RemoveAll(r.dir)
}

// server is a running program under test.
type server struct {
	*testbed.Process
	address string
}

func (r *rig) launch(core, address string, args ...string) server {
	cmd := exec.CommandContext(r.ctx, "taskset", slices.Concat([]string{"--cpu-list", core}, args)...)
	process := must(testbed.Launch(cmd, r.dir, address))
	r.running = append(r.running, process)
	return server{process, address}
}

func (r *rig) nginx() server {
	address := testbed.FreeAddress()
	config := fmt.Sprintf(`keepalive_requests 100000000; client_max_body_size 2m; client_body_buffer_size 2m;
upstream shop { server %s; keepalive 256; keepalive_requests 100000000; }
server { listen %s; location / { proxy_pass http://shop; proxy_http_version 1.1; proxy_set_header Connection "";
  proxy_buffer_size 64k; proxy_buffers 8 64k; proxy_max_temp_file_size 0; } }`, r.backend.address, address)
	return r.launch("0", address, must(testbed.Nginx(r.dir, config)).Args...)
}

func (r *rig) baseline() server {
	address := testbed.FreeAddress()
	return r.launch("0", address, must(os.Executable()), "baseline", address, "http://"+r.backend.address, r.pluginDir())
}

func (r *rig) bareHop() server {
	address := testbed.FreeAddress()
	return r.launch("0", address, must(os.Executable()), "hop", address, r.backend.address)
}

func (r *rig) redis() server {
	address := testbed.FreeAddress()
	return r.launch("1", address, testbed.Redis(address).Args...)
}

// cpu returns the user and system time that the process has used.
func (s server) cpu() time.Duration {
	var used unix.Timespec
	check(unix.ClockGettime(int32(^s.PID()<<3|2), &used)) // the clock that clock_getcpuclockid(3) names
	return time.Duration(used.Nano())
}

// memory returns, in MB, VmRSS (resident now) or VmHWM (resident at the peak).
func (s server) memory(field string) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID())))
	return must(strconv.ParseFloat(string(regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)[1]), 64)) * 1024 / 1e6
}
