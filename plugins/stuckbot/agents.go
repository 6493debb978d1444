package stuckbot

import (
	"context"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

const tokenLifetime = time.Hour

type tokenReply struct {
	Token     string    `json:"token"`
	TokenType string    `json:"token_type"`
	ExpiresAt time.Time `json:"expires_at"`
	Agent     agent     `json:"agent"`
}

type agent struct {
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	Source     string   `json:"source"`
	Status     string   `json:"status"`
	Scopes     []string `json:"scopes"`
	ProjectIDs []string `json:"project_ids"`
}

func replyWith(status int, token plugin.Token) plugin.Reply {
	return plugin.Reply{Status: status, Value: tokenReply{
		Token: token.Secret, TokenType: "Bearer", ExpiresAt: token.ExpiresAt,
		Agent: agent{ID: token.ID, Name: token.Name, Source: "connector", Status: "active", Scopes: token.Scopes, ProjectIDs: token.Projects},
	}}
}

func registerAgent(ctx context.Context, host plugin.Host, arguments plugin.Arguments) (plugin.Reply, error) {
	var asked agent
	if err := plugin.Bind(arguments, &asked); err != nil {
		return plugin.Reply{}, err
	}
	token, err := host.Issue(ctx, plugin.AgentSpec{Name: asked.Name, Scopes: asked.Scopes, Projects: asked.ProjectIDs, Lifetime: tokenLifetime})
	if fault.Is(err, fault.RateLimited) {
		fault.From(err).Name = "agent_limit"
	}
	return replyWith(http.StatusCreated, token), err
}

func renewToken(ctx context.Context, host plugin.Host, _ plugin.Arguments) (plugin.Reply, error) {
	token, err := host.Renew(ctx, tokenLifetime)
	if fault.Is(err, fault.Conflict) {
		fault.From(err).Name = "not_renewable"
	}
	return replyWith(http.StatusOK, token), err
}

type retirement struct {
	Retired  bool     `json:"retired"`
	Released []string `json:"released"`
	// Waiting are its tickets that cannot be released, since their work awaits verification.
	Waiting []string `json:"waiting"`
}

// retireAgent releases the caller's claims, then revokes it. If the backend
// fails, the credential stays, so that the agent can try again.
func retireAgent(ctx context.Context, host plugin.Host, _ plugin.Arguments) (plugin.Reply, error) {
	done := retirement{Retired: true, Released: []string{}, Waiting: []string{}}
	held, err := claims(ctx, host)
	if err != nil && transient(err) { // one that may not list its tickets still retires, and its leases run out
		return plugin.Reply{}, err
	}
	for _, ref := range held {
		switch _, err := host.Call(ctx, "stuckbot_release_ticket", plugin.Arguments{"ticket_id": ref, "note": "The agent retired."}); {
		case err == nil:
			done.Released = append(done.Released, ref)
		case transient(err):
			return plugin.Reply{}, err
		default:
			done.Waiting = append(done.Waiting, ref)
		}
	}
	return plugin.Reply{Value: done}, host.Revoke(ctx)
}

// claims returns the refs of the tickets whose claim the caller holds.
func claims(ctx context.Context, host plugin.Host) (refs []string, _ error) {
	query := plugin.Arguments{"mine": true, "limit": "100", "state": []any{
		"claimed", "working", "continuing", "blocker_pending_verification", "task_pending_verification",
	}}
	for {
		reply, err := host.Call(ctx, "stuckbot_list_tickets", query)
		if err != nil {
			return nil, err
		}
		var page struct {
			Tickets []struct {
				Ref string `json:"ref"`
				You struct {
					HoldsClaim bool `json:"holds_claim"`
				} `json:"you"`
			} `json:"tickets"`
			NextCursor string `json:"next_cursor"`
		}
		if err := json.Unmarshal(reply, &page); err != nil {
			return nil, err
		}
		for _, ticket := range page.Tickets {
			if ticket.You.HoldsClaim {
				refs = append(refs, ticket.Ref)
			}
		}
		if query["cursor"] = page.NextCursor; page.NextCursor == "" {
			return refs, nil
		}
	}
}
