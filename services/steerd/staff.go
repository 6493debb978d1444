package steerd

import "fmt"

var employees = declare(resource[employee, employeeFilter]{kind: kind{name: "employee", plural: "employees"}})

type employee struct {
	Record
	Name        string   `json:"name" search:"name" maxLength:"200" pattern:"\\S" patternDescription:"more than spaces" doc:"Full name."`
	Email       *string  `json:"email" search:"short" format:"email" maxLength:"254" doc:"Email address, without a display name."`
	Title       *string  `json:"title" search:"short" maxLength:"200" doc:"Job title."`
	Skills      []string `json:"skills" search:"short" gorm:"serializer:json" maxItems:"50" minLength:"1" maxLength:"100" doc:"The whole list of skills, up to 50."`
	WeeklyHours *float64 `json:"weeklyHours" minimum:"0" maximum:"168" doc:"Working hours a week."`
	Active      bool     `json:"active" default:"true" doc:"False for someone who has left. New employees default to true."`
}

type employeeFilter struct {
	Paging
	Active optionalBool `query:"active" doc:"True for current staff, false for former. Omit for both."`
}

var cvs = declare(resource[cv, cvFilter]{
	kind: kind{name: "cv", plural: "cvs"},
	prepare: func(_ *session, _, c *cv) error {
		for i, job := range c.Experience {
			if err := checkPeriod(fmt.Sprintf("experience[%d].endDate", i), job.StartDate, job.EndDate); err != nil {
				return err
			}
		}
		return nil
	},
})

type cv struct {
	Record
	EmployeeID   string       `json:"employeeId" ref:"employee" doc:"Id of the employee it describes."`
	EmployeeName string       `json:"employeeName,omitempty" readOnly:"true" gorm:"-"`
	Title        string       `json:"title" search:"name" maxLength:"200" pattern:"\\S" patternDescription:"more than spaces" doc:"Headline, such as Senior data engineer."`
	Language     *string      `json:"language" maxLength:"35" doc:"Language it is written in, such as en."`
	Summary      *string      `json:"summary" search:"text" maxLength:"10000" doc:"Profile text, up to 10,000 characters."`
	Skills       []string     `json:"skills" search:"short" gorm:"serializer:json" maxItems:"50" minLength:"1" maxLength:"100" doc:"The whole list of skills, up to 50."`
	Experience   []experience `json:"experience" search:"text" gorm:"serializer:json" maxItems:"30" doc:"The whole list of positions, up to 30."`
}

// experience is nullable throughout, so that what is read can be sent back.
type experience struct {
	Role        string  `json:"role" search:"short" maxLength:"200" pattern:"\\S" patternDescription:"more than spaces" doc:"Position held."`
	Company     *string `json:"company" search:"short" required:"false" maxLength:"200" doc:"Employer or client."`
	StartDate   *string `json:"startDate" required:"false" format:"date" doc:"YYYY-MM-DD."`
	EndDate     *string `json:"endDate" required:"false" format:"date" doc:"YYYY-MM-DD. Omit if ongoing."`
	Description *string `json:"description" search:"text" required:"false" maxLength:"1500" doc:"Up to 1,500 characters."`
}

type cvFilter struct {
	Paging
	EmployeeID string `query:"employeeId" ref:"employee" doc:"Only this employee's."`
}

var assignments = declare(resource[assignment, assignmentFilter]{
	kind:    kind{name: "assignment", plural: "assignments"},
	prepare: func(_ *session, _, a *assignment) error { return checkPeriod("endDate", a.StartDate, a.EndDate) },
})

type assignment struct {
	Record
	EmployeeID        string  `json:"employeeId" ref:"employee" doc:"Id of the employee."`
	EmployeeName      string  `json:"employeeName,omitempty" readOnly:"true" gorm:"-"`
	ProjectID         string  `json:"projectId" ref:"project" doc:"Id of the project."`
	ProjectName       string  `json:"projectName,omitempty" readOnly:"true" gorm:"-"`
	Role              *string `json:"role" search:"short" maxLength:"200" doc:"Their role on the project."`
	AllocationPercent *int    `json:"allocationPercent" minimum:"0" maximum:"100" doc:"Share of their working time, a whole number from 0 to 100."`
	StartDate         *string `json:"startDate" format:"date" comparedWith:"endDate" doc:"First day, YYYY-MM-DD."`
	EndDate           *string `json:"endDate" format:"date" comparedWith:"startDate" doc:"Last day, YYYY-MM-DD."`
}

type assignmentFilter struct {
	Paging
	EmployeeID string `query:"employeeId" ref:"employee" doc:"Only this employee's."`
	ProjectID  string `query:"projectId" ref:"project" doc:"Only this project's."`
}
