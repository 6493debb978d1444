package stuckbot

import (
	"context"
	_ "embed"
	"encoding/json"
	"log/slog"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

//go:embed sample.json
var sample []byte

// seed gives a team that has no tickets three: one open, one being worked on and
// one that needs a person. Sample agents post them, so the caller can claim them.
func seed(ctx context.Context, db *store.DB, caller *sdk.Caller) error {
	var packages struct{ Open, Working, Escalated handoff.Package }
	if err := json.Unmarshal(sample, &packages); err != nil {
		return err
	}
	agent := func(name string) *sdk.Caller {
		return &sdk.Caller{
			Credential: sdk.Credential{ID: newID(), Name: name, Kind: "agent"},
			Team:       sdk.Team{ID: caller.Team.ID}, // with no contact and no member, so that samples mail nobody
		}
	}
	quiet := newServer(db, store.Now, slog.New(slog.DiscardHandler))
	return quiet.write(ctx, agent("Sample coding agent"), func(poster component) error {
		if poster.team.LastTicket > 0 {
			return nil
		}
		for _, p := range []*handoff.Package{&packages.Open, &packages.Working, &packages.Escalated} {
			if _, _, err := intake(poster).selfReport(p, ""); err != nil {
				return err
			}
		}
		solver := quiet.newRequest(poster.db, agent("Sample solver"), poster.team)
		working, escalated := TicketPath{ref(2)}, TicketPath{ref(3)}
		if _, err := claims(solver).claim(&on[*claimInput]{TicketPath: working}); err != nil {
			return err
		}
		update := updateInput{Body: "The reader keeps every row. Trying a cursor."}
		if _, err := notes(solver).postUpdate(&on[updateInput]{working, update}); err != nil {
			return err
		}
		_, err := escalations(poster).escalate(&on[escalateInput]{escalated, escalateInput{"Only an account owner can accept the terms."}})
		return err
	})
}
