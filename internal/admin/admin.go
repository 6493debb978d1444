// Package admin owns the management API, by which a company's own systems keep
// teams, members, keys and rules in step. It is a thin layer over the same
// realm calls that the commands and the console make.
package admin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/google/uuid"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

const (
	prefix         = "/admin/v1"
	requestTimeout = 30 * time.Second
	maxOperator    = 100
)

// API serves every environment that has admin tokens.
type API struct {
	Gateway *gateway.Gateway
	// Config returns the configuration that is served now.
	Config func() *config.Config

	reports *limit.Lanes
}

// request is one authenticated call. Its token has fixed its environment.
type request struct {
	realm.Realm
	*http.Request
	id     string
	ctx    context.Context
	api    API
	config *config.Config
}

type requestKey struct{}

// Handler returns the API, with its OpenAPI document at /admin/v1/openapi.json.
func (a API) Handler() http.Handler {
	a.reports = limit.NewLanes(maxReports, maxReports-1)
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[yamlfile.Duration](), reflect.TypeFor[string]())
	schemas.RegisterTypeAlias(reflect.TypeFor[limit.Set](), reflect.TypeFor[map[string]string]())
	tokens := map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	mux := http.NewServeMux()
	api := humago.New(mux, huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI: "3.1.0", Info: &huma.Info{Title: "Gatehouse management API", Version: "1"},
			Security:   []map[string][]string{{"token": {}}},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: tokens},
		},
		OpenAPIPath: prefix + "/openapi", DefaultFormat: plugin.JSONType,
		Formats: map[string]huma.Format{plugin.JSONType: huma.DefaultJSONFormat},
	})
	api.UseMiddleware(a.admit)
	addRoutes(api)
	return mux
}

// admit lets a request on to its handler if its token and its URL are good.
func (a API) admit(c huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(c)
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	r.Body = http.MaxBytesReader(w, r.Body, edge.MaxBody)
	r.URL.RawQuery = r.URL.Query().Encode() // huma's own parser takes a name without a value for "true"
	call := &request{Request: r, id: "req_" + uuid.NewString(), ctx: ctx, api: a, config: a.Config()}
	c.SetHeader("X-Request-Id", call.id)
	c.SetHeader("Cache-Control", "no-store")
	if err := cmp.Or(call.authenticate(), checkURL(r.URL, c.Operation())); err != nil {
		call.sendFailure(c, err)
		return
	}
	next(huma.WithValue(c, requestKey{}, call))
}

func checkURL(address *url.URL, operation *huma.Operation) error {
	var known []string
	for _, parameter := range operation.Parameters {
		if parameter.In == "query" {
			known = append(known, parameter.Name)
		}
	}
	text := address.Path
	for name, values := range address.Query() {
		if !slices.Contains(known, name) {
			return fault.New(fault.InvalidRequest, "%.80q is not a parameter here; there are: %v.", name, known)
		}
		text += " " + strings.Join(values, " ")
	}
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return fault.New(fault.InvalidRequest, "The URL is not UTF-8 text.")
	}
	return nil
}

// failure words an error for the client. One that is not a fault is taken for the database's.
func (r *request) failure(err error) errorReply {
	failure := fault.From(fault.OrUnavailable(err))
	if failure.Cause != nil {
		r.api.Gateway.Log.Error("a management request failed", "request_id", r.id, slog.Any("cause", failure.Cause))
	}
	return errorReply{edge.ErrorJSON(nil, failure, r.id), fault.StatusOf(failure)}
}

// sendFailure answers where no handler can return the error.
func (r *request) sendFailure(c huma.Context, err error) {
	reply := r.failure(err)
	if reply.status == http.StatusUnauthorized {
		c.SetHeader("WWW-Authenticate", "Bearer")
	}
	c.SetHeader("Content-Type", plugin.JSONType)
	c.SetStatus(reply.status)
	_, _ = c.BodyWriter().Write(reply.RawMessage) // the client has left
}

// authenticate finds the token's environment. The operator in the audit trail is
// the token's name and, if X-Operator gives one, the person that it acts for.
func (r *request) authenticate() error {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	actor := realm.Actor{Door: "admin", RequestID: r.id}
	for environment, settings := range r.config.Environments {
		for name, token := range settings.AdminTokens {
			known := sha256.Sum256([]byte(token))
			if subtle.ConstantTimeCompare(given[:], known[:]) == 1 && strings.EqualFold(scheme, "Bearer") {
				r.Environment, actor.Name = environment, name
			}
		}
	}
	if r.Environment == "" {
		return fault.New(fault.InvalidToken, `Send one of an environment's admin_tokens in the header "Authorization: Bearer …".`)
	}
	if person := r.Header.Get("X-Operator"); person != "" {
		actor.Name += fmt.Sprintf(" for %.*s", maxOperator, strings.ToValidUTF8(person, "?"))
	}
	actor.Address, _, _ = net.SplitHostPort(r.RemoteAddr)
	r.Realm = r.api.Gateway.Realms.Realm(r.Environment, actor)
	return nil
}

// team returns the team whose external id is in the path.
func (r *request) team() (*realm.Team, error) {
	team, err := r.TeamByExternalID(r.ctx, r.PathValue("team"))
	r.Realm = r.Pin(team, nil)
	return team, err
}

// member returns the team's member with an external id.
func (r *request) member(team *realm.Team, id string) (*realm.Member, error) {
	member, err := r.MemberByExternalID(r.ctx, team, id)
	r.Realm = r.Pin(team, member)
	return member, err
}

// slug returns that team's slug, or "" on a route for all teams.
func (r *request) slug() (string, error) {
	if r.PathValue("team") == "" {
		return "", nil
	}
	team, err := r.team()
	if err != nil {
		return "", err
	}
	return team.Slug, nil
}

func (r *request) endpoint(product string) (*config.Endpoint, error) {
	endpoint, err := r.config.Endpoint(r.Environment, product)
	if err != nil {
		return nil, fault.New(fault.InvalidRequest, "%.300s", err).With("field", "product")
	}
	return endpoint, nil
}

// gone makes deleting what is not there a success.
func gone(err error) (*none, error) {
	if fault.Is(err, fault.NotFound) {
		err = nil
	}
	return nil, err
}
