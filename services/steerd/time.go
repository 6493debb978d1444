package steerd

import (
	"cmp"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

var timeEntries = declare(resource[timeEntry, timeFilter]{
	kind:   kind{name: "time_entry", plural: "time_entries", admit: admitToTime},
	narrow: narrowTime,
	visible: func(s *session, e *timeEntry) error {
		if own := s.onlyTimeOf(); own != everyone && own != e.User.ID {
			return notFound("id", "time_entry")
		}
		return nil
	},
	prepare: prepareTime,
	changed: retotal,
})

type timeEntry struct {
	Record
	ProjectID   string  `json:"projectId" ref:"project" doc:"Id of the project worked on."`
	ProjectName string  `json:"projectName,omitempty" readOnly:"true" gorm:"-"`
	Date        string  `json:"date" format:"date" doc:"The day worked, YYYY-MM-DD."`
	Minutes     int     `json:"minutes" minimum:"1" maximum:"1440" doc:"Whole minutes, 1 to 1440: 1.5 hours is 90."`
	TaskID      *string `json:"taskId" ref:"task" doc:"Id of the task worked on, which must not belong to another project."`
	TaskName    string  `json:"taskName,omitempty" readOnly:"true" gorm:"-"`
	Description *string `json:"description" maxLength:"2000" doc:"What was done, up to 2,000 characters."`
	Billable    bool    `json:"billable" default:"true" doc:"New entries default to true."`
	User        user    `json:"user" readOnly:"true" gorm:"embedded;embeddedPrefix:user_"`
}

// user is the member whose key made an entry.
type user struct {
	ID    string `json:"id" gorm:"primaryKey:false"`
	Email string `json:"email"`
}

type timeFilter struct {
	Paging
	ProjectID string `query:"projectId" ref:"project" doc:"Only this project's."`
	TaskID    string `query:"taskId" ref:"task" doc:"Only this task's."`
	UserID    string `query:"userId" narrow:"true" doc:"Only this person's: an entry's user.id (not an employee id), or \"me\"."`
	From      string `query:"from" narrow:"true" format:"date" doc:"First day, YYYY-MM-DD."`
	To        string `query:"to" narrow:"true" format:"date" doc:"Last day, YYYY-MM-DD, inclusive."`
}

// admitToTime goes by the creator's role as it is now, which every token carries.
func admitToTime(caller *identity.Caller) error {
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

func prepareTime(s *session, before, e *timeEntry) error {
	if before == nil {
		e.User = user{ID: s.caller.Creator.ID, Email: s.caller.Creator.Email}
	}
	// A task may move on later; that must not make its old entries uneditable.
	if e.TaskID == nil || before != nil && before.ProjectID == e.ProjectID && before.TaskID != nil && *before.TaskID == *e.TaskID {
		return nil
	}
	elsewhere, err := exists(s.from("tasks").Where("id = ? AND project_id <> ?", *e.TaskID, e.ProjectID))
	if elsewhere {
		return chassis.Invalidf("taskId", "this task belongs to another project than projectId")
	}
	return err
}

func narrowTime(s *session, in *timeFilter, query *gorm.DB) (*gorm.DB, error) {
	own, whose := s.onlyTimeOf(), cmp.Or(in.UserID, s.onlyTimeOf())
	if whose == "me" {
		whose = s.caller.Creator.ID
	}
	if own != everyone && whose != own {
		return nil, chassis.Forbidden.Errorf("Members see only their own time. Leave out userId.")
	}
	if whose != everyone {
		query = query.Where("user_id = ?", whose)
	}
	if in.From == "" && in.To == "" {
		return query, nil
	}
	from, to := cmp.Or(in.From, "0000-01-01"), cmp.Or(in.To, "9999-12-31")
	if err := checkPeriod("to", &from, &to); err != nil || in.TaskID != "" {
		return query.Where("date BETWEEN ? AND ?", from, to), err
	}

	// Pages go by id, because a date can be edited while someone pages, and no
	// index gives a range of dates in that order. So each day in the range offers
	// its own newest page, and the cost follows the days and not the entries.
	days := s.totals(whose, "day", from, to).Select("date AS day").Order("date DESC")
	ofDay := query.Select("id").Where("date = days.day")
	offered := "SELECT e.id FROM (?) days, LATERAL (?) e"
	if !s.postgres { // SQLite has no LATERAL, but a table function may refer to the row before it
		offered = "SELECT e.value FROM (?) days, json_each((SELECT json_group_array(id) FROM (?))) e"
	}
	newest := s.db.Raw(offered+" ORDER BY 1 DESC LIMIT ?", days, ofDay, in.size()+1)
	return s.from("time_entries").Where("id IN (?)", newest).Order("id DESC"), nil
}
