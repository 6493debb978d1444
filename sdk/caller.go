package sdk

import (
	"slices"
)

// Caller is who makes a call. A handler gets it from its [Host], and a backend from the identity token.
type Caller struct {
	Credential Credential `json:"credential"`
	Team       Team       `json:"team"`
	// Creator is nil for a key that no member made.
	Creator *Creator `json:"creator,omitempty"`
	// Role is the creator's current role (owner, admin, member or viewer), or
	// "service" when there is no creator.
	Role string `json:"role"`
	// Scopes are the credential's, less those that a rule denies.
	Scopes []string `json:"scopes"`
	// Projects limits the caller to these projects. Empty means all.
	Projects []string `json:"projects,omitempty"`
}

// Credential names a key, an agent token or an OAuth connection. Its id stays
// the same when its secret is rotated or renewed.
type Credential struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Kind string `json:"kind"` // key, agent, enrollment or oauth
	// ExpiresAt is when the secret that the caller sent stops working, in Unix seconds, or 0.
	ExpiresAt int64 `json:"expires_at,omitempty"`
}

// Team is the tenant. Backends keep teams apart by ID.
type Team struct {
	ID         string            `json:"id"`
	Slug       string            `json:"slug"`
	ExternalID string            `json:"external_id,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
	// Owners are the emails of its first few owners, if the plugin asks for them.
	Owners []string `json:"owners,omitempty"`
}

// Creator is the member who made the credential.
type Creator struct {
	ID         string `json:"id"`
	Email      string `json:"email"`
	ExternalID string `json:"external_id,omitempty"`
}

// HasScope reports whether the caller holds scope.
func (c *Caller) HasScope(scope string) bool { return slices.Contains(c.Scopes, scope) }
