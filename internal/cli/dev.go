package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/server"
	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const devEnvironment = "local"

// sandbox is one run of dev: a gateway and the built-in services in one process.
type sandbox struct {
	*app
	server.Options
	dir, listen, opsListen string
	added                  []string // DIR=BACKEND_URL
	services               map[string]*sandboxService
}

type sandboxService struct {
	service.Service
	db       *store.DB
	listener net.Listener
}

func (a *app) dev() *cobra.Command {
	s := &sandbox{app: a, services: map[string]*sandboxService{}}
	cmd := &cobra.Command{
		Use: "dev", Short: "Run the gateway and the built-in products on this machine, with sample data", Args: takes(),
		Example: `  gatehouse dev
  gatehouse dev --listen 127.0.0.1:4000 --data /tmp/trial
  gatehouse dev --plugin plugins/alerts=http://127.0.0.1:9093/api/v2`,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.run(cmd.Context()) },
	}
	cmd.Flags().StringVar(&s.listen, "listen", "127.0.0.1:3100", "address of the endpoints")
	cmd.Flags().StringVar(&s.opsListen, "ops-listen", "127.0.0.1:9100", "address of metrics and probes")
	cmd.Flags().StringVar(&s.dir, "data", devDir, "folder for the databases, the keys and gatehouse.yaml")
	cmd.Flags().StringArrayVar(&s.added, "plugin", nil,
		"also serve a plugin, as DIR=BACKEND_URL or, if it is compiled in, NAME=BACKEND_URL (repeatable)")
	return cmd
}

func (s *sandbox) run(ctx context.Context) (err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.dir, "dev.lock"))
	if free, err := lock.TryLock(); err != nil || !free {
		return cmp.Or(err, fmt.Errorf("another dev is using %s; stop it, or pass --data", s.dir))
	}
	defer lock.Close()
	if s.Public, s.Ops, err = server.Listen(ctx, s.listen, s.opsListen); err != nil {
		return fmt.Errorf("%w; --listen and --ops-listen choose other addresses", err)
	}
	for _, service := range s.Services {
		running := &sandboxService{Service: service}
		if running.db, err = store.Open(ctx, "sqlite:"+filepath.Join(s.dir, service.Name+".db"), 0, service.Schema); err != nil {
			return err
		}
		defer running.db.Close()
		if running.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
			return err
		}
		s.services[service.Name] = running
	}
	c, err := s.writeConfig()
	if err != nil {
		return err
	}
	db, err := store.Open(ctx, c.Database, c.DatabasePool, store.Gateway)
	if err != nil {
		return err
	}
	defer db.Close()
	realms, err := realm.Open(ctx, db)
	if err != nil {
		return err
	}
	local := realms.Realm(devEnvironment, realm.Actor{Name: "gatehouse dev", Door: "cli"})
	keys, err := s.seed(ctx, c, local)
	if err != nil {
		return err
	}

	log, flush := newLog()
	defer flush()
	s.Log, s.Version, s.Terminal = log, version(), os.Stdout
	// The services stop after the gateway, whose last calls still need them.
	group, ctx := errgroup.WithContext(ctx)
	backends, stopBackends := context.WithCancel(context.WithoutCancel(ctx))
	for name, running := range s.services {
		deps := service.Deps{
			DB: running.db, Log: log.With("service", name), Mail: "file:" + filepath.Join(s.dir, "mail"),
			Verifier: sdk.NewVerifier("http://"+s.Ops.Addr().String()+"/jwks/"+devEnvironment, devEnvironment, name),
		}
		group.Go(func() error { return serveService(backends, running.Service, running.listener, 0, deps) })
	}
	group.Go(func() error {
		defer stopBackends()
		return server.Run(ctx, c, db, s.Options)
	})
	group.Go(func() error { return s.greet(ctx, c, local, keys) })
	return group.Wait()
}
