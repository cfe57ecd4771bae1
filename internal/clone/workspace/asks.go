package workspace

import (
	"context"

	"seconder/internal/clone/policyfile"
	"seconder/internal/core/policy"
	"seconder/internal/desk"
	"seconder/internal/sys/git"
)

// AsksForGate reports whether a repository has a policy that holds changes: on its target, or else in
// the checkout. It needs no init, and records nothing.
func AsksForGate(ctx context.Context, repo *git.Repo) bool {
	dir, _ := repo.Where()
	if w, err := Open(ctx, dir, desk.Read); err == nil {
		defer w.Close()
		if rules, err := w.Rules(ctx); err == nil && rules.Found {
			return rules.Mode == policy.Enforce
		}
	}
	if repo.Root == "" {
		return false
	}
	draft, err := policyfile.Working(repo.Root)
	if err != nil || !draft.Found {
		return err != nil
	}
	rules, err := policy.Parse(draft.Text)
	return err != nil || rules.Mode == policy.Enforce
}
