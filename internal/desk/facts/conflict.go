package facts

import (
	"context"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// withChoices returns the automatic merge to compare a merge commit with. At a conflict that it cannot
// mark, such as an edit against a deletion, git leaves one side's file. Keeping that is a choice, so the
// other side's is put there and the choice shows.
func withChoices(ctx context.Context, store *git.Store, merged, result, ours, theirs string) (string, error) {
	paths, err := store.Conflicts(ctx, ours, theirs)
	if err != nil {
		return "", err
	}
	trees := []string{result, merged}
	for _, id := range []string{ours, theirs} {
		side, err := store.Commit(ctx, id)
		if err != nil {
			return "", err
		}
		trees = append(trees, side.Tree)
	}
	others := map[string]record.Version{}
	for _, path := range paths {
		var at [4]record.Version
		for i, tree := range trees {
			if at[i], err = store.Lookup(ctx, tree, path); err != nil {
				return "", err
			}
		}
		if others[path] = at[1]; at[0] == at[1] {
			if others[path] = at[3]; at[3] == at[0] {
				others[path] = at[2]
			}
		}
	}
	return store.Overlay(ctx, merged, others)
}
