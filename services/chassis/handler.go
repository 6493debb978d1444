package chassis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// call is what the chassis knows of one request.
type call struct {
	id     string
	caller *sdk.Caller
	log    *slog.Logger
	rename map[Code]Code
}

type callKey struct{}

func callFrom(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// CallerFrom returns the verified caller of the request that ctx belongs to.
func CallerFrom(ctx context.Context) *sdk.Caller { return callFrom(ctx).caller }

// RequestID returns the id of the request that ctx belongs to.
func RequestID(ctx context.Context) string { return callFrom(ctx).id }

var requestIDPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{8,64}$`)

// Handler serves the API to callers with a valid identity token, and /healthz
// and /readyz to anyone. The middlewares run in order after the identity check,
// and see the body as it was sent.
func (a *API) Handler(deps service.Deps, middlewares ...func(http.Handler) http.Handler) http.Handler {
	var operations http.Handler = a.mux
	for _, wrap := range slices.Backward(middlewares) {
		operations = wrap(operations)
	}
	log := cmp.Or(deps.Log, slog.Default())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current := &call{id: r.Header.Get("X-Request-Id"), log: log, rename: a.config.Rename}
		if !requestIDPattern.MatchString(current.id) {
			current.id = uuid.NewString()
		}
		r = r.WithContext(context.WithValue(r.Context(), callKey{}, current))
		w.Header().Set("X-Request-Id", current.id)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		defer func() {
			if cause := recover(); cause != nil {
				WriteError(w, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
		}()

		var err error
		switch r.URL.Path {
		case "/healthz":
		case "/readyz":
			err = ready(r.Context(), deps)
		default:
			if current.caller, err = authenticate(r, deps); err == nil {
				err = checkURL(r.URL)
			}
			if err == nil {
				operations.ServeHTTP(w, r)
				return
			}
		}
		if err != nil {
			WriteError(w, r, err)
			return
		}
		fmt.Fprintln(w, "ok")
	})
}

func ready(ctx context.Context, d service.Deps) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if err := d.DB.WithContext(ctx).Exec("SELECT 1").Error; err != nil {
		return unavailable(ctx, "The database cannot be reached.", err)
	}
	return nil
}

func authenticate(r *http.Request, d service.Deps) (*sdk.Caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return nil, MissingToken.Errorf("Send an identity token as Authorization: Bearer.").WithHeader("WWW-Authenticate", "Bearer")
	}
	caller, err := d.Verifier.Verify(r.Context(), token)
	switch {
	case errors.Is(err, sdk.ErrInvalidToken), err == nil && caller.Team.ID == "":
		return nil, InvalidToken.Errorf("The identity token has expired, or is not one for this product and environment.").
			WithHeader("WWW-Authenticate", `Bearer error="invalid_token"`)
	case err != nil:
		return nil, unavailable(r.Context(), "The keys that check identity tokens cannot be fetched.", err)
	}
	return caller, nil
}

func unavailable(ctx context.Context, message string, cause error) error {
	callFrom(ctx).log.WarnContext(ctx, message, "request_id", RequestID(ctx), "error", cause)
	return Unavailable.Errorf("%s", message).WithHeader("Retry-After", "1")
}
