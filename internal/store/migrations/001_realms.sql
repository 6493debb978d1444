CREATE TABLE teams (
    id           TEXT PRIMARY KEY,
    environment  TEXT NOT NULL,
    slug         TEXT NOT NULL,
    external_id  TEXT,
    attributes   TEXT NOT NULL,
    created_at   {{.Time}} NOT NULL,
    UNIQUE (environment, slug),
    UNIQUE (environment, external_id)
);

CREATE TABLE members (
    id          TEXT PRIMARY KEY,
    team_id     TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    email       TEXT NOT NULL,
    external_id TEXT,
    role        TEXT NOT NULL,
    created_at  {{.Time}} NOT NULL,
    UNIQUE (team_id, email),
    UNIQUE (team_id, external_id)
);

-- creator_id outlives its member, so that a credential never becomes a service key.
CREATE TABLE credentials (
    id           TEXT PRIMARY KEY,
    team_id      TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    product      TEXT NOT NULL,
    kind         TEXT NOT NULL,
    name         TEXT NOT NULL,
    hint         TEXT NOT NULL,
    creator_id   TEXT,
    parent_id    TEXT,
    scopes       TEXT NOT NULL,
    projects     TEXT NOT NULL,
    created_at   {{.Time}} NOT NULL,
    expires_at   {{.Time}},
    revoked_at   {{.Time}},
    last_used_at {{.Time}}
);
CREATE INDEX credentials_by_team ON credentials (team_id, id);
CREATE INDEX credentials_by_creator ON credentials (creator_id, id);
CREATE INDEX credentials_by_parent ON credentials (parent_id);

CREATE TABLE secrets (
    hash          {{.Bytes}} PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    {{.Time}}
);
CREATE INDEX secrets_by_credential ON secrets (credential_id);

-- A rule with no team binds every team of its environment.
CREATE TABLE rules (
    id          TEXT PRIMARY KEY,
    environment TEXT NOT NULL,
    team_id     TEXT REFERENCES teams ON DELETE CASCADE,
    product     TEXT NOT NULL,
    pattern     TEXT NOT NULL,
    scope       TEXT NOT NULL,
    role        TEXT NOT NULL,
    created_at  {{.Time}} NOT NULL
);
CREATE INDEX rules_by_team ON rules (team_id, product);

-- One row. Every change to a realm first raises position, which queues changes
-- behind the row's lock, so they commit in the order of their positions.
CREATE TABLE feed (
    id           INTEGER PRIMARY KEY,
    position     BIGINT NOT NULL,
    checksum_key TEXT NOT NULL
);
INSERT INTO feed VALUES (1, 0, {{if .Postgres}}gen_random_uuid()::text{{else}}hex(randomblob(16)){{end}});

-- The last change to each team, or to a whole environment, by its id or name.
CREATE TABLE changes (
    subject  TEXT PRIMARY KEY,
    position BIGINT NOT NULL
);
CREATE INDEX changes_by_position ON changes (position);

-- Ids are version 7 UUIDs, so their order is that of time.
CREATE TABLE audit (
    id            TEXT PRIMARY KEY,
    at            {{.Time}} NOT NULL,
    environment   TEXT NOT NULL,
    team_id       TEXT NOT NULL,
    team          TEXT NOT NULL,
    product       TEXT NOT NULL,
    actor         TEXT NOT NULL,
    credential_id TEXT NOT NULL,
    address       TEXT NOT NULL,
    request_id    TEXT NOT NULL,
    door          TEXT NOT NULL,
    operation     TEXT NOT NULL,
    target        TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    count         BIGINT NOT NULL
);
CREATE INDEX audit_by_team ON audit (team_id, id);

CREATE TABLE usage (
    team_id       TEXT NOT NULL,
    hour          {{.Time}} NOT NULL,
    credential_id TEXT NOT NULL,
    tool          TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    environment   TEXT NOT NULL,
    team          TEXT NOT NULL,
    product       TEXT NOT NULL,
    calls         BIGINT NOT NULL,
    microseconds  BIGINT NOT NULL,
    PRIMARY KEY (team_id, hour, credential_id, tool, outcome)
);
CREATE INDEX usage_by_hour ON usage (hour);
