package admin

import "net/http"

func routes() []route {
	const ok, created, deleted = http.StatusOK, http.StatusCreated, http.StatusNoContent
	return []route{
		newRoute("GET /teams", "list_teams", "List teams", ok, listTeams),
		newRoute("GET /teams/{team}", "get_team", "Get a team", ok, getTeam),
		newRoute("PUT /teams/{team}", "put_team", "Create or replace a team", ok, putTeam),
		newRoute("DELETE /teams/{team}", "delete_team", "Delete a team with its members, keys and rules", deleted, deleteTeam),
		newRoute("POST /teams/{team}/suspend", "suspend_team", "Refuse all of a team's calls", ok, suspend(true)),
		newRoute("POST /teams/{team}/resume", "resume_team", "End a suspension", ok, suspend(false)),

		newRoute("GET /teams/{team}/members", "list_members", "List members", ok, listMembers),
		newRoute("PUT /teams/{team}/members/{member}?force", "put_member", "Add or change a member", ok, putMember),
		newRoute("DELETE /teams/{team}/members/{member}?force", "delete_member", "Remove a member and revoke their credentials", deleted, deleteMember),

		newRoute("GET /teams/{team}/keys?product&creator&before", "list_keys", "List credentials", ok, listKeys),
		newRoute("POST /teams/{team}/keys", "create_key", "Create a key; its secret is shown once", created, createKey),
		newRoute("POST /teams/{team}/keys/{id}/rotate", "rotate_key", "Give a key a new secret", ok, rotateKey),
		newRoute("DELETE /teams/{team}/keys/{id}", "revoke_key", "Revoke a credential", deleted, revokeKey),

		newRoute("GET /teams/{team}/rules?product", "list_team_rules", "List the rules that bind a team", ok, listRules),
		newRoute("POST /teams/{team}/rules", "create_team_rule", "Deny something to a team", created, createRule),
		newRoute("DELETE /teams/{team}/rules/{id}", "delete_team_rule", "Remove a rule that binds only this team", deleted, deleteRule),
		newRoute("GET /rules?product", "list_rules", "List every rule", ok, listRules),
		newRoute("POST /rules", "create_rule", "Deny something to all teams", created, createRule),
		newRoute("DELETE /rules/{id}", "delete_rule", "Remove any rule", deleted, deleteRule),

		newRoute("POST /rules/{id}/review", "review_rule", "Lift what a rule denies only in doubt", http.StatusNoContent, reviewRule),
		newRoute("GET /teams/{team}/usage?product&since&until&by", "get_team_usage", "Sum a team's calls", ok, usage),
		newRoute("GET /usage?product&since&until&by", "get_usage", "Sum all teams' calls", ok, usage),
	}
}
