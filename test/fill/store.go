package fill

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"

	"seconder/internal/sys/ledger"
)

// store writes what Append would. It files the keys last and in order, which is many times faster.
func store(path string, entries iter.Seq[ledger.Entry]) error {
	ctx := context.Background()
	book, err := ledger.Open(ctx, path, ledger.Write)
	if err != nil {
		return err
	}
	defer book.Close()
	if err := book.Load(ctx, ledger.Guard{}, func(b *ledger.Batch) ([]ledger.Entry, error) { return nil, b.Text(ctx, standIn) }); err != nil {
		return err
	}
	seq, err := book.Head(ctx)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", path+"?_pragma=journal_mode(off)&_pragma=synchronous(off)&_pragma=cache_size(-200000)")
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	insert, err := tx.PrepareContext(ctx, "INSERT INTO records (seq, id, project, kind, at, body, checksum) VALUES (?, ?, 'local', ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	var lookups [][2]int64
	for e := range entries {
		seq++
		meta, kind := e.Record.Header(), e.Record.StoredAs()
		body, err := json.Marshal(e.Record)
		if err != nil {
			return err
		}
		sum := crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %s %s", seq, kind, body))
		if _, err := insert.ExecContext(ctx, seq, meta.ID, kind, meta.At.UnixMilli(), string(body), sum); err != nil {
			return err
		}
		for _, key := range book.Watch(append(e.Keys, ledger.IDKey(meta.ID), ledger.KindKey(e.Record), "every record")...) {
			lookups = append(lookups, [2]int64{key, seq})
		}
	}
	if err := file(ctx, tx, lookups); err != nil {
		return err
	}
	return tx.Commit()
}

func file(ctx context.Context, tx *sql.Tx, lookups [][2]int64) error {
	slices.SortFunc(lookups, func(a, b [2]int64) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	for chunk := range slices.Chunk(lookups, 5000) {
		text := []byte("INSERT INTO lookups VALUES ")
		for _, pair := range chunk {
			text = fmt.Appendf(text, "(%d,%d),", pair[0], pair[1])
		}
		if _, err := tx.ExecContext(ctx, string(text[:len(text)-1])); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, "INSERT OR IGNORE INTO lookup_copies SELECT * FROM lookups")
	return err
}
