-- +goose Up
CREATE TABLE records (
    seq      BIGINT NOT NULL, -- counts from 1 in each project
    id       TEXT   NOT NULL,
    project  TEXT   NOT NULL,
    kind     TEXT   NOT NULL,
    at       BIGINT NOT NULL, -- Unix milliseconds
    body     TEXT   NOT NULL, -- JSON
    checksum BIGINT NOT NULL, -- CRC-32 of the sequence number, the kind and the body
    PRIMARY KEY (project, seq),
    UNIQUE (project, id)
);

-- What a record can be found by. A key is the hash of a project and a name.
CREATE TABLE lookups (
    key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (key, seq)
) WITHOUT ROWID;

-- The same rows again. Damage to one table would otherwise hide a record without any error.
CREATE TABLE lookup_copies (
    key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (key, seq)
) WITHOUT ROWID;

-- Each record's keys, for an export to tell them from other projects'. Only a server uses this table.
CREATE TABLE filings (
    project  TEXT   NOT NULL,
    seq      BIGINT NOT NULL,
    keys     BLOB   NOT NULL, -- eight bytes each, without the project's hash
    checksum BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);

-- Patches, prompts and replies, by their SHA-256.
CREATE TABLE texts (
    project TEXT NOT NULL,
    digest  TEXT NOT NULL,
    content BLOB NOT NULL, -- zlib
    PRIMARY KEY (project, digest)
);

-- +goose StatementBegin
CREATE TRIGGER records_never_change BEFORE UPDATE ON records BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER records_never_go BEFORE DELETE ON records BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER lookups_never_change BEFORE UPDATE ON lookups BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER lookups_never_go BEFORE DELETE ON lookups BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER lookup_copies_never_change BEFORE UPDATE ON lookup_copies BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER lookup_copies_never_go BEFORE DELETE ON lookup_copies BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER filings_never_change BEFORE UPDATE ON filings BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER filings_never_go BEFORE DELETE ON filings BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER texts_never_change BEFORE UPDATE ON texts BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER texts_never_go BEFORE DELETE ON texts BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;

-- REPLACE removes a row without firing the triggers above.
CREATE TRIGGER records_stay BEFORE INSERT ON records
WHEN EXISTS (SELECT 1 FROM records WHERE project = NEW.project AND seq = NEW.seq)
  OR EXISTS (SELECT 1 FROM records WHERE project = NEW.project AND id = NEW.id)
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER texts_stay BEFORE INSERT ON texts
WHEN EXISTS (SELECT 1 FROM texts WHERE project = NEW.project AND digest = NEW.digest)
BEGIN SELECT RAISE(IGNORE); END;
-- +goose StatementEnd
