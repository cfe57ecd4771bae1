package desk

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/archive"
	"seconder/internal/sys/ledger"
)

// Import asks to take in an export.
type Import struct {
	File *archive.File
	// Restore refuses the file unless its records can count here as they did where they were made.
	Restore bool
	// Target gives a ledger that has no target the one that stands for the file's.
	Target func(context.Context, record.Target) (record.Target, error)
}

// Imported says what became of a file's records.
type Imported struct {
	// Restored is set when they count. Otherwise they are history, which admits nothing.
	Restored bool `json:"restored"`
	Added    int  `json:"added"`
	// Present counts those that were here already.
	Present int `json:"present"`
}

// MayImport refuses an agent, and any token but an admin's.
func MayImport(by record.Caller) error {
	if by.Token == record.ScopeAdmin || (by.Token == "" && by.Kind != record.CallerAgent) {
		return nil
	}
	return RequirePerson(by, "import records")
}

// Import stores all of a file or none of it. What a file says of itself can only ever refuse a restore.
func (d *Desk) Import(ctx context.Context, by record.Caller, in Import) (Imported, error) {
	if err := MayImport(by); err != nil {
		return Imported{}, err
	} else if in.Restore && d.onServer() && in.File.From != archive.Server {
		return Imported{}, errors.New("this is a clone's export, and what was approved on one machine never counts on a server; import it without --restore, as history")
	}
	head, err := d.ledger.Head(ctx)
	if err != nil {
		return Imported{}, err
	}
	unused, err := d.unused(ctx, head)
	if err != nil {
		return Imported{}, err
	} else if unused && (in.Restore || !d.onServer()) {
		return d.restore(ctx, by, in, head)
	}
	result := Imported{Restored: in.Restore}
	err = d.ledger.Load(ctx, ledger.Guard{}, func(b *ledger.Batch) ([]ledger.Entry, error) {
		return nil, in.File.Each(func(item archive.Item) error {
			if _, objects := item.Record.(*record.Pack); objects || item.Type == archive.Pack || (in.Restore && item.Type == archive.Text) {
				return nil
			} else if item.Type == archive.Text {
				return storeText(ctx, b, item)
			} else if stored, err := b.Stored(ctx, item.Record.Header().ID); same(stored, item) || err != nil {
				result.Present++
				return err
			} else if in.Restore {
				return errors.New(map[bool]string{
					true:  "this project has a candidate already, so nothing was restored; restore into a new project, or import without --restore, as history",
					false: "this clone has records already, so nothing was restored; restore into a new clone, or import without --restore, as history",
				}[d.onServer()])
			}
			return result.addHistory(ctx, b, by, item)
		})
	})
	return result, err
}

// unused reports whether a server's project has no candidate, or a clone nothing but what init records.
func (d *Desk) unused(ctx context.Context, head int64) (bool, error) {
	if d.onServer() {
		found, err := d.ledger.Newest(ctx, head, 1, ledger.KindKey(&record.Candidate{}))
		return len(found) == 0, err
	}
	found, err := d.ledger.Find(ctx, head, targetKey())
	return int64(len(found)) == head, err
}

// same reports whether a stored row is the item's record. History is known by its id, which is a digest.
func same(stored record.Row, item archive.Item) bool {
	_, history := item.Record.(*record.History)
	return stored.Kind == item.Row.Kind && (history || bytes.Equal(stored.Body, item.Row.Body))
}

func storeText(ctx context.Context, b *ledger.Batch, item archive.Item) error {
	text, err := item.ReadText()
	if err != nil {
		return err
	}
	return b.Text(ctx, text)
}

// addHistory takes neither the id nor a key from the file. The id is a digest, so that nothing is added twice.
func (r *Imported) addHistory(ctx context.Context, b *ledger.Batch, by record.Caller, item archive.Item) (err error) {
	h := &record.History{Kind: item.Row.Kind, Body: item.Row.Body, By: by}
	if earlier, ok := item.Record.(*record.History); ok {
		h.Kind, h.Body = earlier.Kind, earlier.Body
	}
	h.Meta = ledger.Stamp("h" + string(record.DigestOf(fmt.Appendf(nil, "%s %s", h.Kind, h.Body))[:32]))
	if stored, err := b.Stored(ctx, h.ID); stored.Kind != "" || err != nil {
		r.Present++
		return err
	}
	original, err := h.Original()
	if err != nil {
		return err
	}
	r.Added++
	return b.Add(ctx, ledger.Entry{Record: h, Keys: historyKeys(original)})
}

func historyKeys(original record.Record) []ledger.Key {
	under := []ledger.Key{keys.ImportedEvent}
	var threads []string
	switch r := original.(type) {
	case *record.Candidate:
		under, threads = append(under, keys.ImportedCandidate(r.ID)), []string{r.Thread}
	case *record.Review:
		threads = []string{r.Thread}
	case *record.Disposal:
		threads = []string{r.Thread}
	case *record.Exception:
		threads = r.Threads
	case *record.Defect, *record.Target, *record.Roster, *record.Forgetting:
	default:
		return nil
	}
	for _, thread := range threads {
		under = append(under, keys.ImportedThread(thread))
	}
	return under
}
