package stuckbot

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/gatehouse-mcp/gatehouse/sdk"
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

func replyWith(status int, token sdk.Token) sdk.Reply {
	return sdk.Reply{Status: status, Value: tokenReply{
		Token: token.Secret, TokenType: "Bearer", ExpiresAt: token.ExpiresAt,
		Agent: agent{
			ID: token.ID, Name: token.Name, Source: "connector", Status: "active", Scopes: token.Scopes,
			ProjectIDs: token.Projects,
		},
	}}
}

func registerAgent(ctx context.Context, host sdk.Host, arguments sdk.Arguments) (sdk.Reply, error) {
	var asked agent
	if err := sdk.Bind(arguments, &asked); err != nil {
		return sdk.Reply{}, err
	}
	token, err := host.Issue(ctx, sdk.AgentSpec{
		Name: asked.Name, Scopes: asked.Scopes, Projects: asked.ProjectIDs, Lifetime: tokenLifetime,
	})
	return replyWith(http.StatusCreated, token), renamed(err, sdk.RateLimited, "agent_limit")
}

func renewToken(ctx context.Context, host sdk.Host, _ sdk.Arguments) (sdk.Reply, error) {
	token, err := host.Renew(ctx, tokenLifetime)
	return replyWith(http.StatusOK, token), renamed(err, sdk.Conflict, "not_renewable")
}

// renamed gives an error of this code the name that StuckBot publishes.
func renamed(err error, code sdk.Code, name string) error {
	if refusal, ok := errors.AsType[*sdk.Error](err); ok && refusal.Code == code {
		refusal.Name = name
	}
	return err
}

type retirement struct {
	Retired  bool     `json:"retired"`
	Released []string `json:"released"`
	// Waiting are its tickets that cannot be released, since their work awaits verification.
	Waiting []string `json:"waiting"`
}

// retireAgent releases the caller's claims, then revokes it. If the backend
// fails, the credential stays, so that the agent can try again.
func retireAgent(ctx context.Context, host sdk.Host, _ sdk.Arguments) (sdk.Reply, error) {
	done := retirement{Retired: true, Released: []string{}, Waiting: []string{}}
	held, err := claims(ctx, host)
	if err != nil && transient(err) { // one that may not list its tickets still retires, and its leases run out
		return sdk.Reply{}, err
	}
	for _, ref := range held {
		switch _, err := host.Call(ctx, "stuckbot_release_ticket", sdk.Arguments{"ticket_id": ref, "note": "The agent retired."}); {
		case err == nil:
			done.Released = append(done.Released, ref)
		case transient(err):
			return sdk.Reply{}, err
		default:
			done.Waiting = append(done.Waiting, ref)
		}
	}
	return sdk.Reply{Value: done}, host.Revoke(ctx)
}

// claims returns the refs of the tickets whose claim the caller holds.
func claims(ctx context.Context, host sdk.Host) (refs []string, _ error) {
	query := sdk.Arguments{"mine": true, "limit": "100", "state": []any{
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
		query["cursor"] = page.NextCursor
		if page.NextCursor == "" {
			return refs, nil
		}
	}
}
