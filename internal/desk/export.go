package desk

import (
	"context"
	"errors"
	"io"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/sys/archive"
)

func (d *Desk) onServer() bool { return d.store.Shared != nil }

// Export writes the ledger as it stands, with its texts and the candidates' objects. Those are stored no
// later than the records that name them, and so are read after the records.
func (d *Desk) Export(ctx context.Context, to io.Writer) error {
	if d.ledger == nil {
		return errors.New("this clone has no ledger, so there is nothing to export; for a server's project, give --project")
	}
	out, err := archive.NewWriter(to, map[bool]archive.Origin{true: archive.Server, false: archive.Clone}[d.onServer()])
	if err != nil {
		return err
	}
	packs := map[record.Digest]bool{}
	err = d.ledger.Rows(ctx, func(row record.Row) error {
		r, err := row.Decode()
		if errors.Is(err, record.ErrUnknownKind) {
			return errors.Join(err, errors.New("the ledger is from a newer seconder than this one; upgrade seconder"))
		} else if err != nil {
			return err
		} else if pack, ok := r.(*record.Pack); ok {
			packs[pack.Content] = true
		}
		return out.Record(row)
	})
	if err == nil {
		err = d.ledger.Texts(ctx, func(digest record.Digest, text string) error {
			return out.Content(map[bool]archive.Type{true: archive.Pack, false: archive.Text}[packs[digest]], strings.NewReader(text))
		})
	}
	if err == nil && !d.onServer() {
		err = d.store.Packs(func(pack io.Reader) error { return out.Content(archive.Pack, pack) })
	}
	if err != nil {
		return err
	}
	return out.Close()
}
