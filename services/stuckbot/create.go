package stuckbot

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

const duplicateWindow = 24 * time.Hour

type createInput struct {
	Package   handoff.Package `json:"package" doc:"For someone with none of your context"`
	ProjectID string          `json:"project_id,omitempty" format:"uuid" doc:"Usually omitted"`
}

type createReply struct {
	Envelope
	Deduplicated bool `json:"deduplicated,omitempty" doc:"The package was filed already, and this is that ticket. The status is then 200"`
}

type createOutput struct {
	Status int
	Body   createReply
}

func (s *session) createTicket(in *struct{ Body createInput }) (*createOutput, error) {
	t, duplicate, err := s.selfReport(&in.Body.Package, in.Body.ProjectID)
	if err != nil {
		return nil, err
	}
	out := &createOutput{Status: http.StatusCreated, Body: createReply{Deduplicated: duplicate}}
	if duplicate {
		out.Status = http.StatusOK
	}
	out.Body.Envelope, err = s.view(t)
	return out, err
}

// selfReport files the caller's package, unless it has just done so.
func (s *session) selfReport(p *handoff.Package, projectID string) (t *ticket, duplicate bool, err error) {
	if err = s.vet(p, nil); err != nil {
		return nil, false, err
	}
	if projectID, err = s.chooseProject(projectID); err != nil {
		return nil, false, err
	}
	p.Urgency = cmp.Or(p.Urgency, handoff.DefaultUrgency)
	fingerprint := fmt.Sprintf("%x", sha256.Sum256([]byte(encode([]any{s.team.ID, projectID, s.agent, p}))))
	t, err = one[ticket](s.db.Where("fingerprint = ? AND closed_at IS NULL AND created_at > ?", fingerprint, s.now.Add(-duplicateWindow)))
	if err != nil {
		return nil, false, err
	}
	duplicate = t != nil
	if !duplicate {
		if err = s.admit(); err != nil {
			return nil, false, err
		}
		t = &ticket{ProjectID: projectID, Creator: s.actor, Cause: "self_report", Fingerprint: fingerprint}
		if err = s.file(t, p); err != nil {
			return nil, false, err
		}
	}
	return t, duplicate, s.resolveRequest(s.agent, "ticket_created", t)
}

// admit counts a new ticket against the team's caps.
func (s *session) admit() error {
	open, err := s.amount("open_ticket_cap", defaultOpenCap)
	if err != nil {
		return err
	}
	hourly, err := s.amount("hourly_ticket_cap", defaultHourlyCap)
	if err != nil {
		return err
	}
	s.team.startHour(s.now)
	if float64(s.team.OpenTickets) >= open {
		return tooManyOpen.Errorf("The team has reached its cap of %.0f open tickets. Some must close first.", open).With("limit", open)
	}
	if float64(s.team.TicketsInHour) >= hourly {
		wait := int((s.team.Hour.Add(time.Hour).Sub(s.now) + time.Second - 1) / time.Second)
		return rateLimited.Errorf("The team has reached its cap of %.0f new tickets an hour. Try again in %d seconds.", hourly, wait).
			With("limit", hourly).With("window_seconds", 3600).With("retry_after_seconds", wait).WithHeader("Retry-After", strconv.Itoa(wait))
	}
	s.team.TicketsInHour++
	return nil
}

// file stores an open ticket, of which t says who posts it, where and why.
func (s *session) file(t *ticket, p *handoff.Package) error {
	s.team.LastTicket++
	s.team.OpenTickets++
	t.ID, t.TeamID, t.Number, t.CreatedAt = newID(), s.team.ID, s.team.LastTicket, s.now
	t.RootID = cmp.Or(t.RootID, t.ID)
	t.State, t.Stage = lifecycle.Open, handoff.Blocker
	t.Urgency, t.OriginalVersion = cmp.Or(t.Urgency, handoff.DefaultUrgency), 1
	t.Posters = t.Posters.with(t.Creator.ID)
	t.Requesters = set{}.with(t.Requesters...)
	t.Labels, t.Skills, t.Solvers, t.Verifiers, t.Lapsed = set{}, set{}, set{}, set{}, set{}
	if err := s.db.Create(t).Error; err != nil {
		return err
	}
	if err := s.adopt(t, p, nil); err != nil {
		return err
	}
	if err := s.involve(t, t.Creator.ID); err != nil {
		return err
	}
	if err := s.record(t, "", "ticket.created", "", facts{"trigger": t.Cause}); err != nil {
		return err
	}
	return s.save(t)
}
