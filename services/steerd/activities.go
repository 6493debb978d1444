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
	Type             string  `json:"type" enum:"note,call,email,meeting" doc:"What kind of activity it was."`
	Body             string  `json:"body" search:"text" maxLength:"10000" pattern:"\\S" patternDescription:"more than spaces" doc:"What happened, up to 10,000 characters."`
	OccurredAt       instant `json:"occurredAt" required:"false" format:"date-time" doc:"When, with a zone, such as 2030-01-31T14:00:00Z. A new activity defaults to now."`
	OrganizationID   *string `json:"organizationId" ref:"organization" doc:"Id of the organization it concerns."`
	OrganizationName string  `json:"organizationName,omitempty" readOnly:"true" gorm:"-"`
	ContactID        *string `json:"contactId" ref:"contact" doc:"Id of the contact it concerns."`
	ContactName      string  `json:"contactName,omitempty" readOnly:"true" gorm:"-"`
	ProjectID        *string `json:"projectId" ref:"project" doc:"Id of the project it concerns."`
	ProjectName      string  `json:"projectName,omitempty" readOnly:"true" gorm:"-"`
}

type activityFilter struct {
	Paging
	OrganizationID string `query:"organizationId" ref:"organization" narrow:"true"`
	IncludeRelated bool   `query:"includeRelated" narrow:"true" doc:"With organizationId: also those of its contacts and projects, for a client's whole history."`
	ContactID      string `query:"contactId" ref:"contact" doc:"Only this contact's."`
	ProjectID      string `query:"projectId" ref:"project" doc:"Only this project's."`
	Type           string `query:"type" enum:"note,call,email,meeting" doc:"Only this kind."`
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
	parts := []*gorm.DB{idsWhere(query, "organization_id", in.OrganizationID)}
	for _, related := range []string{"contact", "project"} {
		// The answer shows which of these belong to the organization.
		if err := chassis.CheckScope(s.caller, readScope(related)); err != nil {
			return nil, err
		}
		ids := s.from(tableOf(related)).Select("id AS item").Where("organization_id = ?", in.OrganizationID)
		parts = append(parts, s.idsAmong(query, related+"_id", ids, in.Paging))
	}
	return s.merge("activities", in.Paging, parts...), nil
}
