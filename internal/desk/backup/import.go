package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/archive"
	"seconder/internal/sys/ledger"
)

// Import asks to take in an export.
type Import struct {
	File *archive.File
	// Restore refuses the file unless its records can count here as they did where they were made.
	Restore bool
	// Target gives a ledger that has no target the one that stands for the file's target.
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

// MayImport refuses an agent, and any token that lacks the admin scope.
func MayImport(by record.Caller) error {
	if by.Token == record.ScopeAdmin || (by.Token == "" && by.Kind != record.CallerAgent) {
		return nil
	}
	return desk.RequirePerson(by, "import records")
}

// Import stores all of a file or none of it. What a file says of itself can only ever refuse a restore.
func (k Keeper) Import(ctx context.Context, by record.Caller, in Import) (Imported, error) {
	if err := MayImport(by); err != nil {
		return Imported{}, err
	}
	if in.Restore && k.Desk.OnServer() && in.File.From != archive.Server {
		return Imported{}, errors.New("this is a clone's export, and what was approved on one machine never counts on a server; " +
			"import it without --restore, as history")
	}
	head, err := k.Desk.Ledger().Head(ctx)
	if err != nil {
		return Imported{}, err
	}
	unused, err := k.unused(ctx, head)
	if err != nil {
		return Imported{}, err
	}
	if unused && (in.Restore || !k.Desk.OnServer()) {
		return k.restore(ctx, by, in, head)
	}
	m := merger{Imported: Imported{Restored: in.Restore}, by: by, server: k.Desk.OnServer()}
	err = k.Desk.Ledger().Load(ctx, ledger.Guard{}, func(b *ledger.Batch) ([]ledger.Entry, error) {
		return nil, in.File.Each(func(item archive.Item) error { return m.take(ctx, b, item) })
	})
	return m.Imported, err
}

// merger takes a file into a ledger that is in use. New records become history there,
// so a restore succeeds only if it brings none.
type merger struct {
	Imported
	by     record.Caller
	server bool
}

func (m *merger) take(ctx context.Context, b *ledger.Batch, item archive.Item) error {
	if holdsObjects(item) {
		return nil
	}
	if item.Type == archive.Text {
		if m.Restored {
			return nil
		}
		return storeText(ctx, b, item)
	}
	stored, err := b.Stored(ctx, item.Record.Header().ID)
	if err != nil {
		return err
	}
	switch {
	case same(stored, item):
		m.Present++
		return nil
	case m.Restored && m.server:
		return errors.New("this project has a candidate already, so nothing was restored; " +
			"restore into a new project, or import without --restore, as history")
	case m.Restored:
		return errors.New("this clone has records already, so nothing was restored; " +
			"restore into a new clone, or import without --restore, as history")
	}
	return m.addHistory(ctx, b, item)
}

// holdsObjects reports whether an item is a git pack, or the record that names one.
func holdsObjects(item archive.Item) bool {
	_, namesPack := item.Record.(*record.Pack)
	return namesPack || item.Type == archive.Pack
}

// unused reports whether a server's project has no candidate, or a clone nothing but what init records.
func (k Keeper) unused(ctx context.Context, head int64) (bool, error) {
	if k.Desk.OnServer() {
		found, err := k.Desk.Ledger().Newest(ctx, head, 1, ledger.KindKey(&record.Candidate{}))
		return len(found) == 0, err
	}
	found, err := k.Desk.Ledger().Find(ctx, head, ledger.KindKey(&record.Target{}))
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
func (m *merger) addHistory(ctx context.Context, b *ledger.Batch, item archive.Item) error {
	h := &record.History{Kind: item.Row.Kind, Body: item.Row.Body, By: m.by}
	if earlier, ok := item.Record.(*record.History); ok {
		h.Kind = earlier.Kind
		h.Body = earlier.Body
	}
	digest := record.DigestOf(fmt.Appendf(nil, "%s %s", h.Kind, h.Body))
	h.Meta = ledger.Stamp("h" + string(digest[:32]))
	stored, err := b.Stored(ctx, h.ID)
	if err != nil {
		return err
	}
	if stored.Kind != "" {
		m.Present++
		return nil
	}
	original, err := h.Original()
	if err != nil {
		return err
	}
	m.Added++
	return b.Add(ctx, ledger.Entry{Record: h, Keys: historyKeys(original)})
}

func historyKeys(original record.Record) []ledger.Key {
	under := []ledger.Key{keys.ImportedEvent}
	var threads []string
	switch r := original.(type) {
	case *record.Candidate:
		under = append(under, keys.ImportedCandidate(r.ID))
		threads = []string{r.Thread}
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
