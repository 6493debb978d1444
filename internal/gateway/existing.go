package gateway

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
)

const (
	// existingKeyTTL is how long the backend's word on one of its own keys is kept.
	existingKeyTTL = 10 * time.Second
	maxExistingKey = 4096
)

// isExistingKey reports whether a secret may be shown to the backend. One of
// Gatehouse's own, of any environment or product, never is.
func (e *Endpoint) isExistingKey(secret string) bool {
	if !e.ExistingKeys || realm.LooksIssued(secret) || len(secret) > maxExistingKey || !httpguts.ValidHeaderFieldValue(secret) {
		return false
	}
	if _, environment, ok := realm.ParseSecret(secret); ok && e.config.Environments[environment].Products != nil {
		return false
	}
	if prefixes := e.Plugin.ExistingKeys.Prefixes; len(prefixes) > 0 {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(secret, prefix) })
	}
	return e.kindByPrefix(secret) != ""
}

func (e *Endpoint) kindByPrefix(secret string) plugin.Kind {
	for kind, prefix := range e.Plugin.KeyPrefixes {
		if strings.HasPrefix(secret, prefix+"_") {
			return kind
		}
	}
	return ""
}

// readExistingKey asks the backend whose key this is, and sets the caller's
// principal or its refusal.
func (e *Endpoint) readExistingKey(ctx context.Context, c *Caller) error {
	declared, secret := e.Plugin.ExistingKeys, c.source.existing
	c.until = time.Now().Add(existingKeyTTL)
	status, answer, err := e.whoAmI(ctx, secret)
	if err != nil {
		return err
	}
	field := func(path string) string {
		if value := at(answer, path); value != nil {
			return clip(schema.Text(value), 200)
		}
		return ""
	}
	key := realm.ExistingKey{
		Org: field(declared.Org), ID: cmp.Or(field(declared.ID), hex.EncodeToString(c.source.Hash[:])), Name: cmp.Or(field(declared.Name), "existing key"),
		Kind: cmp.Or(e.kindByPrefix(secret), plugin.Key), Role: policy.Role(strings.ToLower(cmp.Or(field(declared.Role), string(policy.Member)))),
	}
	switch scopes := at(answer, declared.Scopes).(type) {
	case string:
		key.Scopes = strings.Fields(scopes)
	case []any:
		for _, scope := range scopes {
			key.Scopes = append(key.Scopes, schema.Text(scope))
		}
	}
	switch {
	case key.Kind == plugin.Enrollment && field("error.code") == string(fault.WrongTokenType):
		// It can only register, so this is the best answer that it can get.
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		c.refusal = errUnknownSecret
		return nil
	case status != http.StatusOK || key.Org == "":
		return fault.New(fault.BackendUnavailable, "The backend could not say whose key this is. Try again shortly.").
			Because(fmt.Errorf("%s answered %d, with %q for %s", declared.Operation, status, key.Org, declared.Org))
	case !slices.Contains(policy.Roles, key.Role):
		c.refusal = fault.New(fault.Forbidden, "The backend gives this key a role that the gateway does not know.").With("layer", "endpoint")
		return nil
	}
	if c.Principal, err = e.realm().ExistingPrincipal(ctx, e.Plugin.Name, key); fault.Is(err, fault.NotFound) {
		c.refusal, err = fault.New(fault.Forbidden, "No team in %s has this key's org as its external id.", e.Environment).With("layer", "endpoint"), nil
	}
	return err
}

func (e *Endpoint) whoAmI(ctx context.Context, secret string) (status int, answer any, _ error) {
	request, err := backend.Encode(e.Operation(e.Plugin.ExistingKeys.Operation).Operation, nil)
	if err != nil {
		return 0, nil, err
	}
	reply, err := e.backend.Do(ctx, request, &backend.Envelope{Account: &limit.Account{}, RequestID: newRequestID(), Auth: e.secretHeader(secret)})
	if err != nil {
		return 0, nil, err
	}
	defer reply.Close()
	answer, _ = schema.Decode(reply.Body()) // what is not JSON has no org
	return reply.Status(), answer, nil
}

// at returns the value at a path such as "agent.scopes", or nil.
func at(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[step]
	}
	return value
}
