package ledger

import (
	"context"
	"errors"
	"fmt"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"seconder/internal/core/record"
)

const restore = "restore it from a backup, or have a person move it aside and run seconder init, which forgets every review"

// Fault is an error of the database, and not of what was asked of it.
type Fault struct{ error }

// Unwrap returns the cause.
func (f Fault) Unwrap() error { return f.error }

// fault adds the ledger's path and the cure to an error from the database.
func (l *Ledger) fault(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[Fault](err); ok {
		return fault
	}
	// An interrupted transaction fails in many ways, none of which is damage.
	if ctx.Err() != nil {
		return ctx.Err()
	}
	cure := "it is damaged, and nothing is admitted without it; " + restore
	if l.postgres {
		cure = "nothing is admitted without it; check that PostgreSQL runs, and read its log"
	}
	if failed, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failed.Code() & 0xff {
		case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
			cure = "another process has held it for 30 s; try again when that has ended"
		case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
			cure = "check that you may read and write it and its folder"
		case codes.SQLITE_FULL, codes.SQLITE_IOERR:
			cure = "check that its disk works and has room"
		}
	}
	return Fault{fmt.Errorf("cannot use the ledger %s: %w; %s", l.path, err, cure)}
}

// Check reads the whole of a SQLite file, and returns an error when any of it is damaged.
func (l *Ledger) Check(ctx context.Context) error {
	var result string
	if err := l.db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&result); err != nil {
		return l.fault(ctx, err)
	}
	if result != "ok" {
		return l.fault(ctx, errors.New(result))
	}
	var unmatched bool
	err := l.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT * FROM lookups EXCEPT SELECT * FROM lookup_copies)
		OR EXISTS (SELECT * FROM lookup_copies EXCEPT SELECT * FROM lookups)`).Scan(&unmatched)
	if err != nil {
		return l.fault(ctx, err)
	}
	if unmatched {
		return l.fault(ctx, errors.New("the two copies of its keys differ"))
	}
	head, err := l.Head(ctx)
	if err != nil {
		return err
	}
	if _, err := l.Find(ctx, head, everything); err != nil {
		return err
	}
	return l.Texts(ctx, func(record.Digest, string) error { return nil })
}
