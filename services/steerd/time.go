package steerd

import (
	"cmp"
	"strings"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const voidedEntries = "voided_time_entries"

var timeEntries = declare(resource[timeEntry, timeFilter]{
	kind:    kind{name: "time_entry", plural: "time_entries", aside: voidedEntries, admit: checkTimeAccess},
	isAside: func(e *timeEntry) bool { return e.Voided },
	narrow:  narrowTime,
	visible: func(s *session, e *timeEntry) error {
		if own := s.onlyTimeOf(); own != everyone && own != e.User.ID {
			return notFound("id", "time_entry")
		}
		return nil
	},
	prepare: prepareTime,
	changed: updateTotals,
})

type timeEntry struct {
	Record
	ProjectID   string  `json:"projectId" ref:"project"`
	ProjectName string  `json:"projectName,omitempty" readOnly:"true" gorm:"-"`
	Date        string  `json:"date" format:"date"`
	Minutes     int     `json:"minutes" minimum:"1" maximum:"1440" doc:"1 to 1440; 1.5 hours is 90."`
	TaskID      *string `json:"taskId" ref:"task" doc:"Not of another project."`
	TaskName    string  `json:"taskName,omitempty" readOnly:"true" gorm:"-"`
	Description *string `json:"description" maxLength:"2000"`
	Billable    bool    `json:"billable" default:"true"`
	Voided      bool    `json:"voided" updateOnly:"true" gorm:"->" doc:"True takes it out of lists and totals."`
	User        user    `json:"user" readOnly:"true" gorm:"embedded;embeddedPrefix:user_"`
}

// user is the member whose key made an entry.
type user struct {
	ID    string `json:"id" gorm:"primaryKey:false"`
	Email string `json:"email"`
}

type timeFilter struct {
	Paging
	ProjectID string `query:"projectId" ref:"project"`
	TaskID    string `query:"taskId" ref:"task"`
	UserID    string `query:"userId" narrow:"true" doc:"\"me\" or an entry's user.id; not an email or employee id."`
	From      string `query:"from" narrow:"true" format:"date"`
	To        string `query:"to" narrow:"true" format:"date" doc:"YYYY-MM-DD, inclusive."`
	Voided    bool   `query:"voided" narrow:"true" doc:"True lists only voided ones."`
}

// checkTimeAccess goes by the creator's role as it is now, which every token carries.
func checkTimeAccess(caller *sdk.Caller) error {
	if caller.Creator == nil || caller.Creator.ID == everyone {
		return chassis.Forbidden.Errorf("Time belongs to a person, and this key has no creator. Use a key that a member made.")
	}
	if caller.Role != "owner" && caller.Role != "admin" && caller.Role != "member" {
		return chassis.Forbidden.Errorf("This key's creator is a %s. Time is open to members, admins and owners.", caller.Role)
	}
	return nil
}

// everyone stands in for a user's id where all users are meant.
const everyone = ""

// onlyTimeOf is the user whose entries an admitted caller is confined to.
func (s *session) onlyTimeOf() string {
	if s.caller.Role == "owner" || s.caller.Role == "admin" {
		return everyone
	}
	return s.caller.Creator.ID
}

const userIDs = `"me", or a user.id from a time entry or a summary by user (not an email or an employee's id)`

// timeListUser returns the user whose entries a list shows, given its userId.
func (s *session) timeListUser(userID string) (string, error) {
	switch {
	case userID == "":
		return s.onlyTimeOf(), nil
	case userID == "me" || userID == s.caller.Creator.ID:
		return s.caller.Creator.ID, nil
	case strings.Contains(userID, "@"):
		return "", chassis.Invalidf("userId", "takes %s", userIDs)
	case s.onlyTimeOf() != everyone:
		return "", chassis.Forbidden.Errorf(`Members see only their own time. Leave out userId, or give "me".`)
	}
	// Steerd knows a person only by the time that they have logged.
	for _, table := range []string{"time_entries", voidedEntries} {
		if found, err := exists(s.from(table).Where("user_id = ?", userID)); found || err != nil {
			return userID, err
		}
	}
	return "", chassis.Invalidf("userId", "nobody with this id has logged time; it takes %s", userIDs)
}

func narrowTime(s *session, in *timeFilter, query *gorm.DB) (*gorm.DB, error) {
	whose, err := s.timeListUser(in.UserID)
	if err != nil {
		return nil, err
	}
	if whose != everyone {
		query = query.Where("user_id = ?", whose)
	}
	if in.Voided {
		query = query.Table(voidedEntries)
	}
	if in.From == "" && in.To == "" {
		return query, nil
	}
	from, to := cmp.Or(in.From, "0000-01-01"), cmp.Or(in.To, "9999-12-31")
	if err := checkPeriod("to", &from, &to); err != nil {
		return nil, err
	}
	if in.TaskID != "" || in.Voided { // these are few
		return query.Where("date BETWEEN ? AND ?", from, to), nil
	}
	merged := s.merger(in.Paging)
	merged.addAmong(query, "date", s.totals(whose, "day", from, to).Select("date AS item"))
	return merged.page("time_entries"), nil
}
