package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"
)

const (
	// TokenIssuer is the "iss" claim of every identity token.
	TokenIssuer = "gatehouse"
	// TokenLifetime is how long an identity token is valid.
	TokenLifetime = 5 * time.Minute
)

// TokenAudience returns the "aud" claim of the identity tokens for one endpoint.
func TokenAudience(environment, product string) string { return environment + "/" + product }

// claims is a token's payload.
type claims struct {
	jwt.Claims
	Caller
}

// ErrInvalidToken marks a token that must not be trusted. Any other error from
// [Verifier.Verify] means that the key set could not be read.
var ErrInvalidToken = errors.New("the identity token is not valid")

// clockSkew is how far the gateway's clock may differ from the backend's.
const clockSkew = 30 * time.Second

// Verifier checks identity tokens on behalf of one product's backend in one environment.
type Verifier struct {
	url      string
	audience string
	keys     *otter.Cache[string, jose.JSONWebKey] // by key id
	verified *otter.Cache[string, *claims]         // by token: the gateway reuses each for minutes
	fetches  *rate.Limiter
}

// NewVerifier trusts the keys published at keySetURL. It fetches them when it
// meets an unknown key id, and again each minute to drop retired ones.
func NewVerifier(keySetURL, environment, product string) *Verifier {
	return &Verifier{
		url:      keySetURL,
		audience: TokenAudience(environment, product),
		fetches:  rate.NewLimiter(5, 20),
		keys: otter.Must(&otter.Options[string, jose.JSONWebKey]{
			RefreshCalculator: otter.RefreshWriting[string, jose.JSONWebKey](time.Minute),
			ExpiryCalculator:  otter.ExpiryWriting[string, jose.JSONWebKey](TokenLifetime),
		}),
		verified: otter.Must(&otter.Options[string, *claims]{
			MaximumSize:      10_000,
			ExpiryCalculator: otter.ExpiryWriting[string, *claims](time.Minute),
		}),
	}
}

// Verify returns the caller that a token speaks for. The result is shared
// between calls and must not be changed.
func (v *Verifier) Verify(ctx context.Context, token string) (*Caller, error) {
	payload, err := v.verified.Get(ctx, token, otter.LoaderFunc[string, *claims](v.checkSignature))
	if err != nil {
		return nil, err
	}
	expected := jwt.Expected{Issuer: TokenIssuer, AnyAudience: jwt.Audience{v.audience}}
	if err := payload.ValidateWithLeeway(expected, clockSkew); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidToken, err)
	}
	return &payload.Caller, nil
}

func (v *Verifier) checkSignature(ctx context.Context, token string) (*claims, error) {
	parsed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.EdDSA})
	if err != nil {
		return nil, fmt.Errorf("%w: it is not an Ed25519 JWT", ErrInvalidToken)
	}
	// Other requests may be waiting for this fetch, so it outlives this one.
	key, err := v.keys.Get(context.WithoutCancel(ctx), parsed.Headers[0].KeyID, otter.LoaderFunc[string, jose.JSONWebKey](v.fetchKey))
	if errors.Is(err, otter.ErrNotFound) {
		return nil, fmt.Errorf("%w: its key is unknown", ErrInvalidToken)
	} else if err != nil {
		return nil, fmt.Errorf("read the key set: %w", err)
	}
	var payload claims
	if err := parsed.Claims(key, &payload); err != nil || payload.Expiry == nil {
		return nil, fmt.Errorf("%w: its signature or claims are wrong", ErrInvalidToken)
	}
	return &payload, nil
}

func (v *Verifier) fetchKey(ctx context.Context, id string) (key jose.JSONWebKey, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err := v.fetches.Wait(ctx); err != nil {
		return key, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, v.url, nil)
	if err != nil {
		return key, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return key, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return key, fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
	}
	var set jose.JSONWebKeySet
	if err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&set); err != nil {
		return key, err
	}
	if found := set.Key(id); len(found) > 0 {
		return found[0], nil
	}
	return key, otter.ErrNotFound
}
