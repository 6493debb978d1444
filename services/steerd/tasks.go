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
	Title        string  `json:"title" search:"name" maxLength:"200" pattern:"\\S" patternDescription:"more than spaces" doc:"What is to be done, up to 200 characters."`
	ProjectID    *string `json:"projectId" ref:"project" doc:"Id of its project."`
	ProjectName  string  `json:"projectName,omitempty" readOnly:"true" gorm:"-"`
	EmployeeID   *string `json:"employeeId" ref:"employee" doc:"Id of the employee who is to do it."`
	EmployeeName string  `json:"employeeName,omitempty" readOnly:"true" gorm:"-"`
	Status       string  `json:"status" enum:"open,doing,done" default:"open" doc:"New tasks default to open."`
	DueDate      *string `json:"dueDate" format:"date" doc:"YYYY-MM-DD."`
	Notes        *string `json:"notes" search:"text" maxLength:"10000" doc:"Free text, up to 10,000 characters."`
}

type taskFilter struct {
	Paging
	ProjectID  string `query:"projectId" ref:"project" doc:"Only this project's."`
	EmployeeID string `query:"employeeId" ref:"employee" doc:"Only this employee's."`
	Status     string `query:"status" narrow:"true" enum:"open,doing,done,unfinished,overdue" doc:"unfinished is open or doing; overdue is also due before today, in UTC."`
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
	var parts []*gorm.DB
	for _, status := range statuses {
		ids := idsWhere(query, "status", status)
		if dueBy != "" {
			ids = s.idsUpTo(ids, "due_date", dueBy, in.Paging)
		}
		parts = append(parts, ids)
	}
	return s.merge("tasks", in.Paging, parts...), nil
}
