package stuckbot

import (
	"crypto/sha256"
	"slices"
	"strings"
	"time"
)

// The states that a wait tells apart.
const (
	stateBlockerPending  = "blocker_pending_verification"
	stateBlockerResolved = "blocker_resolved"
	stateTaskPending     = "task_pending_verification"
	stateTaskCompleted   = "task_completed"
	stateHandedOff       = "handed_off"
	stateNeedsHuman      = "needs_human"
	stateCancelled       = "cancelled"
)

var (
	heldStates    = []string{"claimed", "working", "continuing"}
	pendingStates = []string{stateBlockerPending, stateTaskPending}
	claimedStates = slices.Concat(heldStates, pendingStates)
	// pastBlocker are the states of a ticket whose blocker is gone and whose task may go on.
	pastBlocker = []string{stateBlockerResolved, "continuing", stateTaskPending}
)

// ticket is what a wait reads of one. All of it is in the published API.
type ticket struct {
	brief
	Depth     int   `json:"depth"`
	CreatedBy actor `json:"created_by"`
	Chain     []struct {
		ID    string `json:"id"`
		Ref   string `json:"ref"`
		Depth int    `json:"depth"`
	} `json:"chain"`
	Updates       []note         `json:"updates"`
	Comments      []note         `json:"comments"`
	CommentsTotal int64          `json:"comments_total"`
	Verifications []verification `json:"verifications"`
	Context       struct {
		AccessRequests []accessRequest `json:"access_requests"`
	} `json:"context"`

	digest [sha256.Size]byte // of the reply that held it
}

// brief is the part of a ticket that a wait returns. It holds nobody's text, so it is always small.
type brief struct {
	ID     string `json:"id"`
	Ref    string `json:"ref"`
	State  string `json:"state"`
	Closed bool   `json:"closed"`
	Claim  *struct {
		ExpiresAt string `json:"expires_at"`
	} `json:"claim"`
	You struct {
		IsCreator   bool     `json:"is_creator"`
		HoldsClaim  bool     `json:"holds_claim"`
		NextActions []string `json:"next_actions"`
	} `json:"you"`
}

type actor struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

type note struct {
	By        actor     `json:"by"`
	CreatedAt time.Time `json:"created_at"`
	Content   struct {
		Body string `json:"body"`
	} `json:"content"`
}

type verification struct {
	Stage     string     `json:"stage"`
	Status    string     `json:"status"`
	Assurance *assurance `json:"assurance"`
	Content   struct {
		DecisionReason string `json:"decision_reason"`
	} `json:"content"`
}

type assurance struct {
	Level string   `json:"level"`
	Notes []string `json:"notes"`
}

type accessRequest struct {
	ID        string    `json:"id"`
	Status    string    `json:"status"`
	DecidedAt time.Time `json:"decided_at"`
	Content   struct {
		DecisionNote string `json:"decision_note"`
	} `json:"content"`
}

// event is an entry of a ticket's history. The API publishes few of the types,
// so a wait goes by the states.
type event struct {
	ID        int64     `json:"id"`
	Actor     actor     `json:"actor"`
	ToState   string    `json:"to_state"`
	CreatedAt time.Time `json:"created_at"`
	Content   struct {
		Reason string `json:"reason"`
	} `json:"content"`
}

// child returns the id of the ticket that this one was handed off to, or "".
func (t *ticket) child() string {
	for _, link := range t.Chain {
		if t.State == stateHandedOff && link.Depth == t.Depth+1 && link.ID != t.ID {
			return link.ID
		}
	}
	return ""
}

// inChain reports whether an id or a ref names this ticket, or another of its chain.
func (t *ticket) inChain(name string) bool {
	names := []string{t.ID, t.Ref}
	for _, link := range t.Chain {
		names = append(names, link.ID, link.Ref)
	}
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// lastUpdate returns what a solver had last reported at a time.
func (t *ticket) lastUpdate(at time.Time) string {
	for _, update := range slices.Backward(t.Updates) {
		if at.IsZero() || !update.CreatedAt.After(at) {
			return update.Content.Body
		}
	}
	return ""
}

// lastVerdict returns the latest verification with a status, of the stage that a pending state stands for.
func (t *ticket) lastVerdict(pendingState, status string) verification {
	for _, v := range slices.Backward(t.Verifications) {
		if v.Stage+"_pending_verification" == pendingState && v.Status == status {
			return v
		}
	}
	return verification{}
}
