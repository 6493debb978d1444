package caller

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

const (
	// existingKeyTTL is how long the backend's word on one of its own keys is kept.
	existingKeyTTL = 10 * time.Second
	maxExistingKey = 4096
)

// isExistingKey reports whether a secret may be shown to the backend. One of
// Gatehouse's own, of any environment or product, never is.
func (c *Cache) isExistingKey(secret string) bool {
	if !c.ExistingKeys || realm.LooksIssued(secret) || len(secret) > maxExistingKey || !httpguts.ValidHeaderFieldValue(secret) {
		return false
	}
	if _, environment, ok := realm.ParseSecret(secret); ok && c.Config.Environments[environment].Products != nil {
		return false
	}
	if prefixes := c.Plugin.ExistingKeys.Prefixes; len(prefixes) > 0 {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(secret, prefix) })
	}
	return c.kindByPrefix(secret) != ""
}

func (c *Cache) kindByPrefix(secret string) plugin.Kind {
	for kind, prefix := range c.Plugin.KeyPrefixes {
		if strings.HasPrefix(secret, prefix+"_") {
			return kind
		}
	}
	return ""
}

// readExistingKey asks the backend whose key this is, and sets the caller's
// principal or its refusal.
func (c *Cache) readExistingKey(ctx context.Context, caller *Caller) error {
	caller.until = time.Now().Add(existingKeyTTL)
	status, answer, err := c.whoAmI(ctx, caller.source.existing)
	if err != nil {
		return err
	}
	key, declared := c.keyIn(answer, caller.source), c.Plugin.ExistingKeys
	switch {
	case key.Kind == plugin.Enrollment && textAt(answer, "error.code") == string(fault.WrongTokenType):
		// It can only register, so this is the best answer that it can get.
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		caller.Refusal = errUnknownSecret
		return nil
	case status != http.StatusOK || key.Org == "":
		return fault.New(fault.BackendUnavailable, "The backend could not say whose key this is. Try again shortly.").
			Because(fmt.Errorf("%s answered %d, with %q for %s", declared.Operation, status, key.Org, declared.Org))
	case !slices.Contains(policy.Roles, key.Role):
		caller.Refusal = forbidden("endpoint", "The backend gives this key a role that the gateway does not know.")
		return nil
	}
	caller.Principal, err = c.realm.ExistingPrincipal(ctx, c.Plugin.Name, key)
	if fault.Is(err, fault.NotFound) {
		caller.Refusal, err = forbidden("endpoint", "No team in %s has this key's org as its external id.", c.Environment), nil
	}
	return err
}

// whoAmI returns the backend's answer, whatever its status.
func (c *Cache) whoAmI(ctx context.Context, secret string) (status int, answer any, _ error) {
	request, err := c.Server.Prepare(c.Plugin.Operation(c.Plugin.ExistingKeys.Operation), nil)
	if err != nil {
		return 0, nil, err
	}
	envelope := backend.Envelope{
		Account: &limit.Account{}, RequestID: telemetry.NewRequestID(), Auth: c.secretHeader(secret), TestsAuth: true,
	}
	result, err := request.Send(ctx, &envelope)
	if result == nil {
		return 0, nil, err
	}
	defer result.Release()
	answer, _ = schema.Decode(result.Body) // what is not JSON has no org
	return result.StatusCode(), answer, nil
}

// keyIn reads an answer as the plugin's existing_keys says.
func (c *Cache) keyIn(answer any, from source) realm.ExistingKey {
	declared := c.Plugin.ExistingKeys
	key := realm.ExistingKey{
		Org:  textAt(answer, declared.Org),
		ID:   cmp.Or(textAt(answer, declared.ID), hex.EncodeToString(from.Hash[:])),
		Name: cmp.Or(textAt(answer, declared.Name), "existing key"),
		Kind: cmp.Or(c.kindByPrefix(from.existing), plugin.Key),
		Role: cmp.Or(policy.Role(strings.ToLower(textAt(answer, declared.Role))), policy.Member),
	}
	switch scopes := tree.At(answer, declared.Scopes).(type) {
	case string:
		key.Scopes = strings.Fields(scopes)
	case []any:
		for _, scope := range scopes {
			key.Scopes = append(key.Scopes, schema.Text(scope))
		}
	}
	return key
}

func textAt(answer any, path string) string {
	if value := tree.At(answer, path); value != nil {
		return fault.Clip(schema.Text(value), 200)
	}
	return ""
}
