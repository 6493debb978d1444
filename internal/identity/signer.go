// Package identity signs the token that tells a backend who is calling. An [sdk.Verifier] checks it.
package identity

import (
	"crypto"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// claims is a token's payload.
type claims struct {
	jwt.Claims
	sdk.Caller
}

// Signer signs one environment's tokens. As an [http.Handler] it publishes the
// environment's JSON Web Key Set.
type Signer struct {
	environment string
	signer      jose.Signer
	keySet      []byte
}

// NewSigner derives a key for the environment from each secret. The first
// signs; all are published, so that secrets can be rotated without a gap.
func NewSigner(environment string, secrets []string) (*Signer, error) {
	if len(secrets) == 0 {
		return nil, errors.New("signing identity tokens needs a secret")
	}
	var private, public []jose.JSONWebKey
	for _, secret := range secrets {
		key, err := deriveKey(environment, secret)
		if err != nil {
			return nil, fmt.Errorf("derive a signing key: %w", err)
		}
		private, public = append(private, key), append(public, key.Public())
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: private[0]}, new(jose.SignerOptions).WithType("JWT"))
	if err != nil {
		return nil, err
	}
	keySet, err := json.Marshal(jose.JSONWebKeySet{Keys: public})
	return &Signer{environment: environment, signer: signer, keySet: keySet}, err
}

func deriveKey(environment, secret string) (jose.JSONWebKey, error) {
	seed, err := hkdf.Key(sha256.New, []byte(secret), nil, "gatehouse identity "+environment, ed25519.SeedSize)
	if err != nil {
		return jose.JSONWebKey{}, err
	}
	key := jose.JSONWebKey{Key: ed25519.NewKeyFromSeed(seed), Algorithm: string(jose.EdDSA), Use: "sig"}
	thumbprint, err := key.Thumbprint(crypto.SHA256)
	key.KeyID = base64.RawURLEncoding.EncodeToString(thumbprint)
	return key, err
}

// Sign returns a token for the product's backend, valid for [sdk.TokenLifetime] from now.
func (s *Signer) Sign(product string, caller *sdk.Caller, now time.Time) (string, error) {
	payload, err := json.Marshal(claims{Caller: *caller, Claims: jwt.Claims{
		Issuer:   sdk.TokenIssuer,
		Audience: jwt.Audience{sdk.TokenAudience(s.environment, product)},
		Subject:  caller.Credential.ID,
		IssuedAt: jwt.NewNumericDate(now),
		Expiry:   jwt.NewNumericDate(now.Add(sdk.TokenLifetime)),
	}})
	if err != nil {
		return "", err
	}
	signed, err := s.signer.Sign(payload)
	if err != nil {
		return "", err
	}
	return signed.CompactSerialize()
}

// KeySet returns the public keys as a JSON Web Key Set.
func (s *Signer) KeySet() []byte { return s.keySet }

func (s *Signer) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(s.keySet)
}
