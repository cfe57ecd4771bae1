package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/desk"
	"seconder/internal/record"
	"seconder/internal/workspace"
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
		if b.head = local[b.ref]; b.head == "" {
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
		onto := strings.Join(append([]string{l.targetName()}, c.branches...), " with ")
		next, err := l.add(ctx, at, onto, b)
		if err != nil {
			return nil, err
		} else if next == at {
			c.notes = append(c.notes, fmt.Sprintf("%s already has all of %s", onto, b.name))
			continue
		}
		step := desk.Step{Name: b.name, Proposal: record.Proposal{Head: next, Branch: b.ref}}
		if at != tip {
			step.Proposal.Start = at
		}
		c.Steps, c.branches, at = append(c.Steps, step), append(c.branches, b.name), next
	}
	var err error
	if c.Whole, err = l.w.Propose(ctx, workspace.Ask{Range: at}); err != nil {
		return nil, err
	}
	for i := range c.Steps {
		p := &c.Steps[i].Proposal
		p.Target, p.Tip, p.Trunk = c.Whole.Target, c.Whole.Tip, c.Whole.Trunk
	}
	if len(c.Steps) == 1 {
		c.Whole, c.Steps = c.Steps[0].Proposal, nil
	}
	return c, nil
}

// add returns the commit that holds both at and the branch, which is at if the branch brings nothing.
func (l *lander) add(ctx context.Context, at, onto string, b branch) (string, error) {
	store := l.w.Store
	if had, err := store.IsAncestor(ctx, b.head, at); had || err != nil {
		return at, err
	}
	if forward, err := store.IsAncestor(ctx, at, b.head); forward || err != nil {
		return b.head, err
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
	switch {
	case err != nil && store.Shallow():
		return "", fmt.Errorf("cannot merge %s into %s in this shallow clone: %w; run git fetch --unshallow", b.name, onto, err)
	case err != nil:
		return "", fmt.Errorf("cannot merge %s into %s: %w; rebase it onto %s", b.name, onto, err, l.trackingName())
	case tree == "":
		return "", l.conflict(b, onto, conflicts)
	case tree == ours.Tree:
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
	if onto != l.targetName() {
		cure = "land the others without it, and then rebase it"
	}
	return fmt.Errorf("%s conflicts with %s, so nothing landed%s\n%s: %s", b.name, onto, files.String(), cure,
		command("git rebase", l.trackingName(), b.name))
}
