//go:build linux

package main

import (
	"fmt"

	"github.com/gatehouse-mcp/gatehouse/internal/grant"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// oauthTokens connects a client to each of the first teams, and returns the access tokens.
func (g *gatehouse) oauthTokens(count int) (tokens []string) {
	ctx := g.rig.ctx
	for i := range count {
		team := must(g.realm.Team(ctx, fmt.Sprint("team", i)))
		code := must(grant.In(g.realm).Approve(ctx, g.endpoint, grant.Approval{
			Membership: realm.Membership{Member: must(g.realm.Members(ctx, team.Slug))[0], Team: *team},
			Name:       "mcp/bench", Scopes: g.endpoint.Plugin.OpenScopes(),
		}))
		tokens = append(tokens, must(must(grant.In(g.realm).ByCode(ctx, code)).Exchange(ctx)).Access)
	}
	return tokens
}
