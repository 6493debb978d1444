//go:build integration

package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// nobody is the user that runs PostgreSQL when the tests run as root, which
// PostgreSQL refuses to be.
const nobody = 65534

// Postgres is a PostgreSQL server with its own data. Its programs, initdb and
// pg_ctl, must be on PATH.
type Postgres struct{ dir, address string }

// NewPostgres creates and starts a server. The caller must [Postgres.Remove] it.
func NewPostgres() (*Postgres, error) {
	return newPostgres(func(p *Postgres) error {
		return p.run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C.UTF-8")
	})
}

// Promoted starts a standby of the server and promotes it, so that it has all
// the server's past and none of its future.
func (p *Postgres) Promoted() (*Postgres, error) {
	standby, err := newPostgres(func(standby *Postgres) error {
		return standby.run("pg_basebackup", "--no-sync", "--checkpoint=fast", "--write-recovery-conf",
			"--dbname", p.Address("postgres"), "--pgdata", filepath.Join(standby.dir, "data"))
	})
	if err != nil {
		return nil, err
	}
	return standby, standby.run("pg_ctl", "promote", "--wait")
}

func newPostgres(fill func(*Postgres) error) (*Postgres, error) {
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
	if err := fill(p); err != nil {
		return nil, err
	}
	return p, p.Start()
}

// Address returns the URL of one of the server's databases.
func (p *Postgres) Address(database string) string {
	return fmt.Sprintf("postgres://test@%s/%s?sslmode=disable", p.address, database)
}

// Host returns where the server listens, as HOST:PORT.
func (p *Postgres) Host() string { return p.address }

// PgBouncer pools the server's connections in transaction mode until the test
// ends, and returns where it listens.
func (p *Postgres) PgBouncer(t testing.TB) (host string) {
	host, settings := FreeAddress(), filepath.Join(p.dir, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%s user=test
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`, Port(p.address), Port(host)), 0o644))
	process, err := Launch(p.command("pgbouncer", settings), t.TempDir(), host)
	require.NoError(t, err)
	t.Cleanup(process.Kill)
	return host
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

func (p *Postgres) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "PGDATA="+filepath.Join(p.dir, "data"))
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func (p *Postgres) run(program string, args ...string) error {
	if output, err := p.command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}
