package admin

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

func addRoutes(api huma.API) {
	const ok, created, done = http.StatusOK, http.StatusCreated, http.StatusNoContent
	route(api, "GET /teams", "list_teams", "List teams", ok, listTeams)
	route(api, "GET /teams/{team}", "get_team", "Get a team", ok, getTeam)
	route(api, "PUT /teams/{team}", "put_team", "Create or replace a team", ok, putTeam)
	route(api, "DELETE /teams/{team}", "delete_team", "Delete a team with its members, keys and rules", done, deleteTeam)
	route(api, "POST /teams/{team}/suspend", "suspend_team", "Refuse all of a team's calls", ok, suspend(true))
	route(api, "POST /teams/{team}/resume", "resume_team", "End a suspension", ok, suspend(false))

	route(api, "GET /teams/{team}/members", "list_members", "List members", ok, listMembers)
	route(api, "PUT /teams/{team}/members/{member}", "put_member", "Add or change a member", ok, putMember)
	route(api, "DELETE /teams/{team}/members/{member}", "delete_member", "Remove a member and revoke their credentials", done, deleteMember)

	route(api, "GET /teams/{team}/keys", "list_keys", "List credentials", ok, listKeys)
	route(api, "POST /teams/{team}/keys", "create_key", "Create a key; its secret is shown once", created, createKey)
	route(api, "POST /teams/{team}/keys/{id}/rotate", "rotate_key", "Give a key a new secret", ok, rotateKey)
	route(api, "DELETE /teams/{team}/keys/{id}", "revoke_key", "Revoke a credential", done, revokeKey)

	route(api, "GET /teams/{team}/rules", "list_team_rules", "List the rules that bind a team", ok, listRules)
	route(api, "POST /teams/{team}/rules", "create_team_rule", "Deny something to a team", created, createRule)
	route(api, "DELETE /teams/{team}/rules/{id}", "delete_team_rule", "Remove a rule that binds only this team", done, deleteRule)
	route(api, "GET /rules", "list_rules", "List every rule", ok, listRules)
	route(api, "POST /rules", "create_rule", "Deny something to all teams", created, createRule)
	route(api, "DELETE /rules/{id}", "delete_rule", "Remove any rule", done, deleteRule)

	route(api, "POST /rules/{id}/review", "review_rule", "Lift what a rule denies only in doubt", done, reviewRule)
	describeReport(api, route(api, "GET /teams/{team}/usage", "get_team_usage", "Sum a team's calls", ok, usage))
	describeReport(api, route(api, "GET /usage", "get_usage", "Sum all teams' calls", ok, usage))
}
