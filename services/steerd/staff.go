package steerd

import (
	"cmp"
	"fmt"
)

var employees = declare(resource[employee, employeeFilter]{kind: kind{name: "employee", plural: "employees"}})

type employee struct {
	Record
	Name        string   `json:"name" search:"name" maxLength:"200" filled:"true"`
	Email       *string  `json:"email" search:"short" format:"email" maxLength:"254"`
	Title       *string  `json:"title" search:"short" maxLength:"200" doc:"Job title."`
	Skills      []string `json:"skills" search:"short" gorm:"serializer:json" maxItems:"50" minLength:"1" maxLength:"100" doc:"Up to 50."`
	WeeklyHours *float64 `json:"weeklyHours" minimum:"0" maximum:"168"`
	Active      bool     `json:"active" default:"true"`
}

type employeeFilter struct {
	Paging
	Active optionalBool `query:"active" doc:"False for former staff. Omit for all."`
}

var cvs = declare(resource[cv, cvFilter]{
	kind: kind{name: "cv", plural: "cvs"},
	prepare: func(_ *session, _, c *cv) error {
		for i, job := range c.Experience {
			at := fmt.Sprintf("experience[%d].", i)
			err := cmp.Or(checkFilled(at+"role", job.Role), checkPeriod(at+"endDate", job.StartDate, job.EndDate))
			if err != nil {
				return err
			}
		}
		return nil
	},
})

//nolint:lll // a struct tag cannot be wrapped
type cv struct {
	Record
	EmployeeID   string       `json:"employeeId" ref:"employee"`
	EmployeeName string       `json:"employeeName,omitempty" readOnly:"true" gorm:"-"`
	Title        string       `json:"title" search:"name" maxLength:"200" filled:"true" doc:"Headline."`
	Language     *string      `json:"language" maxLength:"35" doc:"Such as en."`
	Summary      *string      `json:"summary" search:"text" maxLength:"10000"`
	Skills       []string     `json:"skills" search:"short" gorm:"serializer:json" maxItems:"50" minLength:"1" maxLength:"100" doc:"Up to 50."`
	Experience   []experience `json:"experience" search:"text" gorm:"serializer:json" maxItems:"30" doc:"Up to 30."`
}

// experience is nullable throughout, so that what is read can be sent back.
type experience struct {
	Role        string  `json:"role" search:"short" maxLength:"200"`
	Company     *string `json:"company" search:"short" required:"false" maxLength:"200"`
	StartDate   *string `json:"startDate" required:"false" format:"date"`
	EndDate     *string `json:"endDate" required:"false" format:"date" doc:"Omit if ongoing."`
	Description *string `json:"description" search:"text" required:"false" maxLength:"1500"`
}

type cvFilter struct {
	Paging
	EmployeeID string `query:"employeeId" ref:"employee"`
}

var assignments = declare(resource[assignment, assignmentFilter]{
	kind:    kind{name: "assignment", plural: "assignments"},
	prepare: func(_ *session, _, a *assignment) error { return checkPeriod("endDate", a.StartDate, a.EndDate) },
})

type assignment struct {
	Record
	EmployeeID        string  `json:"employeeId" ref:"employee"`
	EmployeeName      string  `json:"employeeName,omitempty" readOnly:"true" gorm:"-"`
	ProjectID         string  `json:"projectId" ref:"project"`
	ProjectName       string  `json:"projectName,omitempty" readOnly:"true" gorm:"-"`
	Role              *string `json:"role" search:"short" maxLength:"200"`
	AllocationPercent *int    `json:"allocationPercent" minimum:"0" maximum:"100" doc:"Of their working time, 0 to 100."`
	StartDate         *string `json:"startDate" format:"date" comparedWith:"endDate"`
	EndDate           *string `json:"endDate" format:"date" comparedWith:"startDate"`
}

type assignmentFilter struct {
	Paging
	EmployeeID string `query:"employeeId" ref:"employee"`
	ProjectID  string `query:"projectId" ref:"project"`
}
