package desk

import (
	"context"
	"errors"
	"io"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/sys/archive"
)

// Export writes the ledger as it stands, with its texts and the candidates' objects. Those are stored no
// later than the records that name them, and so are read after the records.
func (d *Desk) Export(ctx context.Context, to io.Writer) error {
	if d.ledger == nil {
		return errors.New("this clone has no ledger, so there is nothing to export; for a server's project, give --project")
	}
	origin := archive.Clone
	if d.onServer() {
		origin = archive.Server
	}
	out, err := archive.NewWriter(to, origin)
	if err != nil {
		return err
	}
	packs, err := d.exportRecords(ctx, out)
	if err != nil {
		return err
	}
	err = d.ledger.Texts(ctx, func(digest record.Digest, text string) error {
		if packs[digest] {
			return out.Content(archive.Pack, strings.NewReader(text))
		}
		return out.Content(archive.Text, strings.NewReader(text))
	})
	if err != nil {
		return err
	}
	// A server's packs are among its texts, and a clone has them in its store.
	if !d.onServer() {
		err := d.store.Packs(func(pack io.Reader) error { return out.Content(archive.Pack, pack) })
		if err != nil {
			return err
		}
	}
	return out.Close()
}

// exportRecords writes every record, and returns the digests of the texts that are packs.
func (d *Desk) exportRecords(ctx context.Context, out *archive.Writer) (map[record.Digest]bool, error) {
	packs := map[record.Digest]bool{}
	err := d.ledger.Rows(ctx, func(row record.Row) error {
		r, err := row.Decode()
		if errors.Is(err, record.ErrUnknownKind) {
			return errors.Join(err, errors.New("the ledger is from a newer seconder than this one; upgrade seconder"))
		}
		if err != nil {
			return err
		}
		if pack, ok := r.(*record.Pack); ok {
			packs[pack.Content] = true
		}
		return out.Record(row)
	})
	return packs, err
}
