package steerd

import (
	"cmp"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

var tasks = declare(resource[task, taskFilter]{kind: kind{name: "task", plural: "tasks"}, narrow: narrowTasks})

type task struct {
	Record
	Title        string  `json:"title" search:"name" maxLength:"200" filled:"true"`
	ProjectID    *string `json:"projectId" ref:"project"`
	ProjectName  string  `json:"projectName,omitempty" readOnly:"true" gorm:"-"`
	EmployeeID   *string `json:"employeeId" ref:"employee" doc:"Assignee."`
	EmployeeName string  `json:"employeeName,omitempty" readOnly:"true" gorm:"-"`
	Status       string  `json:"status" enum:"open,doing,done" default:"open"`
	DueDate      *string `json:"dueDate" format:"date"`
	Notes        *string `json:"notes" search:"text" maxLength:"10000"`
}

//nolint:lll // a struct tag cannot be wrapped
type taskFilter struct {
	Paging
	ProjectID  string `query:"projectId" ref:"project"`
	EmployeeID string `query:"employeeId" ref:"employee"`
	Status     string `query:"status" narrow:"true" enum:"open,doing,done,unfinished,overdue" doc:"unfinished: open or doing. overdue: those due before today (UTC)."`
	DueBy      string `query:"dueBy" narrow:"true" format:"date" doc:"Due on or before YYYY-MM-DD."`
}

var unfinished = []string{"open", "doing"}

func narrowTasks(s *session, in *taskFilter, query *gorm.DB) (*gorm.DB, error) {
	statuses, dueBy := []string{in.Status}, in.DueBy
	switch {
	case in.Status == "overdue":
		yesterday := store.Now().AddDate(0, 0, -1).Format(time.DateOnly)
		statuses, dueBy = unfinished, min(cmp.Or(dueBy, yesterday), yesterday)
	case in.Status == "unfinished":
		statuses = unfinished
	case in.Status == "" && dueBy == "":
		return query, nil
	case in.Status == "":
		statuses = append([]string{"done"}, unfinished...)
	case dueBy == "":
		return query.Where("status = ?", in.Status), nil
	}
	merged := s.merger(in.Paging)
	for _, status := range statuses {
		if dueBy == "" {
			merged.addEqual(query, "status", status)
			continue
		}
		// The months before dueBy's, then the days of that one.
		month := dueBy[:len("YYYY-MM")]
		dated := where(query, "status = ? AND due_date IS NOT NULL", status)
		merged.addEach(dated, "substr(due_date, 1, 7)", "< ?", month)
		merged.addEach(where(dated, "due_date > ?", month), "due_date", "<= ?", dueBy)
	}
	return merged.page("tasks"), nil
}
