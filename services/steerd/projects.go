package steerd

import (
	"net/http"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

var projects = declare(resource[project, projectFilter]{
	kind: kind{name: "project", plural: "projects"},
	prepare: func(s *session, before, p *project) error {
		if err := checkPeriod("endDate", p.StartDate, p.EndDate); err != nil {
			return err
		}
		if before == nil || before.Archived && !p.Archived {
			return freeProjects.check(s, s.from("projects").Where("archived = ?", false))
		}
		return nil
	},
})

type project struct {
	Record
	Name             string   `json:"name" search:"name" maxLength:"200" pattern:"\\S" patternDescription:"more than spaces" doc:"The project's name."`
	OrganizationID   *string  `json:"organizationId" ref:"organization" doc:"Id of the client organization."`
	OrganizationName string   `json:"organizationName,omitempty" readOnly:"true" gorm:"-"`
	ContactID        *string  `json:"contactId" ref:"contact" doc:"Id of the main contact at the client."`
	ContactName      string   `json:"contactName,omitempty" readOnly:"true" gorm:"-"`
	Status           string   `json:"status" enum:"lead,proposal,active,done" default:"lead" doc:"Stage. New projects default to lead."`
	StartDate        *string  `json:"startDate" format:"date" comparedWith:"endDate" doc:"First day, YYYY-MM-DD."`
	EndDate          *string  `json:"endDate" format:"date" comparedWith:"startDate" doc:"Last day, YYYY-MM-DD."`
	Notes            *string  `json:"notes" search:"text" maxLength:"10000" doc:"Free text, up to 10,000 characters."`
	Archived         bool     `json:"archived" readOnly:"true"`
	ArchivedAt       *instant `json:"archivedAt" readOnly:"true" format:"date-time"`
}

type projectFilter struct {
	Paging
	OrganizationID string `query:"organizationId" ref:"organization" doc:"Only this client's."`
	ContactID      string `query:"contactId" ref:"contact" doc:"Only those with this main contact."`
	Status         string `query:"status" enum:"lead,proposal,active,done" doc:"Only this stage."`
	Archived       bool   `query:"archived" doc:"True lists the archived projects instead of the others."`
}

func registerArchiving(a *api) {
	for verb, archived := range map[string]bool{"archive": true, "restore": false} {
		op := projects.operation(verb, http.MethodPost, "/{id}/"+verb)
		routeJSON(a, op, func(s *session, in *Target) (*written[project], error) {
			return projects.change(s, nil, func(s *session) (*project, error) { return setArchived(s, in.ID, archived) })
		})
	}
}

func setArchived(s *session, id string, archived bool) (*project, error) {
	before, err := projects.get(s, id)
	if err != nil || before.Archived == archived {
		return before, err
	}
	after := *before
	after.Archived, after.ArchivedAt = archived, nil
	if archived {
		after.ArchivedAt = &instant{store.Now()}
	}
	return &after, projects.save(s, before, &after)
}
