-- The owner tells one claim on a key from the next. The status and the upload's
-- hash outlast the sealed result, which gives way to the team's newer ones.
ALTER TABLE replays ADD COLUMN team_id TEXT NOT NULL DEFAULT '';
ALTER TABLE replays ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE replays ADD COLUMN status INTEGER NOT NULL DEFAULT 0;
ALTER TABLE replays ADD COLUMN upload TEXT NOT NULL DEFAULT '';
CREATE INDEX replays_by_team ON replays (team_id, expires_at) WHERE key_id <> '';
