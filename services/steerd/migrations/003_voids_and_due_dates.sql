{{- $key := "TEXT"}}{{if .Postgres}}{{$key = `TEXT COLLATE "C"`}}{{end}}
-- A voided entry moves here, so that time_entries holds exactly what time_totals
-- counts, and no list has to pass over voided entries.
CREATE TABLE voided_time_entries (
    team_id {{$key}} NOT NULL,
    id {{$key}} NOT NULL,
    created_at {{.Time}} NOT NULL,
    updated_at {{.Time}} NOT NULL,
    project_id {{$key}} NOT NULL,
    date {{$key}} NOT NULL,
    minutes INTEGER NOT NULL,
    task_id {{$key}},
    description TEXT,
    billable BOOLEAN NOT NULL,
    user_id {{$key}} NOT NULL,
    user_email TEXT NOT NULL,
    voided BOOLEAN NOT NULL DEFAULT TRUE,
    PRIMARY KEY (team_id, id),
    FOREIGN KEY (team_id, project_id) REFERENCES projects,
    FOREIGN KEY (team_id, task_id) REFERENCES tasks
);
CREATE INDEX voided_time_entries_by_task ON voided_time_entries (team_id, task_id, id);
CREATE INDEX voided_time_entries_by_project ON voided_time_entries (team_id, project_id, id);
CREATE INDEX voided_time_entries_by_user ON voided_time_entries (team_id, user_id, id);

CREATE INDEX tasks_by_status_due ON tasks (team_id, status, due_date, id) WHERE due_date IS NOT NULL;
CREATE INDEX tasks_by_project_status_due ON tasks (team_id, project_id, status, due_date, id)
    WHERE due_date IS NOT NULL;
CREATE INDEX tasks_by_employee_status_due ON tasks (team_id, employee_id, status, due_date, id)
    WHERE due_date IS NOT NULL;
CREATE INDEX tasks_by_project_employee_status_due ON tasks (team_id, project_id, employee_id, status, due_date, id)
    WHERE due_date IS NOT NULL;
