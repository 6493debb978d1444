-- The account at an OpenID provider that last signed in with an email. An address
-- can pass to another person, and an account cannot.
CREATE TABLE provider_accounts (
    environment TEXT NOT NULL,
    email       TEXT NOT NULL,
    provider    TEXT NOT NULL,
    subject     TEXT NOT NULL,
    seen_at     {{.Time}} NOT NULL,
    PRIMARY KEY (environment, email, provider)
);
