-- The last batch of usage that each process has added, so that one whose commit
-- was not confirmed can be sent again without counting twice.
CREATE TABLE usage_batches (
    writer TEXT PRIMARY KEY,
    batch  BIGINT NOT NULL,
    at     {{.Time}} NOT NULL
);
