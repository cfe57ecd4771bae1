// Package backup writes a ledger to an export, and takes one in: whole, or as history that admits nothing.
package backup

import (
	"context"
	"errors"
	"io"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/archive"
)

// Keeper exports and imports the ledger of one desk.
type Keeper struct{ Desk *desk.Desk }

// Export writes the ledger as it stands, with its texts and the candidates' objects. Those are stored no
// later than the records that name them, and so are read after the records.
func (k Keeper) Export(ctx context.Context, to io.Writer) error {
	if k.Desk.Ledger() == nil {
		return errors.New("this clone has no ledger, so there is nothing to export; for a server's project, give --project")
	}
	origin := archive.Clone
	if k.Desk.OnServer() {
		origin = archive.Server
	}
	out, err := archive.NewWriter(to, origin)
	if err != nil {
		return err
	}
	packs, err := k.exportRecords(ctx, out)
	if err != nil {
		return err
	}
	err = k.Desk.Ledger().Texts(ctx, func(digest record.Digest, text string) error {
		if packs[digest] {
			return out.Content(archive.Pack, strings.NewReader(text))
		}
		return out.Content(archive.Text, strings.NewReader(text))
	})
	if err != nil {
		return err
	}
	// A server's packs are among its texts, and a clone has them in its store.
	if !k.Desk.OnServer() {
		err := k.Desk.Store().Packs(func(pack io.Reader) error { return out.Content(archive.Pack, pack) })
		if err != nil {
			return err
		}
	}
	return out.Close()
}

// exportRecords writes every record, and returns the digests of the texts that are packs.
func (k Keeper) exportRecords(ctx context.Context, out *archive.Writer) (map[record.Digest]bool, error) {
	packs := map[record.Digest]bool{}
	err := k.Desk.Ledger().Rows(ctx, func(row record.Row) error {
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
