package ledger

import (
	"context"
	"database/sql"
	"errors"

	"seconder/internal/core/record"
)

// Batch is one write that is too large to be held in memory. The ledger's own methods must not be
// called until it ends, since SQLite has one connection.
type Batch struct {
	l   *Ledger
	tx  *sql.Tx
	seq int64
}

// Load stores all that fill adds, or nothing. The observer is told only of the entries that fill returns.
func (l *Ledger) Load(ctx context.Context, guard Guard, fill func(*Batch) ([]Entry, error)) error {
	return l.write(ctx, guard, nil, func(tx *sql.Tx, head int64) ([]Entry, error) {
		if l.postgres { // Reading on to the next record can take longer than takeTurn allows.
			if _, err := tx.ExecContext(ctx, "SET LOCAL idle_in_transaction_session_timeout = '10min'"); err != nil {
				return nil, l.fault(ctx, err)
			}
		}
		return fill(&Batch{l, tx, head})
	})
}

// Stored returns the record with an id, without its keys. Its kind is empty if there is none.
func (b *Batch) Stored(ctx context.Context, id string) (record.Row, error) {
	const text = "SELECT kind, body FROM records WHERE project = $1 AND id = $2"
	var row record.Row
	err := b.tx.QueryRowContext(ctx, text, b.l.project, id).Scan(&row.Kind, &row.Body)
	if errors.Is(err, sql.ErrNoRows) {
		return row, nil
	}
	return row, b.l.fault(ctx, err)
}

// Add stores a new entry.
func (b *Batch) Add(ctx context.Context, e Entry) error {
	r, err := b.l.rowOf(e)
	if err != nil {
		return err
	}
	return b.insert(ctx, r)
}

// Restore stores what Rows gave, in this project or another. decoded is the same record.
func (b *Batch) Restore(ctx context.Context, decoded record.Record, stored record.Row) error {
	r, err := b.l.rowOf(Entry{Record: decoded})
	if err != nil {
		return err
	}
	r.body = stored.Body
	for _, key := range stored.Keys {
		r.keys = append(r.keys, b.l.place(key))
	}
	return b.insert(ctx, r)
}

func (b *Batch) insert(ctx context.Context, r row) error {
	b.seq++
	return b.l.fault(ctx, b.l.insert(ctx, b.tx, b.seq, []row{r}))
}

// Text stores a text, unless it is there.
func (b *Batch) Text(ctx context.Context, text string) error {
	return b.l.fault(ctx, b.l.insertText(ctx, b.tx, pack(text)))
}
