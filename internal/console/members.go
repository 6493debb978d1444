package console

import (
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

// Roles returns those that the member may give, and whose holders they may change.
func (v *visit) Roles() []policy.Role {
	return realm.MemberRoles[slices.Index(realm.MemberRoles, v.Role):]
}

// Outranked reports whether a role is above the member's own.
func (v *visit) Outranked(role policy.Role) bool { return !slices.Contains(v.Roles(), role) }

func (v *visit) members() (err error) {
	page := struct {
		*visit
		Rows []realm.Member
		Next string
	}{visit: v}
	if page.Rows, err = v.realm.Members(v.r.Ctx, v.Team.Slug); err != nil {
		return err
	}
	after := slices.IndexFunc(page.Rows, func(m realm.Member) bool { return m.ID == v.r.Query.Get("before") })
	if page.Rows = page.Rows[after+1:]; len(page.Rows) > pageSize {
		page.Rows, page.Next = page.Rows[:pageSize], page.Rows[pageSize-1].ID
	}
	return v.render("members", "Members", page)
}

func (v *visit) changeMember() error {
	form := v.r.Form
	email, role, action := strings.ToLower(strings.TrimSpace(form.Get("email"))), policy.Role(form.Get("role")), form.Get("action")
	person, err := v.realm.Person(v.r.Ctx, email)
	if err != nil {
		return err
	}
	for _, m := range person.Memberships {
		switch {
		case m.TeamID != v.Team.ID:
		case action == "add":
			return web.Invalid("email", "%s is a member already. Change their role in the list", email)
		case v.Outranked(m.Role):
			return fault.New(fault.Forbidden, "Only an owner can change or remove an owner.")
		}
	}
	if action == "remove" {
		return v.done("removed", v.realm.RemoveMember(v.r.Ctx, v.Team.Slug, email, false))
	}
	if v.Outranked(role) {
		return fault.New(fault.Forbidden, "You can give only your own role or a lower one.").With("field", "role")
	}
	member, err := v.realm.SetMember(v.r.Ctx, v.Team.Slug, realm.MemberSettings{Email: email, Role: role})
	if err == nil && member.ID == v.ID && !member.Manages() { // this page is no longer theirs
		v.r.Settle()
		return v.r.Redirect(v.Base() + "keys?done=saved")
	}
	return v.done("saved", err)
}
