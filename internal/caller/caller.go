// Package caller owns what is known of a credential: it finds the one behind a
// secret, caches all that its calls need, and tells its backend who calls.
package caller

import (
	"sync/atomic"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Caller is all that a call needs to know of a credential. It does not change once it is built.
type Caller struct {
	*realm.Principal
	// Refusal, if set, is why the credential is no good here. The other fields are then unset.
	Refusal error
	// Blocked, if set, is why the backend cannot safely be called for this credential.
	Blocked error
	Grant   *policy.Grant
	// Identity is what a backend or a handler is told.
	Identity *sdk.Caller
	// Quotas limit its calls. Listings have the same rates, in windows of their
	// own, and limit its requests for tools and prompts.
	Quotas, Listings []limit.Quota
	Calls            telemetry.Outcomes
	Log              telemetry.CallLog

	// cache is the one that holds it, or nil if it was built for one call.
	cache  *Cache
	source source
	stamp  realm.Stamp
	// until, if set, is when it must be read again even if nothing changed.
	until time.Time
	// secret is what the backend gets in place of an identity token.
	secret backend.Header
	token  atomic.Pointer[signedToken]
}

// source is what a caller is read from.
type source struct {
	realm.Ref
	// existing is the secret of a key that the product issued.
	existing string
}

// HasExistingKey reports whether the product issued the credential, and not the gateway.
func (c *Caller) HasExistingKey() bool { return c.source.existing != "" }

// TeamUnknown reports whether nothing says whose the credential is, as with the
// product's own enrollment secret. Its agents are checked when they call.
func (c *Caller) TeamUnknown() bool {
	return c.HasExistingKey() && c.Credential.Kind == plugin.Enrollment
}

// Actor names the person behind the credential or, failing that, the credential.
func (c *Caller) Actor() string {
	if c.Creator != nil {
		return c.Creator.Email
	}
	return c.Credential.Name
}

// CheckDoor refuses a kind of credential that is not for this door.
func (c *Caller) CheckDoor(door policy.Door) error {
	switch kind := c.Credential.Kind; {
	case kind == plugin.Enrollment && door == policy.MCP:
		return fault.New(fault.WrongTokenType, "An enrollment secret only registers agents, over REST. Use the agent's token here.")
	case kind == plugin.OAuth && door == policy.REST:
		return fault.New(fault.WrongTokenType, "An OAuth token works only on its MCP endpoint. Use a key here.")
	}
	return nil
}

func (c *Caller) fresh(now time.Time) bool {
	return c.stamp.Current() && (c.until.IsZero() || now.Before(c.until))
}

// limitAge has an entry read again in time to see what a renewal, which is not
// announced, has changed.
func (c *Caller) limitAge(read time.Time) {
	if c.HasExistingKey() {
		return
	}
	if c.Credential.Kind == plugin.Agent {
		c.until = read.Add(realm.RenewalOverlap)
	}
	// An entry by id stands for the newest secret, and there may be a newer one by then.
	if end := c.SecretExpiry; c.source.ID != "" && end != nil && (c.until.IsZero() || end.Before(c.until)) {
		c.until = *end
	}
}
