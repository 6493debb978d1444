package cli

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const (
	demoTeam  = "demo"
	demoOwner = "demo@example.com"
)

// remember returns the text kept in one of the data folder's files. If there is
// none, or it is no longer good, it keeps and returns a fresh one.
func (s *sandbox) remember(name string, good func(string) bool, fresh func() (string, error)) (string, error) {
	path := filepath.Join(s.dir, name)
	kept, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if text := strings.TrimSpace(string(kept)); good(text) {
		return text, nil
	}
	text, err := fresh()
	if err != nil {
		return "", err
	}
	return text, os.WriteFile(path, []byte(text+"\n"), 0o600)
}

// writeConfig writes the file that the other commands find, and loads it.
func (s *sandbox) writeConfig() (*config.Config, error) {
	secret, err := s.remember("secret", func(kept string) bool { return kept != "" }, func() (string, error) {
		return rand.Text() + rand.Text(), nil
	})
	if err != nil {
		return nil, err
	}
	bound := s.Public.Addr().(*net.TCPAddr)
	origin := "http://" + bound.String()
	if bound.IP.IsUnspecified() || config.CanonicalHost(bound.String()) != bound.String() {
		origin = fmt.Sprintf("http://localhost:%d", bound.Port)
	}
	var file bytes.Buffer
	fmt.Fprintf(&file, "# `gatehouse dev` writes this file at each start, so edits are lost. Copy it to start your own.\n"+
		"listen: %q\nops_listen: %q\ndatabase: sqlite:gatehouse.db\nsecrets: [%s]\nenvironments:\n  %s:\n    products:\n",
		bound, s.Ops.Addr(), secret, devEnvironment)
	if err := s.writeProducts(&file, origin); err != nil {
		return nil, err
	}
	path := filepath.Join(s.dir, configName)
	if err := errors.Join(os.WriteFile(path, file.Bytes(), 0o600), s.hideFromGit()); err != nil {
		return nil, err
	}
	return config.Load(path, s.Plugins)
}

// writeProducts continues the file with the plugins that have a backend here, or need none.
func (s *sandbox) writeProducts(file io.Writer, origin string) error {
	backends := map[string]string{} // by the plugin's folder or, if it is compiled in, its name
	for _, added := range s.added {
		name, address, ok := strings.Cut(added, "=")
		if !ok {
			return fmt.Errorf("--plugin takes DIR=BACKEND_URL, not %q", added)
		}
		backends[name] = address
	}
	for _, compiled := range s.Plugins {
		p, err := manifest.Load(compiled)
		if err != nil {
			return err
		}
		if running := s.services[p.Name]; running != nil {
			const product = "      %s:\n        url: %s\n        backend: {url: \"http://%s\"}\n"
			fmt.Fprintf(file, product, p.Name, origin+p.Paths.MCP, running.listener.Addr())
		} else if backends[p.Name] != "" || !p.NeedsBackend() {
			writeAdded(file, p, origin, backends[p.Name])
			delete(backends, p.Name)
		} else {
			fmt.Printf("%s is not served. To serve it, add --plugin %[1]s=BACKEND_URL\n", p.Name)
		}
	}
	var folders []string
	for _, dir := range slices.Sorted(maps.Keys(backends)) {
		p, err := manifest.Load(manifest.Dir(dir))
		if err != nil {
			return err
		}
		writeAdded(file, p, origin, backends[dir])
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
		folders = append(folders, strconv.Quote(dir))
	}
	_, err := fmt.Fprintf(file, "plugins: [%s]\n", strings.Join(folders, ", "))
	return err
}

// writeAdded sends identity tokens only to a backend that keeps teams apart: any other may refuse them.
func writeAdded(file io.Writer, p *plugin.Plugin, origin, backend string) {
	const product = "      %s:\n        url: %s/%[1]s/mcp\n        backend: {url: %[3]q, auth: %s}\n        teams: [%s]\n"
	fmt.Fprintf(file, product, p.Name, origin, backend, either(p.MultiTenant, config.AuthIdentity, config.AuthShared), demoTeam)
}

// hideFromGit keeps the default folder's secrets out of whatever repository it is in.
func (s *sandbox) hideFromGit() error {
	if filepath.Base(s.dir) != devDir {
		return nil
	}
	return os.WriteFile(filepath.Join(s.dir, ".gitignore"), []byte("*\n"), 0o600)
}

// seed makes sure of the team demo, its owner, a key for each endpoint and the
// sample data. It returns the keys by product.
func (s *sandbox) seed(ctx context.Context, c *config.Config, local realm.Realm) (map[string]string, error) {
	_, err := local.CreateTeam(ctx, demoTeam, realm.TeamSettings{Attributes: map[string]string{"contact": demoOwner}})
	if err != nil && !fault.Is(err, fault.Conflict) {
		return nil, err
	}
	keys := map[string]string{}
	for _, endpoint := range c.Endpoints {
		name := endpoint.Plugin.Name
		principal := func(key string) (*realm.Principal, error) {
			return local.Principal(ctx, name, realm.Ref{Hash: realm.HashOf([]byte(key))})
		}
		keys[name], err = s.remember(name+".key", func(kept string) bool {
			found, err := principal(kept)
			return err == nil && found.Check(store.Now()) == nil && slices.Equal(found.Credential.Scopes, endpoint.Plugin.OpenScopes())
		}, func() (string, error) { return demoKey(ctx, local, endpoint) })
		if err != nil {
			return nil, err
		}
		if service := s.services[name]; service != nil {
			owner, err := principal(keys[name])
			if err != nil {
				return nil, err
			}
			if err := service.Seed(ctx, service.db, owner.Identity(owner.Credential.Scopes)); err != nil {
				return nil, err
			}
		}
	}
	return keys, nil
}

func demoKey(ctx context.Context, local realm.Realm, endpoint *config.Endpoint) (string, error) {
	if _, err := local.SetMember(ctx, demoTeam, realm.MemberSettings{Email: demoOwner, Role: policy.Owner}); err != nil {
		return "", err
	}
	issued, err := local.CreateKey(ctx, endpoint, realm.KeySpec{Team: demoTeam, Creator: demoOwner, Name: "dev", AllScopes: true})
	if err != nil {
		return "", err
	}
	return issued.Secret, nil
}
