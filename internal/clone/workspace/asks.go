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
	if mode, found := modeOnTarget(ctx, repo); found {
		return mode == policy.Enforce
	}
	if repo.Root == "" {
		return false
	}
	// A policy that cannot be read holds every change.
	draft, err := policyfile.Working(repo.Root)
	if err != nil {
		return true
	}
	if !draft.Found {
		return false
	}
	rules, err := policy.Parse(draft.Text)
	if err != nil {
		return true
	}
	return rules.Mode == policy.Enforce
}

// modeOnTarget returns the mode of the target's policy, if the target can be read and has one.
func modeOnTarget(ctx context.Context, repo *git.Repo) (mode policy.Mode, found bool) {
	dir, _ := repo.Where()
	w, err := Open(ctx, dir, desk.Read)
	if err != nil {
		return "", false
	}
	defer w.Close()
	rules, err := w.Rules(ctx)
	if err != nil {
		return "", false
	}
	return rules.Mode, rules.Found
}
