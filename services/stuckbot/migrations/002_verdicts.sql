ALTER TABLE proofs ADD COLUMN failure_reason TEXT;
