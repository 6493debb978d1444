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

-- Tasks that are due by a day are read month by month, and then day by day.
{{- $day := "status, due_date, id) WHERE due_date IS NOT NULL"}}
{{- $month := "status, substr(due_date, 1, 7), id, due_date) WHERE due_date IS NOT NULL"}}
CREATE INDEX tasks_by_due_day ON tasks (team_id, {{$day}};
CREATE INDEX tasks_by_due_month ON tasks (team_id, {{$month}};
CREATE INDEX tasks_by_project_due_day ON tasks (team_id, project_id, {{$day}};
CREATE INDEX tasks_by_project_due_month ON tasks (team_id, project_id, {{$month}};
CREATE INDEX tasks_by_employee_due_day ON tasks (team_id, employee_id, {{$day}};
CREATE INDEX tasks_by_employee_due_month ON tasks (team_id, employee_id, {{$month}};
