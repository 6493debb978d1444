{{- /* Ids and dates are compared byte by byte, whatever the database's locale. */ -}}
{{- $key := "TEXT"}}{{if .Postgres}}{{$key = `TEXT COLLATE "C"`}}{{end}}
{{- $record := printf "team_id %[1]s NOT NULL, id %[1]s NOT NULL, created_at %[2]s NOT NULL, updated_at %[2]s NOT NULL" $key .Time}}
{{- $file := "title TEXT NOT NULL, filename TEXT NOT NULL, content_type TEXT NOT NULL, size BIGINT NOT NULL, sha256 TEXT NOT NULL, download_path TEXT NOT NULL"}}

-- Every key starts with the team, so that not even a bug can make a record refer
-- to another team's. Every filter, alone and with a status, has an index that ends
-- in id, the order of lists.

CREATE TABLE teams (
    number {{.Serial}},
    team_id {{$key}} NOT NULL UNIQUE,
    indexed BIGINT NOT NULL DEFAULT 0, -- records ever added to the search index
    seeded BOOLEAN NOT NULL DEFAULT FALSE
);

CREATE TABLE organizations (
    {{$record}},
    name TEXT NOT NULL,
    website TEXT,
    industry TEXT,
    address TEXT,
    notes TEXT,
    PRIMARY KEY (team_id, id)
);

CREATE TABLE contacts (
    {{$record}},
    name TEXT NOT NULL,
    email TEXT,
    phone TEXT,
    title TEXT,
    organization_id {{$key}},
    notes TEXT,
    PRIMARY KEY (team_id, id),
    FOREIGN KEY (team_id, organization_id) REFERENCES organizations
);
CREATE INDEX contacts_by_organization ON contacts (team_id, organization_id, id);

CREATE TABLE employees (
    {{$record}},
    name TEXT NOT NULL,
    email TEXT,
    title TEXT,
    skills TEXT NOT NULL,
    weekly_hours DOUBLE PRECISION,
    active BOOLEAN NOT NULL,
    PRIMARY KEY (team_id, id)
);
CREATE INDEX employees_by_active ON employees (team_id, active, id);

CREATE TABLE cvs (
    {{$record}},
    employee_id {{$key}} NOT NULL,
    title TEXT NOT NULL,
    language TEXT,
    summary TEXT,
    skills TEXT NOT NULL,
    experience TEXT NOT NULL,
    PRIMARY KEY (team_id, id),
    FOREIGN KEY (team_id, employee_id) REFERENCES employees
);
CREATE INDEX cvs_by_employee ON cvs (team_id, employee_id, id);

CREATE TABLE projects (
    {{$record}},
    name TEXT NOT NULL,
    organization_id {{$key}},
    contact_id {{$key}},
    status TEXT NOT NULL,
    start_date {{$key}},
    end_date {{$key}},
    notes TEXT,
    archived BOOLEAN NOT NULL,
    archived_at {{.Time}},
    PRIMARY KEY (team_id, id),
    FOREIGN KEY (team_id, organization_id) REFERENCES organizations,
    FOREIGN KEY (team_id, contact_id) REFERENCES contacts
);
CREATE INDEX projects_by_archived ON projects (team_id, archived, id);
CREATE INDEX projects_by_archived_status ON projects (team_id, archived, status, id);
CREATE INDEX projects_by_organization_archived ON projects (team_id, organization_id, archived, id);
CREATE INDEX projects_by_organization_archived_status ON projects (team_id, organization_id, archived, status, id);
CREATE INDEX projects_by_contact_archived ON projects (team_id, contact_id, archived, id);
CREATE INDEX projects_by_contact_archived_status ON projects (team_id, contact_id, archived, status, id);

CREATE TABLE tasks (
    {{$record}},
    title TEXT NOT NULL,
    project_id {{$key}},
    employee_id {{$key}},
    status TEXT NOT NULL,
    due_date {{$key}},
    notes TEXT,
    PRIMARY KEY (team_id, id),
    FOREIGN KEY (team_id, project_id) REFERENCES projects,
    FOREIGN KEY (team_id, employee_id) REFERENCES employees
);
CREATE INDEX tasks_by_status ON tasks (team_id, status, id);
CREATE INDEX tasks_by_project ON tasks (team_id, project_id, id);
CREATE INDEX tasks_by_project_status ON tasks (team_id, project_id, status, id);
CREATE INDEX tasks_by_employee ON tasks (team_id, employee_id, id);
CREATE INDEX tasks_by_employee_status ON tasks (team_id, employee_id, status, id);

