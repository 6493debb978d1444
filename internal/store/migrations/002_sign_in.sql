-- Browser sessions, one-time links, and the assertions that have been spent.
CREATE TABLE sign_ins (
    hash        {{.Bytes}} PRIMARY KEY,
    kind        TEXT NOT NULL,
    environment TEXT NOT NULL,
    site        TEXT NOT NULL,
    email       TEXT NOT NULL,
    members     TEXT NOT NULL,
    next        TEXT NOT NULL,
    expires_at  {{.Time}} NOT NULL
);
CREATE INDEX sign_ins_by_email ON sign_ins (email);
CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at);
CREATE INDEX members_by_sign_in ON members (email);

CREATE TABLE oauth_clients (
    id            TEXT PRIMARY KEY,
    environment   TEXT NOT NULL,
    site          TEXT NOT NULL,
    name          TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    created_at    {{.Time}} NOT NULL,
    approved_at   {{.Time}}
);
CREATE INDEX oauth_clients_by_age ON oauth_clients (site, approved_at, created_at);

-- What OAuth adds to a credential. The code's hash outlives the code, so that a
-- second use is noticed however late it comes.
CREATE TABLE oauth_connections (
    credential_id TEXT PRIMARY KEY REFERENCES credentials ON DELETE CASCADE,
    client_id     TEXT NOT NULL,
    redirect_uri  TEXT NOT NULL,
    challenge     TEXT NOT NULL,
    code_hash     {{.Bytes}} NOT NULL UNIQUE,
    family_hash   {{.Bytes}} UNIQUE
);
CREATE INDEX oauth_connections_by_client ON oauth_connections (client_id);

CREATE TABLE refresh_tokens (
    hash          {{.Bytes}} PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    {{.Time}} NOT NULL,
    used          BOOLEAN NOT NULL
);
CREATE INDEX refresh_tokens_by_credential ON refresh_tokens (credential_id);

-- The console's filters for rare rows. They leave out ordinary writes, each of
-- which would otherwise dirty another page before it could be sent.
CREATE INDEX audit_changes ON audit (team_id, operation, id) WHERE operation LIKE '%.%';
CREATE INDEX audit_failures ON audit (team_id, outcome, id) WHERE outcome <> 'ok' AND outcome <> 'unknown';
