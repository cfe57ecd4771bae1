package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
)

// Append stores all of the entries or none, and sets their sequence numbers. Each is also filed
// under its IDKey and KindKey. An id that is taken gives ErrStale, so that the retry draws another.
func (l *Ledger) Append(ctx context.Context, guard Guard, entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	ids := make([]Key, len(entries))
	rows := make([]row, len(entries))
	for i, e := range entries {
		r, err := l.rowOf(e)
		if err != nil {
			return fmt.Errorf("cannot store a %s record: %w", e.Record.StoredAs(), err)
		}
		rows[i] = r
		ids[i] = IDKey(e.Record.Header().ID)
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(ids)))
	if len(distinct) < len(ids) {
		return ErrStale
	}
	var first int64
	err := l.write(ctx, guard, ids, func(tx *sql.Tx, head int64) ([]Entry, error) {
		first = head + 1
		return entries, l.fault(ctx, l.insert(ctx, tx, first, rows))
	})
	if err != nil {
		return err
	}
	for i, e := range entries {
		e.Record.Header().Seq = first + int64(i)
	}
	return nil
}

// write is one transaction, in which fill adds records after the head and returns those for the observer.
func (l *Ledger) write(ctx context.Context, guard Guard, ids []Key, fill func(tx *sql.Tx, head int64) ([]Entry, error)) error {
	if l.access == Read {
		return fmt.Errorf("the ledger %s was opened only for reading", l.path)
	}
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return l.fault(ctx, err)
	}
	defer tx.Rollback()
	if err := l.takeTurn(ctx, tx); err != nil {
		return l.fault(ctx, err)
	}
	var seq int64
	var stale bool
	q := query{Ledger: l}
	guarded := q.anyOf(slices.Concat(guard.Keys, ids)...)
	filedSince := "EXISTS (SELECT 1 FROM lookups WHERE " + guarded + " AND seq > " + q.arg(guard.After) + ")"
	idTaken := "EXISTS (SELECT 1 FROM lookups WHERE " + q.anyOf(ids...) + ")"
	text := "SELECT COALESCE(MAX(seq), 0), " + filedSince + " OR " + idTaken + " FROM records WHERE project = " + q.arg(l.project)
	if err := tx.QueryRowContext(ctx, text, q.args...).Scan(&seq, &stale); err != nil {
		return l.fault(ctx, err)
	}
	if stale {
		return ErrStale
	}
	entries, err := fill(tx, seq)
	if err != nil {
		return err
	}
	if l.observer != nil {
		if err := l.observer.Appending(ctx, tx, entries); err != nil {
			return l.fault(ctx, err)
		}
		defer l.observer.Appended(entries)
	}
	return l.fault(ctx, tx.Commit())
}