CREATE TABLE activities (
    {{$record}},
    type TEXT NOT NULL,
    body TEXT NOT NULL,
    occurred_at {{.Time}} NOT NULL,
    organization_id {{$key}},
    contact_id {{$key}},
    project_id {{$key}},
    PRIMARY KEY (team_id, id),
    FOREIGN KEY (team_id, organization_id) REFERENCES organizations,
    FOREIGN KEY (team_id, contact_id) REFERENCES contacts,
    FOREIGN KEY (team_id, project_id) REFERENCES projects
);
CREATE INDEX activities_by_type ON activities (team_id, type, id);
CREATE INDEX activities_by_organization ON activities (team_id, organization_id, id);
CREATE INDEX activities_by_organization_type ON activities (team_id, organization_id, type, id);
CREATE INDEX activities_by_contact ON activities (team_id, contact_id, id);
CREATE INDEX activities_by_contact_type ON activities (team_id, contact_id, type, id);
CREATE INDEX activities_by_project ON activities (team_id, project_id, id);
CREATE INDEX activities_by_project_type ON activities (team_id, project_id, type, id);

CREATE TABLE assignments (
    {{$record}},
    employee_id {{$key}} NOT NULL,
    project_id {{$key}} NOT NULL,
    role TEXT,
    allocation_percent INTEGER,
    start_date {{$key}},
    end_date {{$key}},
    PRIMARY KEY (team_id, id),
    FOREIGN KEY (team_id, employee_id) REFERENCES employees,
    FOREIGN KEY (team_id, project_id) REFERENCES projects
);
CREATE INDEX assignments_by_employee ON assignments (team_id, employee_id, id);
CREATE INDEX assignments_by_project ON assignments (team_id, project_id, id);

CREATE TABLE documents (
    {{$record}},
    {{$file}},
    PRIMARY KEY (team_id, id)
);

CREATE TABLE attachments (
    {{$record}},
    {{$file}},
    parent_type TEXT NOT NULL,
    parent_id {{$key}} NOT NULL,
    PRIMARY KEY (team_id, id)
);
CREATE INDEX attachments_by_parent ON attachments (team_id, parent_id, id);

CREATE TABLE time_entries (
    {{$record}},
    project_id {{$key}} NOT NULL,
    date {{$key}} NOT NULL,
    minutes INTEGER NOT NULL,
    task_id {{$key}},
    description TEXT,
    billable BOOLEAN NOT NULL,
    user_id {{$key}} NOT NULL,
    user_email TEXT NOT NULL,
    PRIMARY KEY (team_id, id),
    FOREIGN KEY (team_id, project_id) REFERENCES projects,
    FOREIGN KEY (team_id, task_id) REFERENCES tasks
);
CREATE INDEX time_entries_by_task ON time_entries (team_id, task_id, id);
CREATE INDEX time_entries_by_project ON time_entries (team_id, project_id, id);
CREATE INDEX time_entries_by_user ON time_entries (team_id, user_id, id);
CREATE INDEX time_entries_by_user_project ON time_entries (team_id, user_id, project_id, id);
CREATE INDEX time_entries_by_date ON time_entries (team_id, date, id);
CREATE INDEX time_entries_by_project_date ON time_entries (team_id, project_id, date, id);
CREATE INDEX time_entries_by_user_date ON time_entries (team_id, user_id, date, id);
CREATE INDEX time_entries_by_user_project_date ON time_entries (team_id, user_id, project_id, date, id);

CREATE TABLE time_totals (
    team_id {{$key}} NOT NULL,
    whose {{$key}} NOT NULL, -- a user's id, or empty for everyone
    group_by {{$key}} NOT NULL,
    date {{$key}} NOT NULL,
    group_key {{$key}} NOT NULL,
    minutes INTEGER NOT NULL,
    billable_minutes INTEGER NOT NULL,
    entries INTEGER NOT NULL,
    PRIMARY KEY (team_id, whose, group_by, date, group_key)
){{if not .Postgres}} WITHOUT ROWID{{end}};

CREATE TABLE contents (
    team_id {{$key}} NOT NULL,
    id {{$key}} NOT NULL, -- of a document or an attachment
    bytes {{.Bytes}} NOT NULL,
    PRIMARY KEY (team_id, id)
);

CREATE TABLE search_entries (
    seq {{if .Postgres}}BIGINT{{else}}INTEGER{{end}} PRIMARY KEY,
    team_id {{$key}} NOT NULL,
    type TEXT NOT NULL,
    record_id {{$key}} NOT NULL,
    {{if .Postgres}}terms TSVECTOR NOT NULL,{{end}}
    UNIQUE (team_id, record_id)
);
{{if .Postgres}}
-- With fastupdate, every search would read the list of all teams' recent changes.
CREATE INDEX search_terms ON search_entries USING GIN (terms) WITH (fastupdate = off);
{{else}}
CREATE VIRTUAL TABLE search_terms USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
CREATE TRIGGER search_entries_deleted AFTER DELETE ON search_entries BEGIN
    DELETE FROM search_terms WHERE rowid = old.seq;
END;
{{end}}
