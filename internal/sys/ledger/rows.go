package ledger

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"

	"seconder/internal/core/record"
)

// pageSize is how many rows are read at once. Between two pages a slow reader keeps no writer waiting.
const pageSize = 256

// Rows hands over every record up to the head as it is stored, oldest first.
func (l *Ledger) Rows(ctx context.Context, each func(record.Row) error) error {
	head, err := l.Head(ctx)
	if err != nil {
		return err
	}
	var keys map[int64][]int64
	for after := int64(0); after < head; after += pageSize {
		upTo := min(after+pageSize, head)
		if l.shared() {
			keys, err = l.filings(ctx, after, upTo)
		} else if keys == nil {
			keys, err = l.allLookups(ctx)
		}
		if err != nil {
			return l.fault(ctx, err)
		}
		page, err := l.page(ctx, after, upTo, keys)
		if err != nil {
			return l.fault(ctx, err)
		}
		for _, row := range page {
			if err := each(row); err != nil {
				return err
			}
		}
	}
	return nil
}

// querier is the database, or a transaction in it.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// scan calls each after it has put a row into the values.
func scan(ctx context.Context, db querier, query string, args, values []any, each func() error) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return err
		}
		if err := each(); err != nil {
			return err
		}
	}
	return rows.Err()
}

func altered(seq int64) error { return fmt.Errorf("record %d is not as it was written", seq) }

func (l *Ledger) page(ctx context.Context, after, upTo int64, keys map[int64][]int64) ([]record.Row, error) {
	const text = "SELECT seq, kind, body, checksum FROM records WHERE project = $1 AND seq > $2 AND seq <= $3 ORDER BY seq"
	var page []record.Row
	var seq, sum int64
	var row record.Row
	err := scan(ctx, l.db, text, []any{l.project, after, upTo}, []any{&seq, &row.Kind, &row.Body, &sum}, func() error {
		row.Keys = keys[seq]
		if checksum(seq, row.Kind, row.Body) != sum || row.Keys == nil {
			return altered(seq)
		}
		slices.Sort(row.Keys)
		page = append(page, row)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if int64(len(page)) != upTo-after {
		return nil, fmt.Errorf("one of the records %d to %d is missing", after+1, upTo)
	}
	return page, nil
}

// shared reports whether other projects may be in the database. A lookup does not say whose it is, so
// each record's keys are then noted in filings too.
func (l *Ledger) shared() bool { return l.project != local }

// allLookups returns the keys of every record by its sequence number, in a database with one project.
func (l *Ledger) allLookups(ctx context.Context) (map[int64][]int64, error) {
	const text = "SELECT seq, key, COUNT(*) FROM (SELECT * FROM lookups UNION ALL SELECT * FROM lookup_copies) AS filed " +
		"GROUP BY key, seq"
	var seq, key, copies int64
	keys := map[int64][]int64{}
	own := l.place(0)
	err := scan(ctx, l.db, text, nil, []any{&seq, &key, &copies}, func() error {
		if copies != 2 {
			return altered(seq)
		}
		keys[seq] = append(keys[seq], key^own)
		return nil
	})
	return keys, err
}

// filingOf packs a record's keys for the filings table, with the project taken out of them.
func (l *Ledger) filingOf(r row) []byte {
	var packed []byte
	own := l.place(0)
	for _, key := range slices.Compact(slices.Sorted(slices.Values(r.keys))) {
		packed = binary.BigEndian.AppendUint64(packed, uint64(key^own)) //nolint:gosec // The bits are read back as they are.
	}
	return packed
}

func (l *Ledger) filings(ctx context.Context, after, upTo int64) (map[int64][]int64, error) {
	var seq, sum int64
	var packed []byte
	keys := map[int64][]int64{}
	const text = "SELECT seq, keys, checksum FROM filings WHERE project = $1 AND seq > $2 AND seq <= $3"
	err := scan(ctx, l.db, text, []any{l.project, after, upTo}, []any{&seq, &packed, &sum}, func() error {
		if checksum(seq, "keys", packed) != sum {
			return altered(seq)
		}
		keys[seq] = make([]int64, len(packed)/8)
		_, err := binary.Decode(packed, binary.BigEndian, keys[seq])
		return err
	})
	return keys, err
}
