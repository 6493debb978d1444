ALTER TABLE teams ADD COLUMN suspended_at {{.Time}};
ALTER TABLE teams ADD COLUMN limits TEXT;

ALTER TABLE rules ADD COLUMN writes BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE rules ADD COLUMN condition TEXT NOT NULL DEFAULT '';

-- Both tables below are sealed: key_id names the entry of secrets that opens
-- the column sealed, which is bound to the row's id.

-- The id is a credential's, or "TEAM_ID/PRODUCT" for a whole team.
CREATE TABLE backend_secrets (
    id         TEXT PRIMARY KEY,
    team_id    TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    product    TEXT NOT NULL,
    key_id     TEXT NOT NULL,
    sealed     {{.Bytes}} NOT NULL,
    updated_at {{.Time}} NOT NULL,
    expires_at {{.Time}}
);
CREATE INDEX backend_secrets_by_team ON backend_secrets (team_id);

-- A write that came with an idempotency key. With no result, it is running
-- until alive_until, and of unknown outcome after.
CREATE TABLE replays (
    id          TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    alive_until {{.Time}} NOT NULL,
    key_id      TEXT NOT NULL,
    sealed      {{.Bytes}},
    expires_at  {{.Time}} NOT NULL
);
CREATE INDEX replays_by_expiry ON replays (expires_at);
