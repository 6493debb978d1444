-- The team's entries up to this count have the terms that ranking needs. The
-- service gives them to the others after it starts.
ALTER TABLE teams ADD COLUMN refreshed BIGINT NOT NULL DEFAULT 0;
{{if not .Postgres}}
-- A search looks up each of its terms in each segment of the index, so segments are merged early.
INSERT INTO search_terms (search_terms, rank) VALUES ('automerge', 2), ('crisismerge', 4);
{{end}}
