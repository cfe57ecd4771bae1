package workspace

import (
	"context"
	"slices"
	"strings"
)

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
			if err := w.Desk.NoteCommit(ctx, w.Caller, move.Commit); err != nil {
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
	return strings.HasPrefix(verb, "commit") || verb == "revert" || verb == "am" ||
		slices.ContainsFunc([]string{"(continue)", "(squash)", "(fixup)", "(reword)"}, func(step string) bool { return strings.HasSuffix(verb, step) })
}
