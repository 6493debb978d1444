package steerd

var organizations = declare(resource[organization, noFilter]{kind: kind{name: "organization", plural: "organizations"}})

type organization struct {
	Record
	Name     string  `json:"name" search:"name" maxLength:"200" filled:"true"`
	Website  *string `json:"website" search:"short" maxLength:"500"`
	Industry *string `json:"industry" search:"short" maxLength:"200"`
	Address  *string `json:"address" search:"short" maxLength:"1000" doc:"Postal."`
	Notes    *string `json:"notes" search:"text" maxLength:"10000"`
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
	Name             string  `json:"name" search:"name" maxLength:"200" filled:"true"`
	Email            *string `json:"email" search:"short" format:"email" maxLength:"254"`
	Phone            *string `json:"phone" search:"short" maxLength:"50"`
	Title            *string `json:"title" search:"short" maxLength:"200" doc:"Job title."`
	OrganizationID   *string `json:"organizationId" ref:"organization"`
	OrganizationName string  `json:"organizationName,omitempty" readOnly:"true" gorm:"-"`
	Notes            *string `json:"notes" search:"text" maxLength:"10000"`
}

type contactFilter struct {
	Paging
	OrganizationID string `query:"organizationId" ref:"organization"`
}
