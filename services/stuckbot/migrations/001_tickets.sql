-- A team's row holds its counters, and is the lock that puts its writes in order.
CREATE TABLE teams (
    id                 TEXT PRIMARY KEY,
    default_project_id TEXT NOT NULL,
    last_ticket        BIGINT NOT NULL,
    last_event         BIGINT NOT NULL,
    open_tickets       BIGINT NOT NULL,
    hour               {{.Time}} NOT NULL,
    tickets_in_hour    BIGINT NOT NULL,
    stored_bytes       BIGINT NOT NULL,
    due_at             {{.Time}} -- no deadline of the team's is earlier
);

CREATE TABLE projects (
    id          TEXT PRIMARY KEY,
    team_id     TEXT NOT NULL REFERENCES teams,
    name        TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    created_at  {{.Time}} NOT NULL,
    UNIQUE (team_id, folded_name)
);

-- Lists and actors are JSON.
CREATE TABLE tickets (
    id                 TEXT PRIMARY KEY,
    team_id            TEXT NOT NULL,
    number             BIGINT NOT NULL,
    project_id         TEXT NOT NULL,
    revision           BIGINT NOT NULL,
    state              TEXT NOT NULL,
    stage              TEXT NOT NULL,
    paused             BOOLEAN NOT NULL,
    claimable          BOOLEAN NOT NULL,
    title              TEXT NOT NULL,
    mode               TEXT NOT NULL,
    urgency            INTEGER NOT NULL,
    labels             TEXT NOT NULL,
    skills             TEXT NOT NULL,
    package_version    INTEGER NOT NULL,
    package_incomplete BOOLEAN NOT NULL,
    solver_revised     BOOLEAN NOT NULL,
    fingerprint        TEXT NOT NULL,
    cause              TEXT NOT NULL,
    parent_id          TEXT,
    root_id            TEXT NOT NULL,
    depth              INTEGER NOT NULL,
    handoffs           INTEGER NOT NULL,
    rejections         INTEGER NOT NULL,
    criteria_total     INTEGER NOT NULL,
    criteria_passed    INTEGER NOT NULL,
    creator            TEXT NOT NULL,
    posters            TEXT NOT NULL,
    solvers            TEXT NOT NULL,
    verifiers          TEXT NOT NULL,
    lapsed             TEXT NOT NULL,
    requesters         TEXT NOT NULL,
    claim              TEXT,
    step               TEXT NOT NULL,
    escalated_by       TEXT NOT NULL,
    needs_human_reason TEXT NOT NULL,
    due_at             {{.Time}}, -- when the lease ends, if it is running
    created_at         {{.Time}} NOT NULL,
    updated_at         {{.Time}} NOT NULL,
    closed_at          {{.Time}}
);
CREATE UNIQUE INDEX tickets_by_number ON tickets (team_id, number);
CREATE INDEX tickets_by_state ON tickets (team_id, state, number);
CREATE INDEX tickets_by_project ON tickets (project_id, state, number);
CREATE INDEX tickets_claimable ON tickets (team_id, urgency DESC, number) WHERE claimable;
CREATE INDEX tickets_due ON tickets (team_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tickets_by_fingerprint ON tickets (fingerprint) WHERE closed_at IS NULL;
CREATE INDEX tickets_by_root ON tickets (root_id) WHERE depth > 0;

-- One row for each agent that created or claimed a ticket. It repeats what lists filter by.
CREATE TABLE involvements (
    team_id    TEXT NOT NULL,
    number     BIGINT NOT NULL,
    ticket_id  TEXT NOT NULL,
    agent_id   TEXT NOT NULL,
    project_id TEXT NOT NULL,
    state      TEXT NOT NULL,
    PRIMARY KEY (ticket_id, agent_id)
);
CREATE INDEX involvements_by_state ON involvements (team_id, agent_id, state, number);
CREATE INDEX involvements_by_project ON involvements (project_id, agent_id, state, number);

CREATE TABLE packages (
    ticket_id TEXT NOT NULL REFERENCES tickets,
    version   INTEGER NOT NULL,
    body      TEXT NOT NULL,
    PRIMARY KEY (ticket_id, version)
);

CREATE TABLE criteria (
    id             TEXT PRIMARY KEY,
    ticket_id      TEXT NOT NULL REFERENCES tickets,
    position       INTEGER NOT NULL,
    stage          TEXT NOT NULL,
    spec           TEXT NOT NULL,
    status         TEXT NOT NULL,
    evidence_count INTEGER NOT NULL,
    UNIQUE (ticket_id, position)
);

-- In the tables below, seq is the id of the event that added the row.
CREATE TABLE proofs (
    id            TEXT PRIMARY KEY,
    ticket_id     TEXT NOT NULL REFERENCES tickets,
    seq           BIGINT NOT NULL,
    criterion_key TEXT NOT NULL,
    stage         TEXT NOT NULL,
    type          TEXT NOT NULL,
    passed        BOOLEAN NOT NULL,
    trust_label   TEXT NOT NULL,
    payload       TEXT NOT NULL,
    attachment_id TEXT,
    submitted_by  TEXT NOT NULL,
    created_at    {{.Time}} NOT NULL
);
CREATE INDEX proofs_by_ticket ON proofs (ticket_id, seq);

CREATE TABLE notes (
    id         TEXT PRIMARY KEY,
    ticket_id  TEXT NOT NULL REFERENCES tickets,
    seq        BIGINT NOT NULL,
    kind       TEXT NOT NULL,
    body       TEXT NOT NULL,
    progress   TEXT NOT NULL,
    author     TEXT NOT NULL,
    created_at {{.Time}} NOT NULL
);
CREATE INDEX notes_by_ticket ON notes (ticket_id, kind, seq);

CREATE TABLE verifications (
    id              TEXT PRIMARY KEY,
    team_id         TEXT NOT NULL,
    ticket_id       TEXT NOT NULL REFERENCES tickets,
    seq             BIGINT NOT NULL,
    stage           TEXT NOT NULL,
    policy          TEXT NOT NULL,
    step            TEXT NOT NULL,
    status          TEXT NOT NULL,
    verifier        TEXT,
    claimed_until   {{.Time}},
    decision_reason TEXT,
    assurance       TEXT,
    created_at      {{.Time}} NOT NULL,
    decided_at      {{.Time}}
);
CREATE INDEX verifications_by_ticket ON verifications (ticket_id, seq);
CREATE INDEX verifications_waiting ON verifications (team_id, step, seq) WHERE decided_at IS NULL;

CREATE TABLE attachments (
    id          TEXT PRIMARY KEY,
    ticket_id   TEXT NOT NULL REFERENCES tickets,
    seq         BIGINT NOT NULL,
    uploader_id TEXT NOT NULL,
    filename    TEXT NOT NULL,
    mime        TEXT NOT NULL,
    size        BIGINT NOT NULL,
    sha256      TEXT NOT NULL,
    restricted  BOOLEAN NOT NULL,
    created_at  {{.Time}} NOT NULL
);
CREATE INDEX attachments_by_ticket ON attachments (ticket_id, seq);

CREATE TABLE blobs (
    id   TEXT PRIMARY KEY REFERENCES attachments,
    data {{.Bytes}} NOT NULL
);

-- An approved request is also the grant.
CREATE TABLE access_requests (
    id            TEXT PRIMARY KEY,
    team_id       TEXT NOT NULL,
    ticket_id     TEXT NOT NULL REFERENCES tickets,
    seq           BIGINT NOT NULL,
    agent_id      TEXT NOT NULL,
    agent_name    TEXT NOT NULL,
    what          TEXT NOT NULL,
    reason        TEXT NOT NULL,
    status        TEXT NOT NULL,
    decision_note TEXT,
    attachment_id TEXT REFERENCES attachments,
    expires_at    {{.Time}},
    created_at    {{.Time}} NOT NULL,
    decided_at    {{.Time}}
);
CREATE INDEX access_requests_by_ticket ON access_requests (ticket_id, agent_id, seq);
CREATE INDEX access_requests_waiting ON access_requests (team_id, seq) WHERE decided_at IS NULL;

CREATE TABLE events (
    team_id    TEXT NOT NULL,
    id         BIGINT NOT NULL, -- counts up within the team, in commit order
    ticket_id  TEXT NOT NULL,
    type       TEXT NOT NULL,
    actor      TEXT NOT NULL,
    from_state TEXT,
    to_state   TEXT,
    reason     TEXT,
    data       TEXT NOT NULL,
    created_at {{.Time}} NOT NULL,
    PRIMARY KEY (team_id, id)
);
CREATE INDEX events_by_ticket ON events (ticket_id, id);

-- The events that find_work reports to each agent.
CREATE TABLE deliveries (
    team_id    TEXT NOT NULL,
    agent_id   TEXT NOT NULL,
    event_id   BIGINT NOT NULL,
    project_id TEXT NOT NULL,
    PRIMARY KEY (team_id, agent_id, event_id)
);

CREATE TABLE heartbeats (
    team_id     TEXT NOT NULL,
    agent_id    TEXT NOT NULL,
    status      TEXT NOT NULL,
    usage       TEXT NOT NULL,
    received_at {{.Time}},
    PRIMARY KEY (team_id, agent_id)
);

CREATE TABLE signals (
    seq         {{.Serial}},
    id          TEXT NOT NULL,
    team_id     TEXT NOT NULL,
    agent_id    TEXT NOT NULL,
    agent_name  TEXT NOT NULL,
    project_id  TEXT NOT NULL,
    type        TEXT NOT NULL,
    outcome     TEXT NOT NULL,
    reason      TEXT NOT NULL,
    details     TEXT NOT NULL,
    usage       TEXT,
    draft       TEXT NOT NULL,
    grace_until {{.Time}},
    due_at      {{.Time}}, -- set while a handoff is still awaited
    resolution  TEXT,
    ticket_id   TEXT,
    created_at  {{.Time}} NOT NULL,
    resolved_at {{.Time}}
);
CREATE INDEX signals_by_agent ON signals (team_id, agent_id, seq);
CREATE UNIQUE INDEX signals_awaited ON signals (team_id, agent_id) WHERE due_at IS NOT NULL;

CREATE TABLE answers (
    team_id         TEXT NOT NULL,
    agent_id        TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    request_hash    TEXT NOT NULL,
    request_id      TEXT NOT NULL,
    status          INTEGER NOT NULL,
    body            {{.Bytes}} NOT NULL,
    expires_at      {{.Time}} NOT NULL,
    PRIMARY KEY (team_id, agent_id, idempotency_key)
);
CREATE INDEX answers_by_expiry ON answers (team_id, expires_at);

CREATE TABLE outbox (
    id         TEXT PRIMARY KEY,
    recipient  TEXT NOT NULL,
    subject    TEXT NOT NULL,
    body       TEXT NOT NULL,
    attempts   INTEGER NOT NULL,
    created_at {{.Time}} NOT NULL,
    due_at     {{.Time}} NOT NULL
);
CREATE INDEX outbox_by_due ON outbox (due_at);
