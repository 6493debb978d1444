package steerd

var organizations = declare(resource[organization, noFilter]{kind: kind{name: "organization", plural: "organizations"}})

type organization struct {
	Record
	Name     string  `json:"name" search:"name" maxLength:"200" pattern:"\\S" patternDescription:"more than spaces" doc:"The company's name."`
	Website  *string `json:"website" search:"short" maxLength:"500" doc:"Web address."`
	Industry *string `json:"industry" search:"short" maxLength:"200" doc:"Such as Logistics."`
	Address  *string `json:"address" search:"short" maxLength:"1000" doc:"Postal address, as one text."`
	Notes    *string `json:"notes" search:"text" maxLength:"10000" doc:"Free text, up to 10,000 characters."`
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
	Name             string  `json:"name" search:"name" maxLength:"200" pattern:"\\S" patternDescription:"more than spaces" doc:"Full name."`
	Email            *string `json:"email" search:"short" format:"email" maxLength:"254" doc:"Email address, without a display name."`
	Phone            *string `json:"phone" search:"short" maxLength:"50" doc:"Phone number."`
	Title            *string `json:"title" search:"short" maxLength:"200" doc:"Job title."`
	OrganizationID   *string `json:"organizationId" ref:"organization" doc:"Id of the organization they work for."`
	OrganizationName string  `json:"organizationName,omitempty" readOnly:"true" gorm:"-"`
	Notes            *string `json:"notes" search:"text" maxLength:"10000" doc:"Free text, up to 10,000 characters."`
}

type contactFilter struct {
	Paging
	OrganizationID string `query:"organizationId" ref:"organization" doc:"Only this organization's."`
}
