package steerd

import (
	"fmt"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const minutesInADay = 24 * 60

// prepareTime checks only what a change adds, so that an entry which breaks a
// rule can still be corrected or voided.
func prepareTime(s *session, before, e *timeEntry) error {
	if before == nil {
		e.User = user{ID: s.caller.Creator.ID, Email: s.caller.Creator.Email}
		before = &timeEntry{}
	}
	for _, check := range []func(s *session, before, e *timeEntry) error{checkTask, checkProject, checkDay} {
		if err := check(s, before, e); err != nil {
			return err
		}
	}
	return nil
}

// minutesAdded is how much more e counts toward a project or a day than before
// did. stays says whether before was on that same one.
func minutesAdded(before, e *timeEntry, stays bool) int {
	switch {
	case e.Voided:
		return 0
	case stays && !before.Voided:
		return e.Minutes - before.Minutes
	}
	return e.Minutes
}

func checkTask(s *session, before, e *timeEntry) error {
	// A task may move on later; that must not make its old entries uneditable.
	if e.TaskID == nil || before.ProjectID == e.ProjectID && before.TaskID != nil && *before.TaskID == *e.TaskID {
		return nil
	}
	elsewhere, err := exists(s.from("tasks").Where("id = ? AND project_id <> ?", *e.TaskID, e.ProjectID))
	if elsewhere {
		return chassis.Invalidf("taskId", "this task belongs to another project than projectId")
	}
	return err
}

func checkProject(s *session, before, e *timeEntry) error {
	if minutesAdded(before, e, before.ProjectID == e.ProjectID) <= 0 {
		return nil
	}
	archived, err := exists(s.from("projects").Where("id = ? AND archived", e.ProjectID))
	if archived {
		return chassis.Invalidf("projectId", "an archived project takes no more time; restore it, or choose another")
	}
	return err
}

func checkDay(s *session, before, e *timeEntry) error {
	added := minutesAdded(before, e, before.Date == e.Date)
	if added <= 0 {
		return nil
	}
	var logged int
	err := s.totals(e.User.ID, "day", e.Date, e.Date).Select("minutes").Scan(&logged).Error
	if err != nil || logged+added <= minutesInADay {
		return err
	}
	rule := fmt.Sprintf("one person may log at most %d minutes a day", minutesInADay)
	if s.caller.HasScope("time_entries:read") {
		rule += fmt.Sprintf(", and %s already has %d", e.Date, logged)
	}
	return chassis.Invalidf("minutes", "%s; if an entry is a duplicate, update it with voided true", rule)
}
