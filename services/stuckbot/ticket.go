package stuckbot

import (
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// ticketStore finds the tickets that the caller may reach, and saves them.
type ticketStore component

// ticket holds all that lists show and that permissions depend on. The rest is
// in its [ticketDetails].
type ticket struct {
	ID        string
	TeamID    string
	Number    int64
	ProjectID string
	Revision  int64 // rises with every change to the ticket or its details

	HistoryBytes int64

	State     lifecycle.State
	Stage     handoff.Stage
	Step      string // of the pending verification
	Paused    bool
	Claimable bool
	Claim     *claim `gorm:"serializer:json"`

	Title             string
	Mode              handoff.Mode
	Urgency           int
	Labels            set `gorm:"serializer:json"`
	Skills            set `gorm:"serializer:json"`
	PackageVersion    int
	PackageIncomplete bool
	SolverRevised     bool
	Fingerprint       string
	CriteriaTotal     int
	CriteriaPassed    int
	Unproven          bool // a criterion of the submitted stage lacks passing evidence
	OriginalVersion   int  // of the package that holds its creator's criteria
	CriteriaReset     bool // the first creator set those, so it inherits none

	Cause      string
	ParentID   *string
	RootID     string
	Depth      int
	Handoffs   int // in a row, since a person last reopened it
	Rejections int

	Creator    actor `gorm:"serializer:json"`
	Posters    set   `gorm:"serializer:json"` // the creators of its chain so far, in order
	Solvers    set   `gorm:"serializer:json"`
	Verifiers  set   `gorm:"serializer:json"`
	Lapsed     set   `gorm:"serializer:json"` // solvers whose latest lease ran out
	Requesters set   `gorm:"serializer:json"` // of access

	EscalatedBy      string
	NeedsHumanReason string

	DueAt     *time.Time
	CreatedAt time.Time
	UpdatedAt time.Time `gorm:"autoUpdateTime:false"`
	ClosedAt  *time.Time
}

// involvement lists a ticket for an agent that created or claimed it.
type involvement struct {
	TeamID    string
	Number    int64
	TicketID  string
	AgentID   string
	ProjectID string
	State     lifecycle.State
}

// TicketPath is the input of an operation on one ticket.
type TicketPath struct {
	TicketID string `path:"ticket_id" doc:"The ticket's UUID, or its ref such as SB-12"`
}

// on is the input of an operation on one ticket that has a body.
type on[B any] struct {
	TicketPath
	Body B
}

func ref(number int64) string { return "SB-" + strconv.FormatInt(number, 10) }

func idsOf(tickets []*ticket) (ids []string) {
	for _, t := range tickets {
		ids = append(ids, t.ID)
	}
	return ids
}

func (t *ticket) heldBy(agent string) bool { return t.Claim != nil && t.Claim.Holder.ID == agent }

// firstCreator is the agent whose ticket began the chain.
func (t *ticket) firstCreator() string { return t.Posters[0] }

// belongsTo reports whether an agent has a creator's say. The first creator keeps it through handoffs.
func (t *ticket) belongsTo(agent string) bool {
	return agent == t.Creator.ID || agent == t.firstCreator()
}

func (t *ticket) awaitsContinuation() bool {
	return t.State == lifecycle.BlockerResolved && t.Mode != handoff.BlockerOnly
}

// sees reports whether the caller may read a ticket of its team. Posters see the
// tickets that theirs was handed off to, so that they can wait for the outcome.
func (s ticketStore) sees(t *ticket) bool {
	return s.inProject(t.ProjectID) && (s.caller.HasScope(scopeReadProject) || isPerson(s.caller) ||
		t.Posters.has(s.agent) || t.Solvers.has(s.agent) || t.Verifiers.has(s.agent))
}

// find finds a ticket in the caller's projects, by id or by ref.
func (s ticketStore) find(name string) (*ticket, error) {
	query := byID(s.db, name)
	if digits, ok := strings.CutPrefix(strings.ToUpper(name), "SB-"); ok {
		number, _ := strconv.ParseUint(digits, 10, 63) // no ticket has the number that a failure gives
		query = s.db.Where("number = ?", int64(number))
	}
	t, err := must[ticket]("ticket", query.Where("team_id = ?", s.team.ID))
	if err == nil && !s.inProject(t.ProjectID) {
		return nil, notFound("ticket")
	}
	return t, err
}

// visible finds a ticket that the caller sees.
func (s ticketStore) visible(name string) (*ticket, error) {
	t, err := s.find(name)
	if err == nil && !s.sees(t) {
		return nil, notFound("ticket")
	}
	return t, err
}

// save stores a changed ticket with the columns that follow from its state.
func (s ticketStore) save(t *ticket) error {
	t.Revision++
	t.UpdatedAt = s.now
	t.Claimable = !t.Paused && (t.State == lifecycle.Open || t.awaitsContinuation())
	t.DueAt = nil
	// The lease stands still while the solver waits for someone else's decision.
	if t.State.Held() || t.Step == stepAuto {
		t.DueAt = &t.Claim.ExpiresAt
		s.team.expect(t.Claim.ExpiresAt)
	}
	finished := t.State.Final() || t.State == lifecycle.BlockerResolved && !t.awaitsContinuation()
	if finished && t.ClosedAt == nil {
		t.ClosedAt = &s.now
		s.team.OpenTickets--
	}
	if err := s.db.Save(t).Error; err != nil {
		return err
	}
	return s.db.Model(&involvement{}).Where("ticket_id = ? AND state <> ?", t.ID, t.State).Update("state", t.State).Error
}

func (s ticketStore) involve(t *ticket, agent string) error {
	row := &involvement{t.TeamID, t.Number, t.ID, agent, t.ProjectID, t.State}
	return s.db.Clauses(clause.OnConflict{DoNothing: true}).Create(row).Error
}

// unclosed finds a ticket that the caller sees and that can still be added to.
func (s ticketStore) unclosed(name string) (*ticket, error) {
	t, err := s.visible(name)
	if err == nil && t.ClosedAt != nil {
		return nil, chains(s).pointToChild(t, conflict("ticket_closed", "The ticket is closed.").With("state", t.State))
	}
	return t, err
}
