package caller

import (
	"context"
	"slices"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// tokenReuse is how long an identity token is sent, since signing one costs as much as a whole call.
const tokenReuse = sdk.TokenLifetime - 90*time.Second

type signedToken struct {
	header  backend.Header
	renewAt time.Time
}

// resolveBackendAuth settles how the backend learns who calls. One that cannot tell this
// credential from its team's others cannot hold it to projects or to its own
// records either, so such limits must not pass for enforced.
func (c *Cache) resolveBackendAuth(ctx context.Context, caller *Caller, subject *policy.Subject) (err error) {
	secret := caller.source.existing
	own := secret != "" || c.Backend.Auth == config.AuthIdentity
	if secret == "" && c.Backend.Auth == config.AuthStored {
		if secret, own, err = c.realm.BackendSecret(ctx, c.Config.Keyring, caller.Credential); err != nil {
			return err
		}
		if secret == "" {
			caller.Blocked = forbidden("backend_secret",
				"No backend secret is stored for this credential or its team. Ask the operator to set one.")
		}
	}
	caller.secret = c.secretHeader(secret)
	if own {
		return nil
	}
	needsIdentity := func(scope string) bool { return c.Plugin.Scopes[scope].NeedsIdentity }
	subject.Scopes = slices.DeleteFunc(slices.Clone(subject.Scopes), needsIdentity)
	if len(caller.Credential.Projects) > 0 && caller.Blocked == nil {
		caller.Blocked = forbidden("backend_secret",
			"This credential is limited to projects, but the backend is not told who calls. It needs a backend secret of its own.")
	}
	return nil
}

func (c *Cache) secretHeader(secret string) backend.Header {
	if secret == "" || c.Backend.SecretHeader != "" {
		return backend.Header{Name: c.Backend.SecretHeader, Value: secret}
	}
	return backend.Header{Name: "Authorization", Value: "Bearer " + secret}
}

// BackendAuth returns the header that tells the backend who calls.
func (c *Cache) BackendAuth(caller *Caller, now time.Time) (backend.Header, error) {
	if caller.secret.Value != "" || c.Backend.Auth != config.AuthIdentity {
		return caller.secret, nil
	}
	token := caller.token.Load()
	if token == nil || now.After(token.renewAt) {
		signed, err := c.Signer.Sign(c.Plugin.Name, caller.Identity, now)
		if err != nil {
			return backend.Header{}, err
		}
		token = &signedToken{c.secretHeader(signed), now.Add(tokenReuse)}
		caller.token.Store(token)
	}
	return token.header, nil
}
