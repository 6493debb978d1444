package steerd

import (
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

var organizations = declare(resource[organization, noFilter]{kind: kind{name: "organization", plural: "organizations"}})

type organization struct {
	Record
	Name     string  `json:"name" search:"true" maxLength:"200" pattern:"\\S" patternDescription:"more than spaces" doc:"The company's name."`
	Website  *string `json:"website" search:"true" maxLength:"500" doc:"Web address."`
	Industry *string `json:"industry" search:"true" maxLength:"200" doc:"Such as Logistics."`
	Address  *string `json:"address" search:"true" maxLength:"1000" doc:"Postal address, as one text."`
	Notes    *string `json:"notes" search:"true" maxLength:"10000" doc:"Free text, up to 10,000 characters."`
}

var contacts = declare(resource[contact, contactFilter]{
	kind: kind{name: "contact", plural: "contacts"},
	prepare: func(s *session, before, _ *contact) error {
		if before != nil {
			return nil
		}
		return freeContacts.check(s, s.from("contacts"))
	},
})

type contact struct {
	Record
	Name             string  `json:"name" search:"true" maxLength:"200" pattern:"\\S" patternDescription:"more than spaces" doc:"Full name."`
	Email            *string `json:"email" search:"true" format:"email" maxLength:"254" doc:"Email address, without a display name."`
	Phone            *string `json:"phone" search:"true" maxLength:"50" doc:"Phone number."`
	Title            *string `json:"title" search:"true" maxLength:"200" doc:"Job title."`
	OrganizationID   *string `json:"organizationId" ref:"organization" doc:"Id of the organization they work for."`
	OrganizationName string  `json:"organizationName,omitempty" readOnly:"true" gorm:"-"`
	Notes            *string `json:"notes" search:"true" maxLength:"10000" doc:"Free text, up to 10,000 characters."`
}

type contactFilter struct {
	Paging
	OrganizationID string `query:"organizationId" ref:"organization" doc:"Only this organization's."`
}

var activities = declare(resource[activity, activityFilter]{
	kind: kind{name: "activity", plural: "activities"},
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
	Body             string  `json:"body" search:"true" maxLength:"10000" pattern:"\\S" patternDescription:"more than spaces" doc:"What happened, up to 10,000 characters."`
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
	OrganizationID string `query:"organizationId" ref:"organization" doc:"Only those logged on this organization itself."`
	ContactID      string `query:"contactId" ref:"contact" doc:"Only this contact's."`
	ProjectID      string `query:"projectId" ref:"project" doc:"Only this project's."`
	Type           string `query:"type" enum:"note,call,email,meeting" doc:"Only this kind."`
}
