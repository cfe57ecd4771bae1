package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
)

// Position is a place in a ledger. It names the record there too, since a database that is restored from
// a backup gives the same sequence numbers to other records.
type Position struct {
	Seq int64
	id  string
}

// KeySet is a set of keys in the form that is kept for long.
type KeySet []int64

// Watch returns the keys in the form that UnchangedSince takes.
func (l *Ledger) Watch(keys ...Key) KeySet {
	hashes := slices.Sorted(slices.Values(l.hashes(keys)))
	// The set may be kept for long, so it is copied to a slice with no spare room.
	return slices.Clone(slices.Compact(hashes))
}

// Position returns the place of the newest record.
func (l *Ledger) Position(ctx context.Context) (Position, error) {
	head, err := l.Head(ctx)
	p := Position{Seq: head}
	if err != nil {
		return p, err
	}
	if head == 0 {
		return p, nil
	}
	err = l.db.QueryRowContext(ctx, "SELECT id FROM records WHERE project = $1 AND seq = $2", l.project, head).Scan(&p.id)
	return p, l.fault(ctx, err)
}

// UnchangedSince reports whether the ledger still has the position, and has filed nothing under the keys since.
// If so, it returns the newest position.
func (l *Ledger) UnchangedSince(ctx context.Context, since Position, keys KeySet) (now Position, quiet bool, err error) {
	q := query{Ledger: l}
	project, seq := q.arg(l.project), q.arg(since.Seq)
	filed := func(table string) string {
		return " AND (SELECT COUNT(*) FROM " + table + " WHERE " + q.among(keys) + " AND seq > " + seq + ") = 0"
	}
	newest := "SELECT seq, id FROM records WHERE project = " + project + " ORDER BY seq DESC LIMIT 1"
	text := "SELECT seq, id FROM (" + newest + ") AS newest" +
		" WHERE (SELECT id FROM records WHERE project = " + project + " AND seq = " + seq + ") = " + q.arg(since.id) +
		" AND (seq = " + seq + " OR (TRUE" + filed("lookups") + filed("lookup_copies") + "))"
	err = l.db.QueryRowContext(ctx, text, q.args...).Scan(&now.Seq, &now.id)
	if errors.Is(err, sql.ErrNoRows) {
		return now, false, nil
	}
	if err != nil {
		return now, false, l.fault(ctx, err)
	}
	return now, true, nil
}

// MarshalText lets a position outlast the process.
func (m Position) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%d %q", m.Seq, m.id), nil }

// UnmarshalText reads what MarshalText wrote.
func (m *Position) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%d %q", &m.Seq, &m.id)
	return err
}
