-- +goose Up
-- The same tables as in SQLite, where their columns are explained.
CREATE TABLE records (
    project  TEXT   NOT NULL,
    seq      BIGINT NOT NULL,
    id       TEXT   NOT NULL,
    kind     TEXT   NOT NULL,
    at       BIGINT NOT NULL,
    body     TEXT   NOT NULL,
    checksum BIGINT NOT NULL,
    PRIMARY KEY (project, seq),
    UNIQUE (project, id)
);
CREATE TABLE lookups (key BIGINT NOT NULL, seq BIGINT NOT NULL, PRIMARY KEY (key, seq));
CREATE TABLE lookup_copies (key BIGINT NOT NULL, seq BIGINT NOT NULL, PRIMARY KEY (key, seq));
CREATE TABLE filings (project TEXT NOT NULL, seq BIGINT NOT NULL, keys BYTEA NOT NULL, checksum BIGINT NOT NULL, PRIMARY KEY (project, seq));
CREATE TABLE texts (project TEXT NOT NULL, digest TEXT NOT NULL, content BYTEA NOT NULL, PRIMARY KEY (project, digest));

-- +goose StatementBegin
CREATE FUNCTION ledger_is_append_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE EXCEPTION 'the ledger is append-only'; END $$;
-- +goose StatementEnd
CREATE TRIGGER records_stay BEFORE UPDATE OR DELETE OR TRUNCATE ON records EXECUTE FUNCTION ledger_is_append_only();
CREATE TRIGGER lookups_stay BEFORE UPDATE OR DELETE OR TRUNCATE ON lookups EXECUTE FUNCTION ledger_is_append_only();
CREATE TRIGGER lookup_copies_stay BEFORE UPDATE OR DELETE OR TRUNCATE ON lookup_copies EXECUTE FUNCTION ledger_is_append_only();
CREATE TRIGGER filings_stay BEFORE UPDATE OR DELETE OR TRUNCATE ON filings EXECUTE FUNCTION ledger_is_append_only();
CREATE TRIGGER texts_stay BEFORE UPDATE OR DELETE OR TRUNCATE ON texts EXECUTE FUNCTION ledger_is_append_only();
