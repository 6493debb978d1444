ALTER TABLE proofs ADD COLUMN failure_reason TEXT;

-- Evidence counts only for the attempt that gave it.
ALTER TABLE proofs ADD COLUMN superseded BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE proofs SET superseded = TRUE
WHERE ticket_id IN (SELECT id FROM tickets WHERE closed_at IS NULL)
  AND stage = (SELECT stage FROM tickets WHERE id = proofs.ticket_id)
  AND EXISTS (
    SELECT 1 FROM events e WHERE e.ticket_id = proofs.ticket_id AND e.id > proofs.seq
      AND e.type IN ('ticket.released', 'ticket.lease_expired', 'ticket.rejected', 'ticket.reopened'));

-- A criterion's spec starts with its key, which is a plain word.
UPDATE criteria SET evidence_count = (
    SELECT COUNT(*) FROM proofs p WHERE p.ticket_id = criteria.ticket_id AND NOT p.superseded
      AND SUBSTR(criteria.spec, 1, LENGTH(p.criterion_key) + 9) = '{"key":"' || p.criterion_key || '"')
WHERE ticket_id IN (SELECT ticket_id FROM proofs WHERE superseded);
UPDATE criteria SET status = 'pending' WHERE evidence_count = 0 AND status <> 'pending';
UPDATE tickets SET criteria_passed = (SELECT COUNT(*) FROM criteria WHERE ticket_id = tickets.id AND status = 'passed')
WHERE id IN (SELECT ticket_id FROM proofs WHERE superseded);

-- Whether a criterion of a submitted stage still lacks passing evidence.
ALTER TABLE tickets ADD COLUMN unproven BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE tickets SET unproven = TRUE WHERE step <> '' AND EXISTS (
    SELECT 1 FROM criteria c WHERE c.ticket_id = tickets.id AND c.stage = tickets.stage
      AND c.status <> 'passed' AND c.spec NOT LIKE '%"method":"manual"%');

-- The version of the package whose criteria its creator set. Here that is the
-- last one before any revision by a solver.
ALTER TABLE tickets ADD COLUMN original_version INTEGER NOT NULL DEFAULT 1;
UPDATE tickets SET original_version = package_version WHERE package_version > 1 AND NOT solver_revised;
UPDATE tickets SET original_version = 1 + (
    SELECT COUNT(*) FROM events e WHERE e.ticket_id = tickets.id AND e.type = 'ticket.package_updated' AND e.id < (
        SELECT MIN(id) FROM events WHERE ticket_id = tickets.id AND type = e.type AND actor <> tickets.creator))
WHERE solver_revised;

-- Whether the first creator of a chain set those criteria, in place of all that the ticket inherits.
ALTER TABLE tickets ADD COLUMN criteria_reset BOOLEAN NOT NULL DEFAULT FALSE;

-- The ticket that an agent held when it was asked to hand off.
ALTER TABLE signals ADD COLUMN held_ticket_id TEXT;

-- How much has been mailed.
ALTER TABLE teams ADD COLUMN mails_in_hour BIGINT NOT NULL DEFAULT 0;

-- How much has been stored, counted from this migration on.
ALTER TABLE teams ADD COLUMN history_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tickets ADD COLUMN history_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE answers ADD COLUMN running_bytes BIGINT NOT NULL DEFAULT 0;
CREATE INDEX answers_by_running_bytes ON answers (team_id, running_bytes);
