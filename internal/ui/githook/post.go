package githook

import (
	"context"
	"fmt"

	"seconder/internal/clone/setup"
	"seconder/internal/clone/workspace"
	"seconder/internal/desk"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/git"
)

// PostCommit notes who made the commit.
func PostCommit(ctx context.Context, dir string) error {
	if caller.InsideReviewer() {
		return nil
	}
	if err := noteCommit(ctx, dir); err != nil {
		return fmt.Errorf("the commit was made, but its author was not noted: %w", err)
	}
	return nil
}

func noteCommit(ctx context.Context, dir string) error {
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err != nil {
		return err
	}
	defer w.Close()
	_ = setup.NotePlace(ctx, w.Repo) // Where this fails, doctor names the worktrees that go without hooks.
	return w.NoteCommit(ctx)
}

// PostCheckout gives a new worktree its hooks. Git names no previous commit for one.
func PostCheckout(ctx context.Context, dir, previous string) error {
	if present(previous) != "" {
		return nil
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	if err := setup.NotePlace(ctx, repo); err != nil {
		return fmt.Errorf("pushes from the new worktree may not be gated: %w; run seconder init", err)
	}
	return nil
}
