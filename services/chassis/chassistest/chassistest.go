// Package chassistest runs a service for a test: over real HTTP, on a real
// database, behind real identity tokens. A package that uses it calls
// [storetest.Main] from TestMain.
package chassistest

import (
	"flag"
	"log/slog"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// Environment is the environment that services run in.
const Environment = "test"

// Server is a running service. It stops when the test ends.
type Server struct {
	URL string
	DB  *store.DB

	t       testing.TB
	product string
	server  *httptest.Server
}

// Start runs a service on a new database. Each option may change its dependencies.
func Start(t testing.TB, backend service.Service, options ...func(*service.Deps)) *Server {
	t.Helper()
	keys := httptest.NewServer(signer(t, Environment))
	t.Cleanup(keys.Close)
	deps := service.Deps{
		DB:       storetest.Open(t, backend.Schema),
		Verifier: sdk.NewVerifier(keys.URL, Environment, backend.Name),
		Log:      slog.New(slog.NewTextHandler(os.Stderr, nil)),
	}
	for _, option := range options {
		option(&deps)
	}
	handler, err := backend.Start(t.Context(), deps)
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &Server{URL: server.URL, DB: deps.DB, t: t, product: backend.Name, server: server}
}

func signer(t testing.TB, environment string) *identity.Signer {
	signer, err := identity.NewSigner(environment, []string{"a secret that only tests ever use"})
	require.NoError(t, err)
	return signer
}

// Token is what the gateway of an environment sends to a product for caller.
func Token(t testing.TB, environment, product string, caller *sdk.Caller) string {
	token, err := signer(t, environment).Sign(product, caller, time.Now())
	require.NoError(t, err)
	return token
}

// NewTeam returns a team that no other caller is in.
func NewTeam() sdk.Team {
	id := uuid.NewString()
	return sdk.Team{ID: id, Slug: "team-" + id[:8]}
}

// NewCaller returns a new key of a new member of team or, for the role
// "service", a key with no creator.
func NewCaller(team sdk.Team, role string, scopes ...string) *sdk.Caller {
	caller := &sdk.Caller{
		Credential: sdk.Credential{ID: uuid.NewString(), Name: role + " key", Kind: "key"},
		Team:       team, Role: role, Scopes: scopes,
	}
	if role != "service" {
		id := uuid.NewString()
		caller.Creator = &sdk.Creator{ID: id, Email: role + "-" + id[:8] + "@example.com"}
	}
	return caller
}

var update = flag.Bool("update", false, "rewrite generated files instead of comparing them")

// CheckDocument fails if the file at path is not the API's OpenAPI document.
// Under -update it writes the file.
func CheckDocument(t testing.TB, api *chassis.API, path string) {
	t.Helper()
	document, err := api.Document()
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile(path, document, 0o644))
	}
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(document), string(saved), "%s is out of date; run this test with -update", path)
}
