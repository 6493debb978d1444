package stuckbot

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

const (
	maxClaimable = 50
	firstUpdates = 20 // shown to a caller that has no cursor yet
	// A model calls find_work all day and reads each answer whole, so it asks for a brief one.
	briefWork       = 8
	briefTitleBytes = 750
)

// workFeed tells an agent what it can claim, and what has happened to its tickets.
type workFeed component

type workInput struct {
	Cursor      string   `query:"cursor" doc:"Your last next_cursor, for only newer updates"`
	ProjectID   []string `query:"project_id" maxItems:"50" format:"uuid" doc:"Only these projects"`
	Labels      []string `query:"labels" maxItems:"20" maxLength:"50" doc:"A ticket must have all"`
	Skills      []string `query:"skills" maxItems:"50" maxLength:"50" doc:"Yours; tickets that need others are left out"`
	Mode        []string `query:"mode" enum:"blocker_only,takeover_allowed,takeover_requested"`
	MinUrgency  int      `query:"min_urgency" minimum:"1" maximum:"10" doc:"1-10"`
	Limit       int      `query:"limit" minimum:"1" maximum:"50" doc:"Of tickets, and of updates: 1-50"`
	Brief       bool     `query:"brief" doc:"With no limit, up to 8 of each"`
	IfNoneMatch string   `header:"If-None-Match"`
}

// limit returns how many tickets or updates the caller wants, given how many a whole answer has.
func (in *workInput) limit(whole int) int {
	if in.Brief {
		whole = briefWork
	}
	return cmp.Or(in.Limit, whole)
}

type claimable struct {
	Summary
	Work string `json:"work" enum:"claim,continue"`
}

type workUpdate struct {
	EventID     int64           `json:"event_id"`
	TicketID    string          `json:"ticket_id"`
	TicketRef   string          `json:"ticket_ref"`
	TicketState lifecycle.State `json:"ticket_state"`
	Happening
}

type work struct {
	Notice
	Claimable            []claimable  `json:"claimable"`
	Updates              []workUpdate `json:"updates"`
	VerificationsWaiting int64        `json:"verifications_waiting"`
	Requests
	NextCursor        string `json:"next_cursor"`
	RetryAfterSeconds int    `json:"retry_after_seconds"`
}

type workOutput struct {
	Status     int
	ETag       string `header:"ETag"`
	RetryAfter int    `header:"Retry-After"`
	Body       work
}

func (s workFeed) find(in *workInput) (*workOutput, error) {
	keyset := chassis.NewKeyset[int64](s.team.ID, "work", s.agent)
	after, err := keyset.After(in.Cursor)
	if err != nil {
		return nil, err
	}
	w := work{Notice: notice, RetryAfterSeconds: pollSeconds}
	if w.Claimable, err = s.claimable(in); err != nil {
		return nil, err
	}
	if w.Requests, err = handoffRequests(s).forCaller(); err != nil {
		return nil, err
	}
	if s.caller.HasScope(scopeVerify) {
		if err := verifiers(s).verifiable().Where("v.status = ?", pending).Count(&w.VerificationsWaiting).Error; err != nil {
			return nil, err
		}
	}
	limit := in.limit(maxEvents)
	if after == nil {
		limit = in.limit(firstUpdates)
	}
	updates, err := s.updates(after, limit)
	if err != nil {
		return nil, err
	}
	behind := after != nil && len(updates) == limit
	if len(updates) > 0 {
		after = &updates[len(updates)-1].EventID
	}
	w.NextCursor = keyset.Cursor(*optional(after))

	// The tag leaves out the updates, so that it still holds once the cursor has passed them.
	out := &workOutput{
		Status: http.StatusOK, ETag: fmt.Sprintf(`W/"%.12x"`, sha256.Sum256([]byte(encode(w)))),
		RetryAfter: pollSeconds, Body: w,
	}
	out.Body.Updates = updates
	if behind {
		out.RetryAfter, out.Body.RetryAfterSeconds = 1, 1
	}
	if len(updates) == 0 && strings.Contains(in.IfNoneMatch, strings.TrimPrefix(out.ETag, "W/")) {
		out.Status = http.StatusNotModified
	}
	return out, nil
}

// claimable reads an index of free tickets alone, which the open-ticket cap bounds.
func (s workFeed) claimable(in *workInput) ([]claimable, error) {
	if !s.caller.HasScope(scopeClaim) || !s.caller.HasScope(scopeReadProject) {
		return []claimable{}, nil
	}
	query := s.inProjects(s.teamRows(), "project_id", in.ProjectID...).Where("claimable AND urgency >= ?", in.MinUrgency).
		Where("CASE state WHEN ? THEN NOT (?) ELSE ? END", lifecycle.Open, includes("posters", s.agent), s.caller.HasScope(scopeUpdate))
	for _, label := range lowered(in.Labels) {
		query = query.Where(includes("labels", strings.TrimSpace(label)))
	}
	if len(in.Skills) > 0 {
		query = query.Where(subsetOf("skills", strings.Fields(strings.ToLower(strings.Join(in.Skills, " ")))))
	}
	if len(in.Mode) > 0 {
		query = query.Where("mode IN ?", in.Mode)
	}
	tickets, err := all[*ticket](query.Order("urgency DESC, number").Limit(in.limit(maxClaimable)))
	if in.Brief && in.Limit == 0 {
		tickets = withinTitleBytes(tickets)
	}
	found := make([]claimable, len(tickets))
	for i, t := range tickets {
		found[i] = claimable{views(s).summary(t), lifecycle.Claim.Action}
		if t.awaitsContinuation() {
			found[i].Work = lifecycle.Continue.Action
		}
	}
	return found, err
}

// withinTitleBytes returns fewer tickets if their titles are long, but never none.
func withinTitleBytes(tickets []*ticket) []*ticket {
	size := 0
	for i, t := range tickets {
		size += len(encode(t.Title))
		if size > briefTitleBytes {
			return tickets[:max(i, 1)]
		}
	}
	return tickets
}

// updates returns the events delivered to the caller after one, or its latest few.
func (s workFeed) updates(after *int64, limit int) ([]workUpdate, error) {
	ids := s.inProjects(s.callerRows().Model(&delivery{}), "project_id").Select("event_id")
	if after == nil {
		ids = ids.Order("event_id DESC").Limit(limit)
	} else {
		ids = ids.Where("event_id > ?", *after).Order("event_id").Limit(limit)
	}
	return all[workUpdate](s.db.Table("events e").Joins("JOIN tickets t ON t.id = e.ticket_id").
		Select("e.id AS event_id, e.ticket_id, e.type, e.from_state, e.to_state, e.reason, e.created_at, t.state AS ticket_state, "+sqlRef).
		Where("e.team_id = ? AND e.id IN (?)", s.team.ID, ids).Order("e.id"))
}
