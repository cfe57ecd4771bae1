// Package facts gathers the facts for a decision: what a change is, which stored candidates are
// that same change or a link of it, and which threads it continues.
package facts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// ErrShallow means that the clone lacks the history that would show where the change begins.
var ErrShallow = errors.New("this shallow clone has no merge base with the target; run git fetch --unshallow")

// Change is a span with the commits that make it, parents first.
type Change struct {
	record.Span
	Commits []git.Commit

	store *git.Store
	text  *Text
	// fleeting has the text of the span's Fleeting once that is found, and between the versions that bring it.
	found    bool
	fleeting []*fleetingFile
	between  []record.File
	// lines remembers what Lines has returned.
	lines map[bool]Lines
}

// Resolve works out the change that a proposal names.
func Resolve(ctx context.Context, store *git.Store, p record.Proposal) (*Change, error) {
	base, head, commits, err := ends(ctx, store, p)
	if err != nil {
		return nil, err
	}
	return between(ctx, store, base, head, commits)
}

// ends returns the commits at which a proposal's change begins and ends, and those that make it.
func ends(ctx context.Context, store *git.Store, p record.Proposal) (base, head string, commits []git.Commit, err error) {
	last, err := store.Commit(ctx, p.Head)
	if err != nil {
		return "", "", nil, err
	}
	commits = []git.Commit{last}
	if !p.Staged {
		if commits, err = store.Between(ctx, last.ID, p.Tip, p.PolicyCommit, p.Start); err != nil {
			return "", "", nil, err
		}
	}
	if len(commits) == 0 {
		return last.ID, last.ID, nil, nil
	}
	base, err = baseOf(ctx, store, p, commits)
	return base, last.ID, commits, err
}

// Stored returns the change that a candidate holds.
func Stored(ctx context.Context, store *git.Store, c *record.Candidate) (change *Change, err error) {
	change = &Change{Span: c.Span, store: store, lines: map[bool]Lines{}}
	if c.TooLarge != "" {
		change.text = &Text{}
	} else if len(c.Transient)+len(c.Fleeting) > 0 {
		change.Commits, err = store.Between(ctx, c.Head, c.Base, c.Proposal.Tip, c.Proposal.PolicyCommit)
	}
	return change, err
}

// baseOf returns what the commits stand on. Where that is several commits, none an ancestor of
// another, it is their automatic merge.
func baseOf(ctx context.Context, store *git.Store, p record.Proposal, commits []git.Commit) (string, error) {
	seen := map[string]bool{}
	var below []string
	for _, c := range commits {
		seen[c.ID] = true
		for _, parent := range c.Parents {
			if !seen[parent] {
				seen[parent], below = true, append(below, parent)
			}
		}
	}
	if store.Shallow() && !p.Staged {
		if err := requireHistory(ctx, store, p, below); err != nil {
			return "", err
		}
	}
	bases, err := store.Independent(ctx, below)
	if err != nil || len(bases) == 0 {
		return "", err
	}
	// The order decides which side of a conflict comes first.
	slices.SortFunc(bases, func(a, b string) int { return slices.Index(below, a) - slices.Index(below, b) })
	base := bases[0]
	for _, other := range bases[1:] {
		tree, clean, err := store.Merge(ctx, base, other)
		if err == nil && !clean && p.Staged {
			tree, err = withChoices(ctx, store, tree, commits[0].Tree, base, other)
		}
		if err != nil {
			return "", fmt.Errorf("merge the change's bases: %w", err)
		}
		if base, err = store.MakeCommit(tree, "Automatic merge", base, other); err != nil {
			return "", err
		}
	}
	return base, nil
}

// requireHistory refuses a change that ends at the clone's cut and not at the target.
func requireHistory(ctx context.Context, store *git.Store, p record.Proposal, below []string) error {
	for _, id := range below {
		present, err := store.Has(ctx, id)
		if err != nil {
			return err
		} else if !present {
			return ErrShallow
		}
		beyond, err := store.Between(ctx, id, p.Tip, p.PolicyCommit, p.Start)
		if err != nil {
			return err
		} else if len(beyond) > 0 {
			return ErrShallow
		}
	}
	if len(below) == 0 && p.Tip != "" {
		return ErrShallow
	}
	return nil
}

