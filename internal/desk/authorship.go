package desk

import (
	"context"
	"errors"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// NoteCommit records who made a commit, so that they count as an author wherever its lines turn up.
func (d *Desk) NoteCommit(ctx context.Context, by record.Caller, id string, lines record.Sketch) error {
	if !git.IsID(id) || len(lines) > 1024 {
		return errors.New("a commit is noted by its full id, with a sample of its lines; see the post-commit hook")
	}
	return d.add(ctx, func() ledger.Entry {
		note := &record.Commit{Meta: ledger.NewMeta("m"), Commit: id, Sketch: lines, By: by}
		return ledger.Entry{Record: note, Keys: keys.OfCommit(note)}
	})
}

// Made reports whether the caller is known to have made one of the change's commits.
func (d *Desk) Made(ctx context.Context, by record.Caller, p record.Proposal) (bool, error) {
	change, err := facts.Resolve(ctx, d.store, p)
	if err != nil {
		return false, err
	}
	newest, err := d.ledger.Head(ctx)
	if err != nil {
		return false, err
	}
	makers, err := change.Makers(ctx, d.ledger, newest)
	// A reviewer that the author started descends from it, and must not become an author by stopping.
	by.Above = nil
	by.OtherSessions = nil
	by.SessionLags = false
	return slices.ContainsFunc(makers, by.ActsFor), err
}
