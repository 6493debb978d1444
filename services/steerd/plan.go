package steerd

import (
	"strings"

	"gorm.io/gorm"
)

// planLimit is a cap on teams whose attribute "plan" is "free".
type planLimit struct {
	name, counted string
	max           int64
}

var (
	freeProjects = planLimit{name: "projects", counted: "unarchived projects", max: 3}
	freeContacts = planLimit{name: "contacts", counted: "contacts", max: 100}
)

// check refuses one more of the rows that query selects. It runs inside [write],
// so no other can slip in between the count and the commit.
func (l planLimit) check(s *session, query *gorm.DB) error {
	if !strings.EqualFold(strings.TrimSpace(s.caller.Team.Attributes["plan"]), "free") {
		return nil
	}
	var count int64
	if err := query.Count(&count).Error; err != nil || count < l.max {
		return err
	}
	return limitReached.Errorf("The free plan allows %d %s, and this team has reached that. "+
		"Retrying will not help: suggest upgrading the plan.", l.max, l.counted).With("limit", l.name).With("max", l.max)
}
