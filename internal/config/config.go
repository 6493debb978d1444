// Package config owns gatehouse.yaml: it reads the file with the plugins and
// policies that it names, and refuses a bad one with the line at fault.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/seal"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/wholefile"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const (
	minSecret    = 32
	minBufferMiB = 64
)

var variable = regexp.MustCompile(`\$?\$\{[^}]*\}`)

// Config is a checked configuration, with its defaults filled in.
type Config struct {
	File

	// Endpoints are sorted by environment, then product.
	Endpoints []*Endpoint
	Platform  policy.Platform
	// Loaded holds every plugin, served or not, by name.
	Loaded  map[string]*plugin.Plugin
	Keyring *seal.Keyring

	file    string
	builtIn []sdk.Plugin
}

// Load reads the file at path. The built-in plugins need no entry in it.
func Load(path string, builtIn []sdk.Plugin) (*Config, error) {
	data, err := wholefile.Read(path)
	if err != nil {
		return nil, err
	}
	c := &Config{File: defaults(), file: path, builtIn: builtIn}
	at, err := yamlfile.Decode(path, data, &c.File, expand)
	if err != nil {
		return nil, err
	}
	c.anchor()
	if err := c.check(at); err != nil {
		return nil, err
	}
	if c.Keyring, err = seal.NewKeyring(c.Secrets); err != nil {
		return nil, err
	}
	if c.Loaded, err = c.loadPlugins(builtIn, at.At("plugins")); err != nil {
		return nil, err
	}
	if c.Platform, err = policy.LoadPlatform(c.Policies); err != nil {
		return nil, at.At("policies").Wrap(err)
	}
	if err := c.Platform.Check(c.EnvironmentNames(), slices.Collect(maps.Values(c.Loaded))); err != nil {
		return nil, err
	}
	if err := c.resolveEndpoints(c.Loaded, at.At("environments")); err != nil {
		return nil, err
	}
	return c, c.resolveLogins(at.At("environments"))
}

// expand replaces "${NAME}" from the environment. "$${" is a plain "${".
func expand(value string) (_ string, err error) {
	return variable.ReplaceAllStringFunc(value, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		name := match[2 : len(match)-1]
		found, ok := os.LookupEnv(name)
		if !ok {
			err = fmt.Errorf("the environment variable %s is not set", name)
		}
		return strings.TrimSpace(found) // a secret made from a file often ends in a newline
	}), err
}

// Reload reads the same file again.
func (c *Config) Reload() (*Config, error) { return Load(c.file, c.builtIn) }

// Sources returns the files and folders that the configuration was read from.
func (c *Config) Sources() []string {
	sources := append([]string{c.file, c.Policies}, c.Plugins...)
	for _, e := range c.Endpoints {
		sources = append(sources, e.Backend.TLS.CA, e.Backend.TLS.Cert, e.Backend.TLS.Key)
	}
	return slices.DeleteFunc(sources, func(source string) bool { return source == "" })
}

// path makes a relative path start at the file's folder.
func (c *Config) path(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.file), path)
}

func (c *Config) anchor() {
	if file, ok := store.SQLiteFile(c.Database); ok {
		c.Database = "sqlite:" + c.path(file)
	}
	c.Policies = c.path(c.Policies)
	for i, folder := range c.Plugins {
		c.Plugins[i] = c.path(folder)
	}
}

// check returns the first fault among the settings that concern no one endpoint.
func (c *Config) check(at yamlfile.Place) error {
	short := slices.IndexFunc(c.Secrets, func(secret string) bool { return len(secret) < minSecret })
	redis, admin := limit.CheckRedisURL(c.Redis), checkListen(c.AdminListen)
	return cmp.Or(
		at.At("listen").Wrap(checkListen(c.Listen)),
		at.At("ops_listen").Wrap(checkListen(c.OpsListen)),
		at.At("database").Wrap(store.CheckAddress(c.Database)),
		at.At("max_connections").Require(c.MaxConnections >= 1, "expected at least 1"),
		at.At("buffer_mib").Require(c.BufferMiB >= minBufferMiB, "expected at least %d", minBufferMiB),
		at.At("heavy_percent").Require(c.HeavyPercent >= 1 && c.HeavyPercent <= 100, "expected a number from 1 to 100"),
		at.At("database_pool").Require(c.DatabasePool >= 2, "expected at least 2 connections"),
		at.At("database_grace").Require(time.Duration(c.DatabaseGrace) >= time.Second, "expected at least 1s"),
		at.At("redis").Require(c.Redis == "" || redis == nil, "%w", redis),
		at.At("secrets", max(short, 0)).Require(short < 0 && len(c.Secrets) > 0,
			"expected a secret of %d or more characters; `openssl rand -hex 32` makes one", minSecret),
		at.At("admin_listen").Require(c.AdminListen == "" || admin == nil, "%w", admin),
		at.At("ops_listen").Wrap(checkApart(c.Listen, c.OpsListen)),
		at.At("admin_listen").Wrap(cmp.Or(checkApart(c.Listen, c.AdminListen), checkApart(c.OpsListen, c.AdminListen))),
		c.checkAdminTokens(at),
	)
}

