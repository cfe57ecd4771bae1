package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/sys/archive"
	"seconder/internal/sys/ledger"
)

// restore stores a file's records as they were, in a ledger that was unused at head.
func (k Keeper) restore(ctx context.Context, by record.Caller, in Import, head int64) (Imported, error) {
	// A server installs packs from its ledger, where one that git refuses would stop the project for good.
	take := k.Desk.Store().Install
	if k.Desk.OnServer() {
		take = k.Desk.Store().Verify
	}
	var theirs *record.Target
	err := in.File.Each(func(item archive.Item) error {
		if t, ok := item.Record.(*record.Target); ok {
			theirs = t
		}
		if item.Type != archive.Pack {
			return nil
		}
		if err := take(ctx, item.Content); err != nil {
			return fmt.Errorf("cannot take the export's git objects, so no record was stored: %w\n"+
				"check that the export is of this repository", err)
		}
		return nil
	})
	if err != nil {
		return Imported{}, err
	}
	target, err := k.targetAfter(ctx, by, in, theirs)
	if err != nil {
		return Imported{}, err
	}
	r := restoration{Imported: Imported{Restored: true}, server: k.Desk.OnServer()}
	guard := ledger.Guard{
		After: head,
		Keys:  []ledger.Key{ledger.KindKey(&record.Target{}), ledger.KindKey(&record.Candidate{}), ledger.KindKey(&record.Exception{})},
	}
	err = k.Desk.Ledger().Load(ctx, guard, func(b *ledger.Batch) ([]ledger.Entry, error) {
		err := in.File.Each(func(item archive.Item) error { return r.take(ctx, b, item) })
		if err != nil {
			return nil, err
		}
		if in.File.Format < archive.WithObjections {
			if err := b.FileObjections(ctx); err != nil {
				return nil, err
			}
		}
		if target != nil && r.Added > 0 {
			if err := b.Add(ctx, ledger.Entry{Record: target}); err != nil {
				return nil, err
			}
		}
		return r.owed, nil
	})
	if errors.Is(err, ledger.ErrStale) {
		err = errors.New("work was recorded here during the import, so no record was stored; try again")
	}
	return r.Imported, err
}

// targetAfter returns the record that must follow the file's records to keep the target as it is here, or nil.
func (k Keeper) targetAfter(ctx context.Context, by record.Caller, in Import, theirs *record.Target) (*record.Target, error) {
	own, err := k.Desk.Target(ctx)
	if err != nil {
		return nil, err
	}
	if theirs == nil {
		return nil, nil
	}
	if own == nil && in.Target != nil {
		chosen, err := in.Target(ctx, *theirs)
		if err != nil {
			return nil, err
		}
		own = &chosen
	}
	if own == nil || (own.Remote == theirs.Remote && own.Branch == theirs.Branch) {
		return nil, nil
	}
	own.Meta = ledger.NewMeta("t")
	own.By = by
	return own, nil
}

// restoration takes a file into an unused ledger.
type restoration struct {
	Imported
	server bool
	// owed are the assignments that nothing has closed, for which a server must call a worker.
	owed []ledger.Entry
}

func (r *restoration) take(ctx context.Context, b *ledger.Batch, item archive.Item) error {
	if holdsObjects(item) && !r.server {
		return nil // A clone has them in its store.
	}
	if item.Type != archive.Record {
		return storeText(ctx, b, item)
	}
	id := item.Record.Header().ID
	stored, err := b.Stored(ctx, id)
	if err != nil {
		return err
	}
	switch {
	case same(stored, item):
		r.Present++
		return nil
	case stored.Kind != "":
		return fmt.Errorf("another record here has the id %q, so no record was stored; restore into a new project or clone", id)
	}
	switch rec := item.Record.(type) {
	case *record.Assignment:
		r.owed = append(r.owed, ledger.Entry{Record: rec})
	case *record.Close:
		r.owed = slices.DeleteFunc(r.owed, func(e ledger.Entry) bool { return e.Record.Header().ID == rec.Assignment })
	}
	r.Added++
	return b.Restore(ctx, item.Record, item.Row)
}
