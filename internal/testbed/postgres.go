//go:build integration

package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// nobody is the user that runs PostgreSQL when the tests run as root, which
// PostgreSQL refuses to be.
const nobody = 65534

// Postgres is a PostgreSQL server with its own data. Its programs, initdb and
// pg_ctl, must be on PATH.
type Postgres struct{ dir, address string }

// NewPostgres creates and starts a server. The caller must [Postgres.Remove] it.
func NewPostgres() (*Postgres, error) {
	dir, err := os.MkdirTemp("", "postgres")
	if err != nil {
		return nil, err
	}
	p := &Postgres{dir: dir, address: FreeAddress()}
	if os.Geteuid() == 0 {
		if err := os.Chown(dir, nobody, nobody); err != nil {
			return nil, err
		}
	}
	if err := p.run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C.UTF-8"); err != nil {
		return nil, err
	}
	return p, p.Start()
}

// Address returns the URL of one of the server's databases.
func (p *Postgres) Address(database string) string {
	return fmt.Sprintf("postgres://test@%s/%s?sslmode=disable", p.address, database)
}

// Start starts the server and waits until it is ready.
func (p *Postgres) Start() error {
	options := fmt.Sprintf("-h 127.0.0.1 -p %s -k %s -c fsync=off -c max_connections=300", Port(p.address), p.dir)
	return p.run("pg_ctl", "start", "--wait", "--log", filepath.Join(p.dir, "log"), "--options", options)
}

// Stop ends the server abruptly and keeps its data.
func (p *Postgres) Stop() error { return p.run("pg_ctl", "stop", "--wait", "--mode=immediate") }

// Remove stops the server and deletes its data.
func (p *Postgres) Remove() {
	_ = p.Stop()
	_ = os.RemoveAll(p.dir)
}

func (p *Postgres) run(program string, args ...string) error {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "PGDATA="+filepath.Join(p.dir, "data"))
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}
