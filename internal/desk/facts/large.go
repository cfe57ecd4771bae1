package facts

import (
	"context"
	"errors"
	"slices"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// A change that is past a limit cannot be read, but a person must still be able to decide on it.
// So it is known by its two trees alone, and the gate holds it until a person waives it.

// readTooLarge takes the place of readChange.
func (g *gatherer) readTooLarge(ctx context.Context) error {
	e, err := extentOf(ctx, g.store, g.Proposal)
	if err != nil {
		return err
	}
	g.Change, err = newChange(ctx, g.store, e.base, e.head, e.commits)
	if err != nil {
		return err
	}
	g.Change.TooLarge = g.Facts.TooLarge
	g.Change.Files = []record.File{}
	g.describeChange()
	held, err := g.heldFiles(ctx)
	if err != nil {
		return err
	}
	g.Change.text = &Text{Files: held}
	return nil
}

// heldFiles returns the change's patch for each file that a person has ever put a hold on. No waiver or pause lifts a hold,
// so a hold must be found in a change of any size.
func (g *gatherer) heldFiles(ctx context.Context) ([]patch.File, error) {
	exceptions, err := g.find(ctx, ledger.KindKey(&record.Exception{}))
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, e := range record.All[*record.Exception](exceptions) {
		if e.Kind != record.Hold {
			continue
		}
		for _, id := range e.Candidates() {
			c, err := g.candidate(ctx, id)
			if err != nil {
				return nil, err
			}
			paths = append(paths, c.Touched()...)
		}
	}
	g.read = append(g.read, ledger.KindKey(&record.Exception{}))
	var files []patch.File
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		text, err := g.store.PatchOf(ctx, g.Change.BaseTree, g.Change.Tree, path)
		if _, large := errors.AsType[*git.LimitError](err); large {
			continue
		}
		if err != nil {
			return nil, err
		}
		file, err := patch.Split(text)
		if err != nil {
			return nil, err
		}
		files = append(files, file...)
	}
	return files, nil
}
