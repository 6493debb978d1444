-- The team's entries up to this count have the terms that ranking needs. The
-- service gives them to the others after it starts.
ALTER TABLE teams ADD COLUMN refreshed BIGINT NOT NULL DEFAULT 0;
