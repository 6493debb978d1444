-- A change to one credential is announced under that credential's id. It also
-- moves its team's row, which is all that version 0.1.0 reads. A team's changes
-- after narrow_after, up to and including narrow_until, were all of that kind.
ALTER TABLE changes ADD COLUMN narrow_after BIGINT NOT NULL DEFAULT 0;
ALTER TABLE changes ADD COLUMN narrow_until BIGINT NOT NULL DEFAULT 0;
