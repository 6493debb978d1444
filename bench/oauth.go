//go:build linux

package main

import (
	"fmt"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// oauthTokens connects a client to each of the first teams, and returns the access tokens.
func (g *gatehouse) oauthTokens(count int) (tokens []string) {
	ctx := g.rig.ctx
	for i := range count {
		team := must(g.realm.Team(ctx, fmt.Sprint("team", i)))
		code := must(g.realm.Approve(ctx, g.endpoint, realm.Approval{
			Membership: realm.Membership{Member: must(g.realm.Members(ctx, team.Slug))[0], Team: *team},
			Name:       "mcp/bench", Scopes: g.endpoint.Plugin.OpenScopes(),
		}))
		tokens = append(tokens, must(g.realm.Exchange(ctx, code, func(*realm.Connection, *realm.Credential) error { return nil })).Access)
	}
	return tokens
}
