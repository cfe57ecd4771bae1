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

// IDKey finds the record with an id.
func IDKey(id string) Key { return Key("id " + id) }

// KindKey finds all records of the example's kind.
func KindKey(example record.Record) Key { return Key("kind " + example.StoredAs()) }

func (l *Ledger) hash(key Key) int64 {
	sum := sha256.Sum256([]byte(l.project + "\x00" + string(key)))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// filedUnder is a query for the sequence numbers of the keys' records. It holds only numbers.
func (l *Ledger) filedUnder(keys []Key) string {
	hashes := make([]string, len(keys))
	for i, key := range keys {
		hashes[i] = strconv.FormatInt(l.hash(key), 10)
	}
	return "SELECT seq FROM lookups WHERE key IN (" + strings.Join(hashes, ",") + ")"
}

// Head returns the newest sequence number. Reads up to it see one state, whatever is added later.
func (l *Ledger) Head(ctx context.Context) (seq int64, err error) {
	err = l.db.QueryRowContext(ctx, "SELECT COALESCE(MAX(seq), 0) FROM records").Scan(&seq)
	return seq, l.fault(err)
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
	//nolint:gosec // Only numbers are joined in.
	query := "SELECT found.seq, kind, body, checksum FROM (" + l.filedUnder(keys) +
		" AND seq <= $1 GROUP BY seq ORDER BY seq DESC LIMIT $2) AS found LEFT JOIN records ON records.seq = found.seq"
	rows, err := l.db.QueryContext(ctx, query, upTo, count)
	if err != nil {
		return nil, l.fault(err)
	}
	defer rows.Close()
	var found record.Set
	for rows.Next() {
		var seq, checksum int64
		var kind string
		var body []byte
		if err := rows.Scan(&seq, &kind, &body, &checksum); err != nil {
			return nil, l.fault(err)
		}
		r := record.New(kind)
		if r == nil {
			return nil, fmt.Errorf("the ledger %s holds a %q record, from a newer seconder than this one; upgrade seconder", l.path, kind)
		}
		if int64(crc32.ChecksumIEEE(body)) != checksum || json.Unmarshal(body, r) != nil {
			return nil, l.fault(fmt.Errorf("record %d is not as it was written", seq))
		}
		r.Header().Seq = seq
		found = append(found, r)
	}
	slices.SortFunc(found, func(a, b record.Record) int { return int(a.Header().Seq - b.Header().Seq) })
	return found, l.fault(rows.Err())
}

// Append stores all of the entries or none, and sets their sequence numbers. Each is also filed
// under its IDKey and KindKey. An id that is taken gives ErrStale, so that the retry draws another.
func (l *Ledger) Append(ctx context.Context, guard Guard, entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return l.fault(err)
	}
	defer tx.Rollback()
	watched := slices.Clone(guard.Keys)
	var taken []Key
	for _, e := range entries {
		taken = append(taken, IDKey(e.Record.Header().ID))
	}
	var seq int64
	var stale bool
	//nolint:gosec // Only numbers are joined in.
	query := "SELECT COALESCE(MAX(seq), 0), EXISTS (" + l.filedUnder(append(watched, taken...)) + " AND seq > $1) OR EXISTS (" + l.filedUnder(taken) + ") FROM records"
	if err := tx.QueryRowContext(ctx, query, guard.After).Scan(&seq, &stale); err != nil {
		return l.fault(err)
	}
	if stale {
		return ErrStale
	}
	for i, e := range entries {
		if err := l.insert(ctx, tx, seq+int64(i)+1, e); err != nil {
			return l.fault(err)
		}
	}
	if err := tx.Commit(); err != nil {
		return l.fault(err)
	}
	for i, e := range entries {
		e.Record.Header().Seq = seq + int64(i) + 1
	}
	return nil
}

func (l *Ledger) insert(ctx context.Context, tx *sql.Tx, seq int64, e Entry) error {
	meta := e.Record.Header()
	body, err := json.Marshal(e.Record)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO records (seq, id, project, kind, at, body, checksum) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		seq, meta.ID, l.project, e.Record.StoredAs(), meta.At.UnixMilli(), string(body), int64(crc32.ChecksumIEEE(body)))
	if err != nil {
		return err
	}
	var rows []string
	for _, key := range slices.Concat(e.Keys, []Key{IDKey(meta.ID), KindKey(e.Record)}) {
		rows = append(rows, fmt.Sprintf("(%d,%d)", l.hash(key), seq))
	}
	//nolint:gosec // Only numbers are joined in.
	if _, err := tx.ExecContext(ctx, "INSERT INTO lookups (key, seq) VALUES "+strings.Join(rows, ",")+" ON CONFLICT DO NOTHING"); err != nil {
		return err
	}
	for _, text := range e.Texts {
		if err := l.insertText(ctx, tx, text); err != nil {
			return err
		}
	}
	return nil
}