func newChange(ctx context.Context, store *git.Store, base, head string, commits []git.Commit) (*Change, error) {
	from, err := store.Commit(ctx, base)
	if err != nil {
		return nil, err
	}
	to, err := store.Commit(ctx, head)
	if err != nil {
		return nil, err
	}
	span := record.Span{Base: base, Head: head, BaseTree: from.Tree, Tree: to.Tree}
	return &Change{Span: span, Commits: commits, store: store, lines: map[bool]Lines{}}, nil
}

func between(ctx context.Context, store *git.Store, base, head string, commits []git.Commit) (*Change, error) {
	c, err := newChange(ctx, store, base, head, commits)
	if err != nil {
		return nil, err
	}
	if c.Files, err = store.Files(ctx, c.BaseTree, c.Tree); err != nil || len(commits) < 2 {
		return c, err
	}
	return c, c.findPassing(ctx)
}

// findPassing collects what the commits put at paths that the net change leaves alone.
func (c *Change) findPassing(ctx context.Context) error {
	for _, commit := range c.Commits {
		made, err := madeBy(ctx, c.store, commit)
		if err != nil {
			return err
		}
		for _, f := range made {
			if _, net := fileAt(c.Files, f.Path); net || f.New.ID == "" {
				continue
			}
			if f.Old, err = c.store.Lookup(ctx, c.BaseTree, string(f.Path)); err != nil {
				return err
			}
			if f.Old != f.New {
				c.Transient = append(c.Transient, f)
			}
		}
	}
	slices.SortFunc(c.Transient, func(a, b record.File) int {
		return strings.Compare(string(a.Path)+"\x00"+a.New.ID+a.New.Mode, string(b.Path)+"\x00"+b.New.ID+b.New.Mode)
	})
	if c.Transient = slices.Compact(c.Transient); len(c.Files)+len(c.Transient) > git.MaxFiles {
		return &git.LimitError{Limit: "20,000 files"}
	}
	return nil
}

// madeBy returns the files in which a commit differs from all of its parents.
func madeBy(ctx context.Context, store *git.Store, commit git.Commit) ([]record.File, error) {
	return madeAmong(ctx, store, commit, store.Files)
}

// madeAmong is madeBy with another way to list the files in which two trees differ.
func madeAmong(ctx context.Context, store *git.Store, commit git.Commit, list func(ctx context.Context, from, to string) ([]record.File, error)) ([]record.File, error) {
	parents := commit.Parents
	if len(parents) == 0 {
		parents = []string{""}
	}
	var made []record.File
	for i, id := range parents {
		parent, err := store.Commit(ctx, id)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			files, err := list(ctx, parent.Tree, commit.Tree)
			if err != nil {
				return nil, err
			}
			made = slices.Clone(files)
			continue
		}
		var differing []record.File
		for _, f := range made {
			if theirs, err := store.Lookup(ctx, parent.Tree, string(f.Path)); err != nil {
				return nil, err
			} else if theirs != f.New {
				differing = append(differing, f)
			}
		}
		made = differing
	}
	return made, nil
}

// fileAt searches files, which are in the order of their paths.
func fileAt(files []record.File, path record.Path) (record.File, bool) {
	i, ok := slices.BinarySearchFunc(files, path, func(f record.File, path record.Path) int { return strings.Compare(string(f.Path), string(path)) })
	if !ok {
		return record.File{}, false
	}
	return files[i], true
}

// Stretch returns the part of the change between two of its commits. from may be its base.
func (c *Change) Stretch(ctx context.Context, from, to string) (*Change, error) {
	if from == c.Base && to == c.Head {
		return c, nil
	}
	wanted, had := c.ancestors(to), c.ancestors(from)
	commits := slices.DeleteFunc(slices.Clone(c.Commits), func(commit git.Commit) bool { return !wanted[commit.ID] || had[commit.ID] })
	return between(ctx, c.store, from, to, commits)
}

func (c *Change) ancestors(id string) map[string]bool {
	found := map[string]bool{id: true}
	for _, commit := range slices.Backward(c.Commits) {
		if found[commit.ID] {
			for _, parent := range commit.Parents {
				found[parent] = true
			}
		}
	}
	return found
}

// Message returns the commits' messages, oldest first, as reviewers get them.
func (c *Change) Message() string {
	messages := make([]string, len(c.Commits))
	for i, commit := range c.Commits {
		messages[i] = record.Reviewed(commit.Message)
	}
	return strings.Join(messages, "\n\n")
}
