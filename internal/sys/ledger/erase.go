package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"seconder/internal/core/record"
)

// Erasure is the one write that changes what is stored. No record leaves its place or its keys.
type Erasure struct {
	// Changed take the places of the records with their ids, and Texts are new ones that they name.
	Changed record.Set
	Texts   []string
	Dropped []record.Digest
	// Entries are appended.
	Entries []Entry
}

// Erase makes all of an erasure or none of it. The old bytes can stay in the database's files until Compact.
func (l *Ledger) Erase(ctx context.Context, guard Guard, e Erasure) error {
	return l.Load(ctx, guard, func(b *Batch) ([]Entry, error) {
		lock, err := b.unlock(ctx)
		if err != nil {
			return nil, l.fault(ctx, err)
		}
		if err := b.erase(ctx, e); err != nil {
			return nil, l.fault(ctx, err)
		}
		_, err = b.tx.ExecContext(ctx, lock)
		return e.Entries, l.fault(ctx, err)
	})
}

// unlock lifts the triggers that keep the ledger append-only, for this transaction alone, and returns what puts them back.
func (b *Batch) unlock(ctx context.Context) (lock string, err error) {
	if b.l.postgres {
		_, err := b.tx.ExecContext(ctx,
			"ALTER TABLE records DISABLE TRIGGER records_stay; ALTER TABLE texts DISABLE TRIGGER texts_stay")
		return "ALTER TABLE records ENABLE TRIGGER records_stay; ALTER TABLE texts ENABLE TRIGGER texts_stay", err
	}
	err = b.tx.QueryRowContext(ctx,
		"SELECT group_concat(sql, ';') FROM sqlite_schema WHERE name IN ('records_never_change', 'texts_never_go')").Scan(&lock)
	if err != nil {
		return "", err
	}
	_, err = b.tx.ExecContext(ctx, "PRAGMA secure_delete = ON; DROP TRIGGER records_never_change; DROP TRIGGER texts_never_go")
	return lock, err
}

func (b *Batch) erase(ctx context.Context, e Erasure) error {
	for _, r := range e.Changed {
		if err := b.replace(ctx, r); err != nil {
			return err
		}
	}
	for _, digest := range e.Dropped {
		_, err := b.tx.ExecContext(ctx, "DELETE FROM texts WHERE project = $1 AND digest = $2", b.l.project, string(digest))
		if err != nil {
			return err
		}
	}
	for _, text := range e.Texts {
		if err := b.Text(ctx, text); err != nil {
			return err
		}
	}
	for _, entry := range e.Entries {
		if err := b.Add(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) replace(ctx context.Context, r record.Record) error {
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	const find = "SELECT seq FROM records WHERE project = $1 AND id = $2"
	var seq int64
	err = b.tx.QueryRowContext(ctx, find, b.l.project, r.Header().ID).Scan(&seq)
	if err != nil {
		return err
	}
	_, err = b.tx.ExecContext(ctx, "UPDATE records SET body = $1, checksum = $2 WHERE project = $3 AND seq = $4",
		string(body), checksum(seq, r.StoredAs(), body), b.l.project, seq)
	return err
}

// OnPostgres reports whether the ledger is in PostgreSQL, whose write-ahead log Compact cannot reach.
func (l *Ledger) OnPostgres() bool { return l.postgres }

// Compact writes the tables anew, so that their files hold nothing that was erased. Every other user of the database waits for it.
func (l *Ledger) Compact(ctx context.Context) error {
	statement := "VACUUM"
	if l.postgres {
		if err := l.outwaitReaders(ctx); err != nil {
			return err
		}
		// The planner's statistics hold samples of the rows.
		statement = "VACUUM (FULL, ANALYZE) records, texts"
	}
	_, err := l.db.ExecContext(ctx, statement)
	return l.fault(ctx, err)
}

// outwaitReaders returns once no transaction can see the erased rows, which PostgreSQL would otherwise copy to the new files.
func (l *Ledger) outwaitReaders(ctx context.Context) error {
	var now string
	if err := l.db.QueryRowContext(ctx, "SELECT pg_current_xact_id()::xid::text").Scan(&now); err != nil {
		return l.fault(ctx, err)
	}
	const patience = 30 * time.Second
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		var one int
		err := l.db.QueryRowContext(ctx, `SELECT 1 FROM pg_stat_activity
			WHERE pid <> pg_backend_pid() AND (age(backend_xid) > age($1::text::xid)
			OR (datname = current_database() AND age(backend_xmin) > age($1::text::xid))) LIMIT 1`, now).Scan(&one)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return l.fault(ctx, err)
		}
	}
	return errors.New("a long transaction in PostgreSQL, such as a backup, keeps the erased rows in its files; " +
		"wait until that has ended")
}