func (c *Config) checkAdminTokens(at yamlfile.Place) error {
	taken := slices.Clone(c.Secrets)
	for _, environment := range c.EnvironmentNames() {
		for name, token := range c.Environments[environment].AdminTokens {
			if len(token) < minSecret || slices.Contains(taken, token) {
				return at.At("environments", environment, "admin_tokens", name).
					Errorf("expected %d or more characters, used nowhere else in this file", minSecret)
			}
			taken = append(taken, token)
		}
	}
	return nil
}

// checkApart refuses two listeners that cannot both be bound.
func checkApart(first, second string) error {
	firstHost, firstPort, _ := net.SplitHostPort(first)
	secondHost, secondPort, _ := net.SplitHostPort(second)
	everywhere := func(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }
	if firstPort == secondPort && firstPort != "0" && (firstHost == secondHost || everywhere(firstHost) || everywhere(secondHost)) {
		return fmt.Errorf("another listener has the port %s", firstPort)
	}
	return nil
}

func checkListen(address string) error {
	_, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return errors.New("expected HOST:PORT, such as 127.0.0.1:3100")
	}
	return nil
}

func (c *Config) loadPlugins(builtIn []sdk.Plugin, at yamlfile.Place) (map[string]*plugin.Plugin, error) {
	folders := slices.Clone(builtIn)
	for _, dir := range c.Plugins {
		folders = append(folders, manifest.Dir(dir))
	}
	loaded, failures := make([]*plugin.Plugin, len(folders)), make([]error, len(folders))
	var loading errgroup.Group
	loading.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	if _, limited := limit.ProcessMemory(); limited { // one document may take half of it
		loading.SetLimit(1)
	}
	for i, folder := range folders {
		loading.Go(func() error { loaded[i], failures[i] = manifest.Load(folder); return nil })
	}
	_ = loading.Wait() // the first failure in the file's order is the one to report
	plugins, prefixes := map[string]*plugin.Plugin{}, map[string]string{}
	for i, p := range loaded {
		at := at.At(i - len(builtIn))
		if failures[i] != nil && i < len(builtIn) {
			return nil, fmt.Errorf("a plugin that is compiled in: %w", failures[i])
		}
		if failures[i] != nil {
			return nil, at.Errorf("%w", failures[i])
		}
		if plugins[p.Name] != nil {
			return nil, at.Errorf("there is already a plugin named %s", p.Name)
		}
		for _, prefix := range p.KeyPrefixes {
			if other := prefixes[prefix]; other != "" {
				return nil, at.Errorf("%s and %s both use the key prefix %s", other, p.Name, prefix)
			}
			prefixes[prefix] = p.Name
		}
		plugins[p.Name] = p
	}
	return plugins, nil
}

// EnvironmentNames returns the environments, sorted.
func (c *Config) EnvironmentNames() []string { return slices.Sorted(maps.Keys(c.Environments)) }

// Endpoint returns one product's endpoint in one environment.
func (c *Config) Endpoint(environment, product string) (*Endpoint, error) {
	for _, endpoint := range c.Endpoints {
		if endpoint.Environment == environment && endpoint.Plugin.Name == product {
			return endpoint, nil
		}
	}
	return nil, fmt.Errorf("%s has no product %q; it has %s",
		environment, product, strings.Join(slices.Sorted(maps.Keys(c.Environments[environment].Products)), ", "))
}
