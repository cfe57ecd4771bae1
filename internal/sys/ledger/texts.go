package ledger

import (
	"bytes"
	"compress/zlib"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"sync"

	"seconder/internal/core/record"
)

// zippers saves making a megabyte of tables for each text.
var zippers = sync.Pool{New: func() any {
	zip, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // The level is valid.
	return zip
}}

type packedText struct {
	digest  string
	content []byte
}

func pack(text string) packedText {
	var packed bytes.Buffer
	zip := zippers.Get().(*zlib.Writer)
	defer zippers.Put(zip)
	zip.Reset(&packed)
	_, _ = io.WriteString(zip, text) // A buffer takes all that it is given.
	_ = zip.Close()
	return packedText{string(record.DigestOf([]byte(text))), packed.Bytes()}
}

// Text returns the patch, prompt or reply that a record names. No digest is no text.
func (l *Ledger) Text(ctx context.Context, digest record.Digest) (string, error) {
	return l.text(ctx, l.db, digest)
}

func (l *Ledger) text(ctx context.Context, db querier, digest record.Digest) (string, error) {
	if digest == "" {
		return "", nil
	}
	const find = "SELECT content FROM texts WHERE project = $1 AND digest = $2"
	var packed []byte
	err := db.QueryRowContext(ctx, find, l.project, string(digest)).Scan(&packed)
	if errors.Is(err, sql.ErrNoRows) {
		return "", l.fault(ctx, fmt.Errorf("text %.12s is missing", digest))
	}
	if err != nil {
		return "", l.fault(ctx, err)
	}
	zip, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return "", l.fault(ctx, err)
	}
	text, err := io.ReadAll(zip)
	if err != nil || record.DigestOf(text) != digest {
		return "", l.fault(ctx, fmt.Errorf("text %.12s is not as it was written", digest))
	}
	return string(text), nil
}

// Texts hands over every text. It reads one at a time, so that no writer waits for all of them.
func (l *Ledger) Texts(ctx context.Context, each func(record.Digest, string) error) error {
	const next = "SELECT digest FROM texts WHERE project = $1 AND digest > $2 ORDER BY digest LIMIT 1"
	var digest record.Digest
	for {
		err := l.db.QueryRowContext(ctx, next, l.project, string(digest)).Scan(&digest)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return l.fault(ctx, err)
		}
		text, err := l.Text(ctx, digest)
		if err != nil {
			return err
		}
		if err := each(digest, text); err != nil {
			return err
		}
	}
}
