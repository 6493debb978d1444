// Package audit owns the two durable records: the audit trail of writes,
// denials and administrative changes, and the hourly count of calls. Neither
// holds a secret, a result, or any argument but the ids in a path.
package audit

import (
	"time"

	"github.com/google/uuid"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Outcomes that are not error codes.
const (
	OK = "ok"
	// Unknown is a write's outcome until the backend answers. It stays if the
	// gateway dies first.
	Unknown = "unknown"
)

// Entry is one row of the audit trail.
type Entry struct {
	ID          string    `json:"id"`
	At          time.Time `json:"at"`
	Environment string    `json:"environment"`
	TeamID      string    `json:"team_id"`
	Team        string    `json:"team"`
	Product     string    `json:"product"`
	// Actor is the operator, the credential's creator, or else the credential's name.
	Actor        string `json:"actor"`
	CredentialID string `json:"credential_id"`
	Address      string `json:"address"`
	RequestID    string `json:"request_id"`
	Door         string `json:"door"`
	Operation    string `json:"operation"`
	Target       string `json:"target"`
	Outcome      string `json:"outcome"`
	// Count is how many like denials the row stands for; otherwise 1.
	Count int64 `json:"count"`
}

// TableName implements GORM's naming hook.
func (Entry) TableName() string { return "audit" }

// Stamped returns the entry with a new id and the current time.
func (e Entry) Stamped() Entry {
	e.ID, e.At, e.Count = uuid.Must(uuid.NewV7()).String(), store.Now(), 1
	return e
}

// Use names what one call is counted under.
type Use struct {
	Environment, TeamID, Team, Product, CredentialID, Tool, Outcome string
}

// usageRow is one row of the usage table.
type usageRow struct {
	Use
	Hour                time.Time
	Calls, Microseconds int64
}

func (usageRow) TableName() string { return "usage" }
