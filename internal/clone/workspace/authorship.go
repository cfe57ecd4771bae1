package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/git"
)

// NoteCommit records the caller as an author of HEAD, unless git only replayed that commit.
func (w *Workspace) NoteCommit(ctx context.Context) error {
	if err := w.Writable(); err != nil {
		return err
	}
	action, err := w.Repo.LastAction(ctx)
	if err != nil {
		return err
	}
	if verb, _, _ := strings.Cut(action, ": "); verb == "cherry-pick" || strings.HasSuffix(verb, "(pick)") {
		return nil
	}
	w.Store.WarmPatches(ctx)
	if err := w.note(ctx, w.Repo.Head); err != nil {
		return err
	}
	// If this fails the baseline stays, and the chain of approvals still covers what was admitted.
	_ = w.catchUp(ctx)
	return nil
}

// NoteCommitsSince records the caller as the author of the commits that were made here since HEAD's
// reflog had count entries. It stands in for the post-commit hook where a shell runs none.
func (w *Workspace) NoteCommitsSince(ctx context.Context, count int) error {
	if err := w.Writable(); err != nil {
		return err
	}
	moves, err := w.Repo.MovesSince(ctx, count)
	if err != nil {
		return err
	}
	for _, move := range moves {
		if makes(move.Action) {
			if err := w.note(ctx, move.Commit); err != nil {
				return err
			}
		}
	}
	// As in NoteCommit, a baseline that stays behind does no harm.
	_ = w.catchUp(ctx)
	return nil
}

// makes tells a reflog entry that wrote something from one that only moved or replayed.
func makes(action string) bool {
	verb, _, _ := strings.Cut(action, ": ")
	if strings.HasPrefix(verb, "commit") || verb == "revert" || verb == "am" {
		return true
	}
	rebaseSteps := []string{"(continue)", "(squash)", "(fixup)", "(reword)"}
	return slices.ContainsFunc(rebaseSteps, func(step string) bool { return strings.HasSuffix(verb, step) })
}

// note sends only hashes of the commit's lines. A commit that cannot be read is still noted by its id.
func (w *Workspace) note(ctx context.Context, id string) error {
	lines, unread := w.linesOf(ctx, id)
	if _, large := errors.AsType[*git.LimitError](unread); large {
		unread = nil
	}
	_, err := ops.NoteCommit.Call(ctx, w, ops.Commit{Commit: id, Sketch: lines.Sketch()})
	return cmp.Or(err, unread)
}

func (w *Workspace) linesOf(ctx context.Context, commit string) (facts.Lines, error) {
	change, err := facts.Resolve(ctx, w.Store, record.Proposal{Head: commit, Staged: true})
	if err != nil {
		var none facts.Lines
		return none, err
	}
	return change.Lines(ctx, true)
}
