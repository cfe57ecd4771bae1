-- +goose Up
CREATE TABLE records (
    seq      BIGINT PRIMARY KEY,
    id       TEXT   NOT NULL UNIQUE,
    project  TEXT   NOT NULL,
    kind     TEXT   NOT NULL,
    at       BIGINT NOT NULL, -- Unix milliseconds
    body     TEXT   NOT NULL, -- JSON
    checksum BIGINT NOT NULL  -- CRC-32 of the body
);

-- What a record can be found by. A key is the hash of a project and a name.
CREATE TABLE lookups (
    key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (key, seq)
) WITHOUT ROWID;

-- Patches, prompts and replies, by their SHA-256.
CREATE TABLE texts (
    project TEXT NOT NULL,
    digest  TEXT NOT NULL,
    content BLOB NOT NULL, -- zlib
    PRIMARY KEY (project, digest)
);

-- +goose StatementBegin
CREATE TRIGGER records_never_change BEFORE UPDATE ON records BEGIN SELECT RAISE(ABORT, 'records are append-only'); END;
-- +goose StatementEnd
-- +goose StatementBegin
CREATE TRIGGER records_never_go BEFORE DELETE ON records BEGIN SELECT RAISE(ABORT, 'records are append-only'); END;
-- +goose StatementEnd
