package config

import (
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// File is gatehouse.yaml.
type File struct {
	// Listen serves MCP and REST. OpsListen serves metrics and probes, and is never public.
	Listen    string `yaml:"listen"`
	OpsListen string `yaml:"ops_listen"`
	// AdminListen, if set, serves the management API. It is never public.
	AdminListen string `yaml:"admin_listen"`
	// Profiling adds Go's /debug/pprof to OpsListen.
	Profiling bool `yaml:"profiling"`
	// DrainDelay is how long the process keeps serving, unready, after it is told to stop.
	DrainDelay yamlfile.Duration `yaml:"drain_delay"`

	// MaxConnections is the most that Listen holds open at once. The default fits the memory limit.
	MaxConnections int `yaml:"max_connections"`
	// BufferMiB is the memory that large request bodies and replies share.
	BufferMiB int `yaml:"buffer_mib"`
	// HeavyPercent is the share of the CPU that one team's large bodies, large replies and costly rules get while other teams are calling.
	HeavyPercent int `yaml:"heavy_percent"`

	Database     string `yaml:"database"`
	DatabasePool int    `yaml:"database_pool"`
	// DatabaseGrace is how long cached credentials are trusted while the database is unreachable.
	DatabaseGrace yamlfile.Duration `yaml:"database_grace"`
	Retention     Retention         `yaml:"retention"`
	Redis         string            `yaml:"redis"`

	// Secrets derive the signing keys. The first is current; the rest are being phased in or out.
	Secrets []string `yaml:"secrets"`
	// Plugins are folders, besides the built-in ones.
	Plugins  []string `yaml:"plugins"`
	Policies string   `yaml:"policies"`

	// TrustedProxies alone may set X-Forwarded-For.
	TrustedProxies Networks `yaml:"trusted_proxies"`
	// UnlimitedAddresses are exempt from the address limit.
	UnlimitedAddresses Networks `yaml:"unlimited_addresses"`

	Environments map[string]Environment `yaml:"environments"`
}

// Retention is how long records are kept. Zero keeps them for good.
type Retention struct {
	Audit yamlfile.Duration `yaml:"audit"`
	Usage yamlfile.Duration `yaml:"usage"`
}

// Environment is one key realm.
type Environment struct {
	Login `yaml:",inline"`

	// AdminTokens open the management API for this environment, by the name
	// that the audit trail gives each.
	AdminTokens map[string]string  `yaml:"admin_tokens"`
	Products    map[string]Product `yaml:"products"`
}

// Product is one product's settings in one environment.
type Product struct {
	Login `yaml:",inline"`

	URL     string  `yaml:"url"`
	Backend Backend `yaml:"backend"`
	// Teams are the slugs that may use the endpoint, or ["*"].
	Teams  []string  `yaml:"teams"`
	Limits limit.Set `yaml:"limits"`
	// ExistingKeys also accepts, and forwards, keys that the product itself issued.
	ExistingKeys bool `yaml:"existing_keys"`
	// REST, if false, closes the REST door.
	REST *bool `yaml:"rest"`
	// AllowedOrigins are the web origins, besides its own, whose pages may call it.
	AllowedOrigins []string `yaml:"allowed_origins"`
}

// Backend is the service behind an endpoint.
type Backend struct {
	URL  string `yaml:"url"`
	Auth Auth   `yaml:"auth"`
	// SecretHeader carries a stored secret as it is. The default is "Authorization: Bearer".
	SecretHeader string `yaml:"secret_header"`
	TLS          TLS    `yaml:"tls"`
	// Headers are added to every request.
	Headers       map[string]string `yaml:"headers"`
	Timeout       yamlfile.Duration `yaml:"timeout"`
	MaxConcurrent int               `yaml:"max_concurrent"`
	// PollsPerSecond is the budget that all waiting calls share.
	PollsPerSecond int `yaml:"polls_per_second"`
}

// Auth is how a backend learns who calls.
type Auth string

// The kinds of backend authentication.
const (
	AuthIdentity Auth = "identity" // a signed token that names the caller
	AuthShared   Auth = "shared"   // only the fixed headers
	AuthStored   Auth = "stored"   // a secret kept for the team or the key
)

// Networks is a list of addresses and CIDR ranges.
type Networks []Network

// Network is an address or a CIDR range.
type Network struct{ netip.Prefix }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (n *Network) UnmarshalText(text []byte) error {
	if address, err := netip.ParseAddr(string(text)); err == nil {
		n.Prefix = netip.PrefixFrom(address, address.BitLen())
	} else if n.Prefix, err = netip.ParsePrefix(string(text)); err != nil {
		return errors.New("expected an address or a range, such as 10.0.0.0/8")
	}
	return nil
}

// Contains reports whether address is in any of the networks.
func (n Networks) Contains(address netip.Addr) bool {
	return slices.ContainsFunc(n, func(network Network) bool { return network.Contains(address) })
}

const day = 24 * time.Hour

// fitted returns the connections and the buffer that fit in the process's memory.
func fitted() (connections, bufferMiB int) {
	const (
		mostConnections, fewestConnections = 20_000, 256
		usualBufferMiB                     = 128
		// overheadMiB is for the program, its plugins and caches, and garbage.
		overheadMiB    = 192
		connectionSize = 80 << 10
	)
	size, limited := limit.ProcessMemory()
	if !limited {
		return mostConnections, usualBufferMiB
	}
	bufferMiB = min(max(size>>20/4, minBufferMiB), usualBufferMiB)
	connections = (size - (bufferMiB+overheadMiB)<<20) / connectionSize
	return min(max(connections, fewestConnections), mostConnections), bufferMiB
}

func defaults() File {
	connections, bufferMiB := fitted()
	return File{
		Listen:         "127.0.0.1:3100",
		OpsListen:      "127.0.0.1:9100",
		Database:       "sqlite:gatehouse.db",
		MaxConnections: connections,
		BufferMiB:      bufferMiB,
		HeavyPercent:   1,
		DatabasePool:   store.DefaultPool,
		DatabaseGrace:  yamlfile.Duration(10 * time.Second),
		Retention:      Retention{Audit: yamlfile.Duration(400 * day), Usage: yamlfile.Duration(400 * day)},
	}
}

var defaultBackend = Backend{Auth: AuthIdentity, Timeout: yamlfile.Duration(30 * time.Second), MaxConcurrent: 1024, PollsPerSecond: 200}
