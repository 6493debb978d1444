// Package testbed starts real programs on loopback for tests and benchmarks.
// A program that is missing is an error, never a reason to skip.
package testbed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress() string {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Port returns the port of a "host:port" address.
func Port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// Process is a running program whose output goes to a file.
type Process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

// Start runs a program until the test ends, and returns once it accepts
// connections on address.
func Start(t testing.TB, address, program string, args ...string) *Process {
	t.Helper()
	process, err := Launch(exec.CommandContext(context.Background(), program, args...), t.TempDir(), address)
	require.NoError(t, err)
	t.Cleanup(process.Stop)
	return process
}

// Launch starts cmd with its output in a file under dir, and returns once it
// accepts connections on address.
func Launch(cmd *exec.Cmd, dir, address string) (*Process, error) {
	log, err := os.CreateTemp(dir, "*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	process := &Process{cmd: cmd, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(process.exited)
	}()
	if err := process.await(address); err != nil {
		process.Kill()
		return nil, fmt.Errorf("%s: %w\n%s", cmd.Path, err, process.Output())
	}
	return process, nil
}

func (p *Process) await(address string) error {
	deadline := time.After(time.Minute)
	for {
		if conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", address); err == nil {
			return conn.Close()
		}
		select {
		case <-p.exited:
			return errors.New("it exited at start")
		case <-deadline:
			return fmt.Errorf("it does not listen on %s", address)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output returns all that the program has printed.
func (p *Process) Output() string {
	output, _ := os.ReadFile(p.log)
	return string(output)
}

// Signal sends the program a signal.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Stop asks the program to exit, and kills it if it has not within 30 seconds.
func (p *Process) Stop() {
	if p.Signal(syscall.SIGTERM) == nil {
		select {
		case <-p.exited:
		case <-time.After(30 * time.Second):
		}
	}
	p.Kill()
}

// Kill ends the program at once, as kill -9 does.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}
