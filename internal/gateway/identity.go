package gateway

import (
	"context"
	"slices"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

type signedToken struct {
	header  backend.Header
	renewAt time.Time
}

// introduce settles how the backend learns who calls. One that cannot tell this
// credential from its team's others cannot hold it to projects or to its own
// records either, so such limits must not pass for enforced.
func (e *Endpoint) introduce(ctx context.Context, c *Caller, subject *policy.Subject) (err error) {
	secret, own := c.source.existing, c.source.existing != "" || e.Backend.Auth == config.AuthIdentity
	if secret == "" && e.Backend.Auth == config.AuthStored {
		if secret, own, err = e.realm().BackendSecret(ctx, e.config.Keyring, c.Credential); err != nil {
			return err
		} else if secret == "" {
			c.blocked = fault.New(fault.Forbidden, "No backend secret is stored for this credential or its team. Ask the operator to set one.").With("layer", "backend_secret")
		}
	}
	if c.secret = e.secretHeader(secret); own {
		return nil
	}
	subject.Scopes = slices.DeleteFunc(slices.Clone(subject.Scopes), func(scope string) bool { return e.Plugin.Scopes[scope].NeedsIdentity })
	if len(c.Credential.Projects) > 0 && c.blocked == nil {
		c.blocked = fault.New(fault.Forbidden, "This credential is limited to projects, but the backend is not told who calls. It needs a backend secret of its own.").With("layer", "backend_secret")
	}
	return nil
}

func (e *Endpoint) secretHeader(secret string) backend.Header {
	if secret == "" || e.Backend.SecretHeader != "" {
		return backend.Header{Name: e.Backend.SecretHeader, Value: secret}
	}
	return backend.Header{Name: "Authorization", Value: "Bearer " + secret}
}

// authorization returns the header that tells the backend who calls. A token
// is reused for most of its life, since signing costs as much as a whole call.
func (e *Endpoint) authorization(c *Caller, now time.Time) (backend.Header, error) {
	if c.secret.Value != "" || e.Backend.Auth != config.AuthIdentity {
		return c.secret, nil
	}
	token := c.token.Load()
	if token == nil || now.After(token.renewAt) {
		signed, err := e.Signer.Sign(e.Plugin.Name, c.identity, now)
		if err != nil {
			return backend.Header{}, err
		}
		token = &signedToken{e.secretHeader(signed), now.Add(identity.Lifetime - 90*time.Second)}
		c.token.Store(token)
	}
	return token.header, nil
}
