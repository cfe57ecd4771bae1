package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
)

// branch is what the user named, as it stood when the landing began.
type branch struct {
	name, head string
	// ref is empty unless it is a local branch.
	ref string
}

// composition is the branches put on one tip of the target.
type composition struct {
	desk.Landing
	// tip is empty when the remote lacks the target.
	tip string
	// branches are those that add something, and notes name the others.
	branches []string
	notes    []string
}

func resolve(ctx context.Context, w *workspace.Workspace, names []string) ([]branch, error) {
	if len(names) == 0 {
		if w.Repo.Head == "" {
			return nil, errors.New("this branch has no commit yet; commit your work, or name a branch")
		}
		return []branch{{name: cmp.Or(record.ShortRef(w.Repo.Branch), "HEAD"), head: w.Repo.Head, ref: w.Repo.Branch}}, nil
	}
	var branches []branch
	for _, name := range names {
		// Git would prefer a tag of the same name.
		b := branch{name: name, ref: "refs/heads/" + name}
		local, err := w.Repo.Refs(ctx, b.ref)
		if err != nil {
			return nil, err
		}
		b.head = local[b.ref]
		if b.head == "" {
			if b.head, err = w.Repo.Resolve(ctx, name); err != nil {
				return nil, fmt.Errorf("there is no branch or commit %q here; list the branches with git branch --all", name)
			}
			b.ref = w.Repo.BranchOf(ctx, name)
			b.name = cmp.Or(record.ShortRef(b.ref), name)
		}
		if !slices.Contains(branches, b) {
			branches = append(branches, b)
		}
	}
	return branches, nil
}

// compose puts the branches on tip in order. The result always has tip in its history.
func (l *lander) compose(ctx context.Context, tip string) (*composition, error) {
	c, at := &composition{tip: tip}, tip
	for _, b := range l.branches {
		onto := l.onto(b, c.branches)
		next, err := l.add(ctx, at, onto, b)
		if err != nil {
			return nil, err
		}
		if next == at {
			c.notes = append(c.notes, fmt.Sprintf("%s already has all of %s", onto, b.name))
			continue
		}
		step := desk.Step{Name: b.name, Proposal: record.Proposal{Head: next, Branch: b.ref}}
		if at != tip {
			step.Proposal.Start = at
		}
		if next != b.head {
			step.Written = &record.Proposal{Head: b.head, Branch: b.ref}
		}
		c.Steps = append(c.Steps, step)
		c.branches = append(c.branches, b.name)
		at = next
	}
	whole, err := l.w.Propose(ctx, workspace.Ask{Range: at})
	if err != nil {
		return nil, err
	}
	c.Whole = whole
	for i := range c.Steps {
		step := &c.Steps[i]
		for _, p := range []*record.Proposal{&step.Proposal, step.Written} {
			if p != nil {
				p.Target, p.Tip, p.PolicyCommit = c.Whole.Target, c.Whole.Tip, c.Whole.PolicyCommit
			}
		}
		hides, err := l.mergeHides(ctx, *step)
		if err != nil {
			return nil, err
		}
		if !hides {
			step.Written = nil
		}
	}
	if len(c.Steps) == 1 {
		// A single branch is the whole, and stays a step only if it must also be judged as it was written.
		c.Whole = c.Steps[0].Proposal
		if c.Steps[0].Written == nil {
			c.Steps = nil
		}
	}
	return c, nil
}

// mergeHides reports whether the branch builds on an earlier change. Its merge is one link, in which
// the gate would see neither that change nor what holds it.
func (l *lander) mergeHides(ctx context.Context, step desk.Step) (bool, error) {
	if step.Written == nil {
		return false, nil
	}
	written, err := ops.Decide.Call(ctx, l.w, *step.Written)
	if err != nil {
		return true, err
	}
	if written.Follows {
		return true, nil
	}
	merged, err := ops.Decide.Call(ctx, l.w, step.Proposal)
	if err != nil {
		return true, err
	}
	seen := recordsOf(merged)
	return slices.ContainsFunc(recordsOf(written), func(id string) bool { return !slices.Contains(seen, id) }), nil
}

// recordsOf returns the ids of the reviews and exceptions that a decision took into account.
func recordsOf(d gate.Decision) (ids []string) {
	for _, r := range d.Reviews {
		ids = append(ids, r.ID)
	}
	for _, e := range d.Exceptions {
		ids = append(ids, e.ID)
	}
	return ids
}

// onto names what the next branch is put on.
func (l *lander) onto(b branch, before []string) string {
	target := l.targetName()
	if b.name == target {
		target = l.trackingName()
	}
	return strings.Join(append([]string{target}, before...), " with ")
}

// add returns the commit that holds both at and the branch, which is at if the branch brings nothing.
func (l *lander) add(ctx context.Context, at, onto string, b branch) (string, error) {
	store := l.w.Store
	had, err := store.IsAncestor(ctx, b.head, at)
	if err != nil {
		return "", err
	}
	if had {
		return at, nil
	}
	forward, err := store.IsAncestor(ctx, at, b.head)
	if err != nil {
		return "", err
	}
	if forward {
		return b.head, nil
	}
	ours, err := store.Commit(ctx, at)
	if err != nil {
		return "", err
	}
	theirs, err := store.Commit(ctx, b.head)
	if err != nil {
		return "", err
	}
	tree, conflicts, err := store.Combine(ctx, ours, theirs)
	if err != nil {
		if store.Shallow() {
			return "", fmt.Errorf("cannot merge %s into %s in this shallow clone: %w; run git fetch --unshallow", b.name, onto, err)
		}
		return "", fmt.Errorf("cannot merge %s into %s: %w; rebase it onto %s", b.name, onto, err, l.trackingName())
	}
	switch tree {
	case "":
		return "", l.conflict(b, onto, conflicts)
	case ours.Tree:
		return at, nil
	}
	message := fmt.Sprintf("Merge branch '%s'", b.name)
	if b.ref == "" {
		message = fmt.Sprintf("Merge commit '%.12s'", b.head)
	}
	merge, err := l.w.Repo.CommitTree(ctx, tree, message, at, b.head)
	if err != nil {
		return "", fmt.Errorf("cannot make the commit that merges %s: %w", b.name, err)
	}
	return merge, nil
}

func (l *lander) conflict(b branch, onto string, paths []string) error {
	const shown = 20
	var files strings.Builder
	for _, path := range paths[:min(len(paths), shown)] {
		fmt.Fprintf(&files, "\n  %s", strings.ReplaceAll(path, "\n", `\n`))
	}
	if len(paths) > shown {
		fmt.Fprintf(&files, "\n  and %d more", len(paths)-shown)
	}
	cure := "rebase it"
	if onto != l.onto(b, nil) {
		cure = "land the others without it, and then rebase it"
	}
	return fmt.Errorf("%s conflicts with %s, so nothing landed%s\n%s: %s", b.name, onto, files.String(), cure,
		command("git rebase", l.trackingName(), b.name))
}
