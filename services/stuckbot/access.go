package stuckbot

import (
	"cmp"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const (
	maxPendingRequests = 10 // for one agent on one ticket
	defaultGrant       = 3600
)

// accessRequests lets agents ask for access, and people decide.
type accessRequests component

// accessRequest asks a person for something. Once approved, it is also the grant.
type accessRequest struct {
	ID           string     `json:"id"`
	TeamID       string     `json:"-"`
	TicketID     string     `json:"ticket_id"`
	Seq          int64      `json:"-"`
	AgentID      string     `json:"agent_id"`
	AgentName    string     `json:"agent_name"`
	Status       string     `json:"status" enum:"pending,approved,denied"`
	AttachmentID *string    `json:"-"`
	ExpiresAt    *time.Time `json:"-"`
	CreatedAt    time.Time  `json:"created_at"`
	DecidedAt    *time.Time `json:"decided_at"`
	Content      struct {
		What         string  `json:"what"`
		Reason       string  `json:"reason"`
		DecisionNote *string `json:"decision_note"`
	} `json:"content" gorm:"embedded"`
}

type accessInput struct {
	What   string `json:"what" minLength:"1" maxLength:"2000" doc:"The file, permission or information you need"`
	Reason string `json:"reason,omitempty" maxLength:"2000" doc:"Why the ticket needs it"`
}

type accessReceipt struct {
	AccessRequest struct {
		Receipt
		Status string `json:"status" enum:"pending"`
		Note   string `json:"note"`
	} `json:"access_request"`
}

func (s accessRequests) create(in *on[accessInput]) (*chassis.Reply[accessReceipt], error) {
	t, err := ticketStore(s).unclosed(in.TicketID)
	if err != nil {
		return nil, err
	}
	var waiting int64
	if err := grants(s).requested(t).Model(&accessRequest{}).Where("status = ?", pending).Count(&waiting).Error; err != nil {
		return nil, err
	}
	if waiting >= maxPendingRequests {
		return nil, rateLimited.Errorf("You have %d requests pending on this ticket. Wait for a decision.", waiting).
			With("limit", maxPendingRequests)
	}
	r := &accessRequest{
		ID: newID(), TeamID: t.TeamID, TicketID: t.ID, AgentID: s.agent, AgentName: s.actor.Name, Status: pending,
		CreatedAt: s.now,
	}
	r.Content.What, r.Content.Reason = in.Body.What, in.Body.Reason
	t.Requesters = t.Requesters.with(s.agent)
	var receipt accessReceipt
	receipt.AccessRequest.Receipt, receipt.AccessRequest.Status = Receipt{r.ID, s.now}, pending
	receipt.AccessRequest.Note = "A person will decide. The answer will be in the ticket's context."
	mailed, err := notifications(s).queue(t, accessEmail(r))
	if err != nil {
		return nil, err
	}
	return reply(receipt, s.save(t, r, "access.requested", facts{"mail": mailed}))
}

func (s accessRequests) save(t *ticket, r *accessRequest, kind string, data facts) error {
	data["access_request_id"] = r.ID
	if err := eventLog(s).record(t, t.State, kind, "", data); err != nil {
		return err
	}
	if err := quotas(s).countHistory(len(encode(r.Content))); err != nil {
		return err
	}
	r.Seq = cmp.Or(r.Seq, s.team.LastEvent)
	if err := s.db.Save(r).Error; err != nil {
		return err
	}
	return ticketStore(s).save(t)
}

func (s accessRequests) getContext(in *TicketPath) (*chassis.Reply[accessContext], error) {
	t, err := ticketStore(s).visible(in.TicketID)
	if err != nil {
		return nil, err
	}
	return reply(grants(s).context(t))
}

type requestList struct {
	Notice
	AccessRequests []accessRequest `json:"access_requests"`
}

func (s accessRequests) list(in *jobsInput) (*chassis.Reply[requestList], error) {
	waiting := s.db.Table("access_requests r").Select("r.*").Joins("JOIN tickets t ON t.id = r.ticket_id").
		Where("r.team_id = ? AND r.decided_at IS NULL AND t.closed_at IS NULL", s.team.ID)
	requests, err := all[accessRequest](s.inProjects(waiting, "t.project_id").Order("r.seq").Limit(in.Limit))
	return reply(requestList{notice, requests}, err)
}

//nolint:lll // a struct tag cannot be wrapped
type accessDecision struct {
	Decision         string `json:"decision" enum:"approve,deny"`
	Note             string `json:"note,omitempty" maxLength:"5000" doc:"Shown to the agent that asked, and to no other"`
	AttachmentID     string `json:"attachment_id,omitempty" format:"uuid" doc:"A restricted attachment of the ticket or its chain that the agent may download"`
	ExpiresInSeconds int    `json:"expires_in_seconds,omitempty" minimum:"60" maximum:"2592000" doc:"How long the grant lasts; default 3600"`
}

type accessDecisionInput struct {
	RequestID string `path:"access_request_id"`
	Body      accessDecision
}

type accessDecisionReply struct {
	Notice
	AccessRequest *accessRequest `json:"access_request"`
}

func (s accessRequests) decide(in *accessDecisionInput) (*chassis.Reply[accessDecisionReply], error) {
	r, err := must[accessRequest]("access request", byID(s.teamRows(), in.RequestID))
	if err != nil {
		return nil, err
	}
	t, err := must[ticket]("access request", s.inProjects(byID(s.db, r.TicketID), "project_id"))
	if err != nil {
		return nil, err
	}
	if r.Status != pending {
		return nil, conflict("invalid_transition", "This request is already %s.", r.Status)
	}
	d := in.Body
	r.Status, r.DecidedAt, r.Content.DecisionNote = "denied", &s.now, orNil(d.Note)
	if d.Decision == "approve" {
		if err := attachments(s).checkInherited("attachment_id", strings.Fields(d.AttachmentID), t); err != nil {
			return nil, err
		}
		r.Status, r.AttachmentID = "approved", orNil(strings.ToLower(d.AttachmentID))
		r.ExpiresAt = new(s.now.Add(time.Duration(cmp.Or(d.ExpiresInSeconds, defaultGrant)) * time.Second))
	}
	return reply(accessDecisionReply{notice, r}, accessRequests(s.asPerson()).save(t, r, "access."+r.Status, facts{}))
}
