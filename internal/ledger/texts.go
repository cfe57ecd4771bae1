package ledger

import (
	"bytes"
	"compress/zlib"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"seconder/internal/record"
)

func (l *Ledger) insertText(ctx context.Context, tx *sql.Tx, text string) error {
	var packed bytes.Buffer
	zip, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // The level is valid.
	_, err := io.WriteString(zip, text)
	if err := errors.Join(err, zip.Close()); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO texts (project, digest, content) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
		l.project, string(record.DigestOf([]byte(text))), packed.Bytes())
	return err
}

// Text returns the patch, prompt or reply that a record names. No digest is no text.
func (l *Ledger) Text(ctx context.Context, digest record.Digest) (string, error) {
	if digest == "" {
		return "", nil
	}
	var packed []byte
	err := l.db.QueryRowContext(ctx, "SELECT content FROM texts WHERE project = $1 AND digest = $2", l.project, string(digest)).Scan(&packed)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("text %.12s is missing", digest)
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
