package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"seconder/internal/core/record"
)

// Key is a name that records are filed under. Find may return a record of another key, very rarely.
type Key string

// Entry is a record to append, with what it will be found by and the texts that it names.
type Entry struct {
	Record record.Record
	Keys   []Key
	Texts  []string
}

// Guard makes an Append fail if anything was filed under one of the keys after a sequence number.
type Guard struct {
	Keys  []Key
	After int64
}

// ErrStale means that the records changed since they were read. Read them again and retry.
var ErrStale = errors.New("the ledger changed meanwhile")

// everything is the key that all records are filed under.
const everything Key = "every record"

// all is the count that leaves out no record.
const all = 1 << 62

// IDKey finds the record with an id.
func IDKey(id string) Key { return Key("id " + id) }

// KindKey finds all records of the example's kind.
func KindKey(example record.Record) Key { return Key("kind " + example.StoredAs()) }

func checksum(seq int64, kind string, body []byte) int64 {
	header := fmt.Appendf(nil, "%d %s ", seq, kind)
	return int64(crc32.Update(crc32.ChecksumIEEE(header), crc32.IEEETable, body))
}

// Head returns the newest sequence number. Reads up to it see one state, whatever is added later.
func (l *Ledger) Head(ctx context.Context) (int64, error) {
	const text = "SELECT (SELECT COALESCE(MAX(seq), 0) FROM records WHERE project = $1), " +
		"COALESCE(MAX(seq), 0) FROM lookups WHERE key = $2"
	rows, err := l.frequent(ctx, text, l.project, l.hash(everything))
	if err != nil {
		return 0, l.fault(ctx, err)
	}
	defer rows.Close()
	var stored, filed int64
	if !rows.Next() {
		return 0, l.fault(ctx, cmp.Or(rows.Err(), sql.ErrNoRows))
	}
	if err := rows.Scan(&stored, &filed); err != nil {
		return stored, l.fault(ctx, err)
	}
	if stored != filed {
		return stored, l.fault(ctx, fmt.Errorf("its records end at %d and its keys at %d", stored, filed))
	}
	return stored, nil
}

// Find returns the records up to a sequence number that are filed under any of the keys, oldest first.
func (l *Ledger) Find(ctx context.Context, upTo int64, keys ...Key) (record.Set, error) {
	return l.Newest(ctx, upTo, all, keys...)
}

// Newest is Find for the last few records only.
func (l *Ledger) Newest(ctx context.Context, upTo, count int64, keys ...Key) (record.Set, error) {
	return l.read(ctx, "seq <=", upTo, "DESC", count, keys)
}

// Latest is Newest up to the head. A nil ledger is an empty one.
func (l *Ledger) Latest(ctx context.Context, count int64, keys ...Key) (record.Set, error) {
	if l == nil {
		return nil, nil
	}
	head, err := l.Head(ctx)
	if err != nil {
		return nil, err
	}
	return l.Newest(ctx, head, count, keys...)
}

// After returns the first few records that follow a sequence number, oldest first.
func (l *Ledger) After(ctx context.Context, after, count int64, keys ...Key) (record.Set, error) {
	return l.read(ctx, "seq >", after, "ASC", count, keys)
}

// read returns up to count records on one side of a sequence number. It counts a record's keys up in lookups and down
// in lookup_copies, so any sum but zero shows that one of the two tables is damaged.
func (l *Ledger) read(ctx context.Context, side string, bound int64, order string, count int64, keys []Key) (record.Set, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	q := query{Ledger: l}
	// SQLite would compile the query anew for a limit that is an argument.
	first := " ORDER BY seq " + order + " LIMIT " + strconv.FormatInt(count, 10)
	wanted := " WHERE " + q.anyOf(keys...) + " AND " + side + q.arg(bound) + " GROUP BY seq" + first
	// Only placeholders and numbers are joined in.
	text := `SELECT found.seq, unmatched, COALESCE(kind, ''), ` + l.bytesOf("body") + `, COALESCE(checksum, -1) FROM (
		SELECT seq, SUM(filings) AS unmatched FROM (
			SELECT * FROM (SELECT seq, COUNT(*) AS filings FROM lookups` + wanted + `) AS one UNION ALL
			SELECT * FROM (SELECT seq, -COUNT(*) FROM lookup_copies` + wanted + `) AS other
		) AS filed GROUP BY seq` + first + `
	) AS found LEFT JOIN records ON records.project = ` + q.arg(l.project) + ` AND records.seq = found.seq`
	run := l.db.QueryContext
	if len(keys) == 1 && (count <= 8 || count == all) {
		run = l.frequent
	}
	rows, err := run(ctx, text, q.args...)
	if err != nil {
		return nil, l.fault(ctx, err)
	}
	defer rows.Close()
	var found record.Set
	for rows.Next() {
		var seq, unmatched, sum int64
		var kind string
		var body sql.RawBytes
		if err := rows.Scan(&seq, &unmatched, &kind, &body, &sum); err != nil {
			return nil, l.fault(ctx, err)
		}
		if unmatched != 0 || checksum(seq, kind, body) != sum {
			return nil, l.fault(ctx, altered(seq))
		}
		r := record.New(kind)
		if r == nil {
			return nil, fmt.Errorf("the ledger %s holds a %q record, from a newer seconder than this one; upgrade seconder",
				l.path, kind)
		}
		if err := json.Unmarshal(body, r); err != nil {
			return nil, l.fault(ctx, fmt.Errorf("record %d: %w", seq, err))
		}
		r.Header().Seq = seq
		found = append(found, r)
	}
	// Some callers look at the error only when nothing was found.
	if err := rows.Err(); err != nil {
		return nil, l.fault(ctx, err)
	}
	slices.SortFunc(found, func(a, b record.Record) int { return int(a.Header().Seq - b.Header().Seq) })
	return found, nil
}
