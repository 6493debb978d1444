-- Each version of a plugin that has been served, as far as rules can see it.
CREATE TABLE catalogs (
    id          {{.Serial}},
    environment TEXT NOT NULL,
    product     TEXT NOT NULL,
    listing     TEXT NOT NULL
);
CREATE INDEX catalogs_by_product ON catalogs (environment, product, id);

-- The catalogs under which a rule was saved and last reviewed. Zero is none.
ALTER TABLE rules ADD COLUMN saved_under BIGINT NOT NULL DEFAULT 0;
ALTER TABLE rules ADD COLUMN reviewed_under BIGINT NOT NULL DEFAULT 0;

-- A team can remove only the rules that it made. One whose origin the audit
-- trail no longer shows counts as an operator's.
ALTER TABLE rules ADD COLUMN author TEXT NOT NULL DEFAULT 'operator';
UPDATE rules SET author = 'team' WHERE id IN (
    SELECT substr(target, 1, 36) FROM audit
    WHERE team_id IN (SELECT team_id FROM rules) AND operation = 'rule.create' AND operation LIKE '%.%' AND door = 'console'
);
