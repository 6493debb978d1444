package stuckbot

import (
	"errors"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const maxProjects = 500

// projectStore lists, creates and chooses among a team's projects.
type projectStore component

type project struct {
	ID         string    `json:"id"`
	TeamID     string    `json:"-"`
	Name       string    `json:"name"`
	FoldedName string    `json:"-"`
	Default    bool      `json:"default" gorm:"-"`
	CreatedAt  time.Time `json:"created_at"`
}

func newProject(teamID, name string, now time.Time) *project {
	name = strings.Join(strings.Fields(name), " ")
	return &project{ID: newID(), TeamID: teamID, Name: name, FoldedName: strings.ToLower(name), CreatedAt: now}
}

// find returns the caller's projects, or those of them that are named.
func (s projectStore) find(named ...string) ([]project, error) {
	return all[project](s.inProjects(s.teamRows(), "id", named...).Order("created_at, id"))
}

// choose returns the project for a new ticket.
func (s projectStore) choose(named string) (string, error) {
	if named == "" && s.inProject(s.team.DefaultProjectID) {
		return s.team.DefaultProjectID, nil
	}
	projects, err := s.find(strings.Fields(named)...)
	switch {
	case err != nil:
		return "", err
	case len(projects) == 0:
		return "", notFound("project")
	case len(projects) > 1:
		return "", chassis.Invalidf("project_id", "is needed, because you are in several projects: %s",
			strings.Join(s.caller.Projects, ", "))
	}
	return projects[0].ID, nil
}

func lowered(ids []string) []string {
	lower := make([]string, len(ids))
	for i, id := range ids {
		lower[i] = strings.ToLower(id)
	}
	return lower
}

type projectList struct {
	Projects []project `json:"projects"`
}

func (s projectStore) list(*struct{}) (*chassis.Reply[projectList], error) {
	projects, err := s.find()
	for i := range projects {
		projects[i].Default = projects[i].ID == s.team.DefaultProjectID
	}
	return reply(projectList{projects}, err)
}

type projectInput struct {
	Name string `json:"name" maxLength:"100" pattern:"\\S" patternDescription:"more than spaces" doc:"Unique in the team"`
}

type projectReply struct {
	Project *project `json:"project"`
}

func (s projectStore) create(in *struct{ Body projectInput }) (*chassis.Reply[projectReply], error) {
	if len(s.caller.Projects) > 0 {
		return nil, chassis.Forbidden.Errorf("A key that is limited to projects cannot create one.")
	}
	switch projects, err := s.find(); {
	case err != nil:
		return nil, err
	case len(projects) >= maxProjects:
		return nil, conflict("project_limit", "A team may have at most %d projects.", maxProjects)
	}
	made := newProject(s.team.ID, in.Body.Name, s.now)
	err := s.db.Create(made).Error
	if errors.Is(err, gorm.ErrDuplicatedKey) {
		return nil, conflict("name_taken", "The team already has a project of this name.")
	}
	return reply(projectReply{made}, err)
}
