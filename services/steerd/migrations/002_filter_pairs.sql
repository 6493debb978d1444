-- One person's work on one project, which is few rows of either's many.
CREATE INDEX tasks_by_project_employee ON tasks (team_id, project_id, employee_id, id);
CREATE INDEX tasks_by_project_employee_status ON tasks (team_id, project_id, employee_id, status, id);
CREATE INDEX assignments_by_project_employee ON assignments (team_id, project_id, employee_id, id);
