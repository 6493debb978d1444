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
	Name             string   `json:"name" search:"name" maxLength:"200" filled:"true"`
	OrganizationID   *string  `json:"organizationId" ref:"organization" doc:"The client."`
	OrganizationName string   `json:"organizationName,omitempty" readOnly:"true" gorm:"-"`
	ContactID        *string  `json:"contactId" ref:"contact" doc:"Main contact."`
	ContactName      string   `json:"contactName,omitempty" readOnly:"true" gorm:"-"`
	Status           string   `json:"status" enum:"lead,proposal,active,done" default:"lead"`
	StartDate        *string  `json:"startDate" format:"date" comparedWith:"endDate"`
	EndDate          *string  `json:"endDate" format:"date" comparedWith:"startDate"`
	Notes            *string  `json:"notes" search:"text" maxLength:"10000"`
	Archived         bool     `json:"archived" readOnly:"true"`
	ArchivedAt       *instant `json:"archivedAt" readOnly:"true" format:"date-time"`
}

type projectFilter struct {
	Paging
	OrganizationID string `query:"organizationId" ref:"organization"`
	ContactID      string `query:"contactId" ref:"contact"`
	Status         string `query:"status" enum:"lead,proposal,active,done"`
	Archived       bool   `query:"archived" doc:"True lists only archived ones."`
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
