// Package admin owns the management API, by which a company's own systems keep
// teams, members, keys and rules in step. It is a thin layer over the same
// realm calls that the commands and the console make.
package admin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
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
	ctx         context.Context
	api         API
	config      *config.Config
	environment string
}

// Handler returns the API, with its OpenAPI document at /admin/v1/openapi.json.
func (a API) Handler() http.Handler {
	a.reports = limit.NewLanes(maxReports, maxReports-1)
	mux := http.NewServeMux()
	for _, route := range routes() {
		mux.HandleFunc(route.method+" "+prefix+route.path, func(w http.ResponseWriter, r *http.Request) { a.serve(w, r, route) })
	}
	mux.HandleFunc("GET "+prefix+"/openapi.json", func(w http.ResponseWriter, _ *http.Request) { send(w, http.StatusOK, Document()) })
	return mux
}

func (a API) serve(w http.ResponseWriter, r *http.Request, route route) {
	id := "req_" + uuid.NewString()
	w.Header().Set("X-Request-Id", id)
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	r.Body = http.MaxBytesReader(w, r.Body, edge.MaxBody)
	call := &request{Request: r, ctx: ctx, api: a, config: a.Config()}
	err := call.authenticate(id)
	if err == nil && route.out == reflect.TypeFor[report]() {
		err = a.reports.Run(ctx, call.environment, func() error { return call.answer(w, route) })
	} else if err == nil {
		err = call.answer(w, route)
	}
	if _, known := errors.AsType[*fault.Error](err); err != nil && !known {
		a.Gateway.Log.ErrorContext(ctx, "a management request failed", "request_id", id, slog.Any("cause", err))
		err = fault.Unavailable(err)
	}
	if failure := fault.From(err); failure != nil {
		send(w, cmp.Or(failure.Status, failure.Code.Status()), json.RawMessage(edge.ErrorJSON(nil, failure, id)))
	}
}

// answer sends a success, or returns why there is none.
func (r *request) answer(w http.ResponseWriter, route route) error {
	reply, err := route.handle(r)
	if err != nil {
		return err
	}
	long, isStream := reply.(stream)
	if !isStream {
		send(w, route.status, reply)
		return nil
	}
	started, err := long.writeTo(w)
	if err != nil && started {
		r.api.Gateway.Log.Error("a management reply broke off", "request_id", w.Header().Get("X-Request-Id"), slog.Any("cause", err))
		panic(http.ErrAbortHandler) // so that the client cannot take a part for the whole
	}
	return err
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Cache-Control", "no-store")
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if status == http.StatusNoContent {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = schema.Encode(w, body) // the client has left
}

// authenticate finds the token's environment. The operator in the audit trail is
// the token's name and, if X-Operator gives one, the person that it acts for.
func (r *request) authenticate(requestID string) error {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	actor := realm.Actor{Door: "admin", RequestID: requestID}
	for environment, settings := range r.config.Environments {
		for name, token := range settings.AdminTokens {
			if known := sha256.Sum256([]byte(token)); subtle.ConstantTimeCompare(given[:], known[:]) == 1 && strings.EqualFold(scheme, "Bearer") {
				r.environment, actor.Name = environment, name
			}
		}
	}
	if r.environment == "" {
		return fault.New(fault.InvalidToken, `Send one of an environment's admin_tokens in the header "Authorization: Bearer …".`)
	}
	if person := r.Header.Get("X-Operator"); person != "" {
		actor.Name += fmt.Sprintf(" for %.*s", maxOperator, strings.ToValidUTF8(person, "?"))
	}
	actor.Address, _, _ = net.SplitHostPort(r.RemoteAddr)
	r.Realm = r.api.Gateway.Realms.Realm(r.environment, actor)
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
	endpoint, err := r.config.Endpoint(r.environment, product)
	if err != nil {
		return nil, fault.New(fault.InvalidRequest, "%.300s", err).With("field", "product")
	}
	return endpoint, nil
}

// gone makes deleting what is not there a success.
func gone(err error) (none, error) {
	if fault.Is(err, fault.NotFound) {
		err = nil
	}
	return none{}, err
}
