package console

import (
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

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
	page.Rows = page.Rows[after+1:]
	if len(page.Rows) > pageSize {
		page.Rows, page.Next = page.Rows[:pageSize], page.Rows[pageSize-1].ID
	}
	return v.render("members", "Members", page)
}

func (v *visit) changeMember() error {
	email := strings.ToLower(strings.TrimSpace(v.r.Form.Get("email")))
	role, action := policy.Role(v.r.Form.Get("role")), realm.MemberAction(v.r.Form.Get("action"))
	err := v.realm.Administer(v.r.Ctx, v.Membership, action, email, role)
	if action == realm.ActionRemove {
		return v.done("removed", err)
	}
	if err == nil && email == v.Email && !(realm.Member{Role: role}).Manages() { // this page is no longer theirs
		return v.r.Redirect(v.Base() + "keys?done=saved")
	}
	return v.done("saved", err)
}
