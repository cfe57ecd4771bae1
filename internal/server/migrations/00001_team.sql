-- +goose Up
CREATE TABLE projects (
    id       TEXT PRIMARY KEY, -- what the project's records carry
    name     TEXT NOT NULL UNIQUE,
    upstream TEXT NOT NULL,
    target   TEXT NOT NULL,
    format   TEXT NOT NULL     -- git's object format
);

CREATE TABLE tokens (
    id      TEXT PRIMARY KEY,
    digest  TEXT   NOT NULL UNIQUE, -- SHA-256 of the secret
    holder  TEXT   NOT NULL,
    scope   TEXT   NOT NULL,
    project TEXT   NOT NULL,        -- a name, or empty for an admin
    vendor  TEXT   NOT NULL,
    created BIGINT NOT NULL,        -- Unix milliseconds, as are all times here
    revoked BIGINT NOT NULL
);

-- Who is at work on what. A row whose time has passed is of a process that has died.
CREATE TABLE leases (
    name    TEXT PRIMARY KEY,
    holder  TEXT   NOT NULL,
    expires BIGINT NOT NULL
);
