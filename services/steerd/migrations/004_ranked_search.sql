-- The team's entries up to this count have the terms that ranking needs. The
-- service gives them to the others after it starts.
ALTER TABLE teams ADD COLUMN refreshed BIGINT NOT NULL DEFAULT 0;
{{if .Postgres}}
-- Samples of the entries, which tell a search where a word's matches are. The steps
-- are primes, so that records which are made in a pattern are all sampled alike.
CREATE INDEX search_terms_1_in_61 ON search_entries USING GIN (strip(terms)) WITH (fastupdate = off)
    WHERE seq % 61 = 0;
CREATE INDEX search_terms_1_in_4093 ON search_entries USING GIN (strip(terms)) WITH (fastupdate = off)
    WHERE seq % 4093 = 0;
{{else}}
-- A search looks up each of its terms in each segment of the index, so segments are merged early.
INSERT INTO search_terms (search_terms, rank) VALUES ('automerge', 2), ('crisismerge', 4);
{{end}}
