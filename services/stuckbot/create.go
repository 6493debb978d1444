package stuckbot

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

const duplicateWindow = 24 * time.Hour

// intake files new tickets.
type intake component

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

func (s intake) createTicket(in *struct{ Body createInput }) (*createOutput, error) {
	t, duplicate, err := s.selfReport(&in.Body.Package, in.Body.ProjectID)
	if err != nil {
		return nil, err
	}
	out := &createOutput{Status: http.StatusCreated, Body: createReply{Deduplicated: duplicate}}
	if duplicate {
		out.Status = http.StatusOK
	}
	out.Body.Envelope, err = views(s).view(t)
	return out, err
}

// selfReport files the caller's package, unless it has just done so.
func (s intake) selfReport(p *handoff.Package, projectID string) (t *ticket, duplicate bool, err error) {
	if err = packageStore(s).validate(p, nil); err != nil {
		return nil, false, err
	}
	if projectID, err = projectStore(s).choose(projectID); err != nil {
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
		if err = quotas(s).countNewTicket(); err != nil {
			return nil, false, err
		}
		t = &ticket{ProjectID: projectID, Creator: s.actor, Cause: "self_report", Fingerprint: fingerprint}
		if err = s.file(t, p); err != nil {
			return nil, false, err
		}
	}
	return t, duplicate, handoffRequests(s).resolve(s.agent, "ticket_created", t)
}

// file stores an open ticket, of which t says who posts it, where and why.
func (s intake) file(t *ticket, p *handoff.Package) error {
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
	if err := packageStore(s).addVersion(t, p, nil); err != nil {
		return err
	}
	if err := ticketStore(s).involve(t, t.Creator.ID); err != nil {
		return err
	}
	if err := eventLog(s).record(t, "", "ticket.created", "", facts{"trigger": t.Cause}); err != nil {
		return err
	}
	return ticketStore(s).save(t)
}

// fileChild files a ticket from [ticket.child]. The access requests that still wait for a
// person move to it, since that is the ticket on which their agents now wait.
func (s intake) fileChild(child *ticket, p *handoff.Package) error {
	if err := s.file(child, p); err != nil {
		return err
	}
	waiting := s.db.Model(&accessRequest{}).Where("ticket_id = ? AND decided_at IS NULL", child.ParentID)
	return waiting.Update("ticket_id", child.ID).Error
}
