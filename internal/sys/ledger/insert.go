package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// row is an entry as it is stored. It is made before the lock is taken, since other writers wait for that.
type row struct {
	record.Record
	body  []byte
	keys  []int64
	texts []packedText
}

func (l *Ledger) rowOf(e Entry) (row, error) {
	id := e.Record.Header().ID
	if id == "" {
		return row{}, errors.New("it has no id")
	}
	body, err := json.Marshal(e.Record)
	if err != nil {
		return row{}, err
	}
	keys := slices.Concat(e.Keys, []Key{IDKey(id), KindKey(e.Record), everything})
	r := row{Record: e.Record, body: body, keys: l.Watch(keys...)}
	for _, text := range e.Texts {
		r.texts = append(r.texts, pack(text))
	}
	return r, nil
}

// insert stores the rows, from a sequence number on.
func (l *Ledger) insert(ctx context.Context, tx *sql.Tx, first int64, rows []row) error {
	if l.postgres {
		return l.insertAtOnce(ctx, tx, first, rows)
	}
	for i, r := range rows {
		if err := l.insertRow(ctx, tx, first+int64(i), r); err != nil {
			return err
		}
	}
	return nil
}

// insertRow stores one record in SQLite, with its keys and its texts.
func (l *Ledger) insertRow(ctx context.Context, tx *sql.Tx, seq int64, r row) error {
	header, kind := r.Header(), r.StoredAs()
	_, err := tx.ExecContext(ctx,
		"INSERT INTO records (seq, id, project, kind, at, body, checksum) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		seq, header.ID, l.project, kind, header.At.UnixMilli(), string(r.body), checksum(seq, kind, r.body))
	if err != nil {
		return err
	}
	values := make([]string, len(r.keys))
	for i, hash := range r.keys {
		values[i] = fmt.Sprintf("(%d,%d)", hash, seq)
	}
	for _, table := range []string{"lookups", "lookup_copies"} {
		//nolint:gosec // Only numbers are joined in.
		text := "INSERT INTO " + table + " (key, seq) VALUES " + strings.Join(values, ",") + " ON CONFLICT DO NOTHING"
		if _, err := tx.ExecContext(ctx, text); err != nil {
			return err
		}
	}
	if l.shared() {
		filing := l.filingOf(r)
		_, err := tx.ExecContext(ctx, "INSERT INTO filings (project, seq, keys, checksum) VALUES ($1, $2, $3, $4)",
			l.project, seq, filing, checksum(seq, "keys", filing))
		if err != nil {
			return err
		}
	}
	for _, text := range r.texts {
		if err := l.insertText(ctx, tx, text); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) insertText(ctx context.Context, tx *sql.Tx, text packedText) error {
	_, err := tx.ExecContext(ctx, "INSERT INTO texts (project, digest, content) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
		l.project, text.digest, text.content)
	return err
}

// insertAtOnce needs one round trip to PostgreSQL, so that the project's lock is held briefly.
func (l *Ledger) insertAtOnce(ctx context.Context, tx *sql.Tx, first int64, rows []row) error {
	var seqs, times, sums, keys, filed, filingSums []int64
	var ids, kinds, bodies, digests []string
	var contents, filings [][]byte
	for i, r := range rows {
		seq := first + int64(i)
		seqs = append(seqs, seq)
		ids = append(ids, r.Header().ID)
		kinds = append(kinds, r.StoredAs())
		times = append(times, r.Header().At.UnixMilli())
		bodies = append(bodies, string(r.body))
		sums = append(sums, checksum(seq, r.StoredAs(), r.body))
		for _, key := range r.keys {
			keys = append(keys, key)
			filed = append(filed, seq)
		}
		filings = append(filings, l.filingOf(r))
		filingSums = append(filingSums, checksum(seq, "keys", filings[i]))
		for _, text := range r.texts {
			digests = append(digests, text.digest)
			contents = append(contents, text.content)
		}
	}
	_, err := tx.ExecContext(ctx, `WITH
		stored AS (INSERT INTO records (project, seq, id, kind, at, body, checksum)
			SELECT $1::text, * FROM unnest($2::bigint[], $3::text[], $4::text[], $5::bigint[], $6::text[], $7::bigint[])),
		filed AS (INSERT INTO lookups (key, seq) SELECT * FROM unnest($8::bigint[], $9::bigint[]) ON CONFLICT DO NOTHING),
		noted AS (INSERT INTO filings (project, seq, keys, checksum)
			SELECT $1::text, * FROM unnest($2::bigint[], $12::bytea[], $13::bigint[])),
		copied AS (INSERT INTO lookup_copies (key, seq)
			SELECT * FROM unnest($8::bigint[], $9::bigint[]) ON CONFLICT DO NOTHING)
		INSERT INTO texts (project, digest, content)
			SELECT $1::text, * FROM unnest($10::text[], $11::bytea[]) ON CONFLICT DO NOTHING`,
		l.project, seqs, ids, kinds, times, bodies, sums, keys, filed, digests, contents, filings, filingSums)
	return err
}
