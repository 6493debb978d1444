package steerd

import (
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

var activities = declare(resource[activity, activityFilter]{
	kind:   kind{name: "activity", plural: "activities"},
	narrow: narrowActivities,
	prepare: func(_ *session, before, a *activity) error {
		if a.OrganizationID == nil && a.ContactID == nil && a.ProjectID == nil {
			return chassis.Invalidf("", "an activity needs at least one of organizationId, contactId and projectId")
		}
		if before == nil && a.OccurredAt.IsZero() {
			a.OccurredAt = a.CreatedAt
		}
		a.OccurredAt.Time = a.OccurredAt.UTC().Truncate(time.Microsecond)
		if year := a.OccurredAt.Year(); year < 1900 || year > 9999 {
			return chassis.Invalidf("occurredAt", "must be in the years 1900 to 9999")
		}
		return nil
	},
})

type activity struct {
	Record
	Type             string  `json:"type" enum:"note,call,email,meeting"`
	Body             string  `json:"body" search:"text" maxLength:"10000" filled:"true"`
	OccurredAt       instant `json:"occurredAt" required:"false" format:"date-time" doc:"RFC 3339, with a zone. Default now."`
	OrganizationID   *string `json:"organizationId" ref:"organization"`
	OrganizationName string  `json:"organizationName,omitempty" readOnly:"true" gorm:"-"`
	ContactID        *string `json:"contactId" ref:"contact"`
	ContactName      string  `json:"contactName,omitempty" readOnly:"true" gorm:"-"`
	ProjectID        *string `json:"projectId" ref:"project"`
	ProjectName      string  `json:"projectName,omitempty" readOnly:"true" gorm:"-"`
}

//nolint:lll // a struct tag cannot be wrapped
type activityFilter struct {
	Paging
	OrganizationID string `query:"organizationId" ref:"organization" narrow:"true"`
	IncludeRelated bool   `query:"includeRelated" narrow:"true" doc:"With organizationId: a client's whole history, through its contacts and projects."`
	ContactID      string `query:"contactId" ref:"contact"`
	ProjectID      string `query:"projectId" ref:"project"`
	Type           string `query:"type" enum:"note,call,email,meeting"`
}

func narrowActivities(s *session, in *activityFilter, query *gorm.DB) (*gorm.DB, error) {
	switch {
	case in.OrganizationID == "" && in.IncludeRelated:
		return nil, chassis.Invalidf("includeRelated", "needs organizationId")
	case in.OrganizationID == "":
		return query, nil
	case !in.IncludeRelated:
		return query.Where("organization_id = ?", in.OrganizationID), nil
	}
	merged := s.merger(in.Paging)
	merged.addEqual(query, "organization_id", in.OrganizationID)
	for _, related := range []string{"contact", "project"} {
		// The answer shows which of these belong to the organization.
		if err := chassis.CheckScope(s.caller, readScope(related)); err != nil {
			return nil, err
		}
		ids := s.from(tableOf(related)).Select("id AS item").Where("organization_id = ?", in.OrganizationID)
		merged.addAmong(query, related+"_id", ids)
	}
	return merged.page("activities"), nil
}
