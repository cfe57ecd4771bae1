package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"seconder/internal/record"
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

// IDKey finds the record with an id.
func IDKey(id string) Key { return Key("id " + id) }

// KindKey finds all records of the example's kind.
func KindKey(example record.Record) Key { return Key("kind " + example.StoredAs()) }

func (l *Ledger) hash(key Key) int64 {
	sum := sha256.Sum256([]byte(l.project + "\x00" + string(key)))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// anyOf is an SQL condition on the keys. It holds only numbers.
func (l *Ledger) anyOf(keys ...Key) string {
	hashes := make([]string, len(keys))
	for i, key := range keys {
		hashes[i] = strconv.FormatInt(l.hash(key), 10)
	}
	return "key IN (" + strings.Join(hashes, ",") + ")"
}

func checksum(seq int64, kind string, body []byte) int64 {
	return int64(crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %s %s", seq, kind, body)))
}

// Head returns the newest sequence number. Reads up to it see one state, whatever is added later.
func (l *Ledger) Head(ctx context.Context) (int64, error) {
	var stored, filed int64
	query := "SELECT (SELECT COALESCE(MAX(seq), 0) FROM records WHERE project = $1), COALESCE(MAX(seq), 0) FROM lookups WHERE " + l.anyOf(everything)
	err := l.db.QueryRowContext(ctx, query, l.project).Scan(&stored, &filed)
	if err == nil && stored != filed {
		err = fmt.Errorf("its records end at %d and its keys at %d", stored, filed)
	}
	return stored, l.fault(ctx, err)
}

// Find returns the records up to a sequence number that are filed under any of the keys, oldest first.
func (l *Ledger) Find(ctx context.Context, upTo int64, keys ...Key) (record.Set, error) {
	return l.Newest(ctx, upTo, 1<<62, keys...)
}

// Newest is Find for the last few records only.
func (l *Ledger) Newest(ctx context.Context, upTo, count int64, keys ...Key) (record.Set, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	wanted := l.anyOf(keys...) + " AND seq <= $1"
	//nolint:gosec // Only numbers are joined in.
	query := `SELECT found.seq, unmatched, COALESCE(kind, ''), body, COALESCE(checksum, -1) FROM (
		SELECT seq, SUM(side) AS unmatched FROM (
			SELECT seq, 1 AS side FROM lookups WHERE ` + wanted + ` UNION ALL SELECT seq, -1 FROM lookup_copies WHERE ` + wanted + `
		) AS filed GROUP BY seq ORDER BY seq DESC LIMIT $2
	) AS found LEFT JOIN records ON records.seq = found.seq`
	rows, err := l.db.QueryContext(ctx, query, upTo, count)
	if err != nil {
		return nil, l.fault(ctx, err)
	}
	defer rows.Close()
	var found record.Set
	for rows.Next() {
		var seq, unmatched, sum int64
		var kind string
		var body []byte
		if err := rows.Scan(&seq, &unmatched, &kind, &body, &sum); err != nil {
			return nil, l.fault(ctx, err)
		}
		if unmatched != 0 || checksum(seq, kind, body) != sum {
			return nil, l.fault(ctx, fmt.Errorf("record %d is not as it was written", seq))
		}
		r := record.New(kind)
		if r == nil {
			return nil, fmt.Errorf("the ledger %s holds a %q record, from a newer seconder than this one; upgrade seconder", l.path, kind)
		}
		if err := json.Unmarshal(body, r); err != nil {
			return nil, l.fault(ctx, fmt.Errorf("record %d: %w", seq, err))
		}
		r.Header().Seq = seq
		found = append(found, r)
	}
	slices.SortFunc(found, func(a, b record.Record) int { return int(a.Header().Seq - b.Header().Seq) })
	return found, l.fault(ctx, rows.Err())
}

// Append stores all of the entries or none, and sets their sequence numbers. Each is also filed
// under its IDKey and KindKey. An id that is taken gives ErrStale, so that the retry draws another.
func (l *Ledger) Append(ctx context.Context, guard Guard, entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	if l.access == Read {
		return fmt.Errorf("the ledger %s was opened only for reading", l.path)
	}
	ids, bodies := make([]Key, len(entries)), make([][]byte, len(entries))
	for i, e := range entries {
		var err error
		if bodies[i], err = encode(e.Record); err != nil {
			return fmt.Errorf("cannot store a %s record: %w", e.Record.StoredAs(), err)
		}
		if ids[i] = IDKey(e.Record.Header().ID); slices.Contains(ids[:i], ids[i]) {
			return ErrStale
		}
	}
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return l.fault(ctx, err)
	}
	defer tx.Rollback()
	var seq int64
	var stale bool
	query := "SELECT COALESCE(MAX(seq), 0), EXISTS (SELECT 1 FROM lookups WHERE " + l.anyOf(slices.Concat(guard.Keys, ids)...) +
		" AND seq > $1) OR EXISTS (SELECT 1 FROM lookups WHERE " + l.anyOf(ids...) + ") FROM records"
	if err := tx.QueryRowContext(ctx, query, guard.After).Scan(&seq, &stale); err != nil {
		return l.fault(ctx, err)
	}
	if stale {
		return ErrStale
	}
	for i, e := range entries {
		if err := l.insert(ctx, tx, seq+int64(i)+1, e, bodies[i]); err != nil {
			return l.fault(ctx, err)
		}
	}
	if err := tx.Commit(); err != nil {
		return l.fault(ctx, err)
	}
	for i, e := range entries {
		e.Record.Header().Seq = seq + int64(i) + 1
	}
	return nil
}

func encode(r record.Record) ([]byte, error) {
	if r.Header().ID == "" {
		return nil, errors.New("it has no id")
	}
	return json.Marshal(r)
}

func (l *Ledger) insert(ctx context.Context, tx *sql.Tx, seq int64, e Entry, body []byte) error {
	meta := e.Record.Header()
	_, err := tx.ExecContext(ctx, "INSERT INTO records (seq, id, project, kind, at, body, checksum) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		seq, meta.ID, l.project, e.Record.StoredAs(), meta.At.UnixMilli(), string(body), checksum(seq, e.Record.StoredAs(), body))
	if err != nil {
		return err
	}
	var rows []string
	for _, key := range slices.Concat(e.Keys, []Key{IDKey(meta.ID), KindKey(e.Record), everything}) {
		rows = append(rows, fmt.Sprintf("(%d,%d)", l.hash(key), seq))
	}
	for _, table := range []string{"lookups", "lookup_copies"} {
		//nolint:gosec // Only numbers are joined in.
		if _, err := tx.ExecContext(ctx, "INSERT INTO "+table+" (key, seq) VALUES "+strings.Join(rows, ",")+" ON CONFLICT DO NOTHING"); err != nil {
			return err
		}
	}
	for _, text := range e.Texts {
		if err := l.insertText(ctx, tx, text); err != nil {
			return err
		}
	}
	return nil
}
