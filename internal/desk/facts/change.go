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
	// found is set once the span's Fleeting is filled in. fleeting then has the text of those lines,
	// and between has the versions of files that bring them.
	found    bool
	fleeting []*fleetingFile
	between  []record.File
	// lines remembers what Lines has returned.
	lines map[bool]Lines
}

// Resolve works out the change that a proposal names.
func Resolve(ctx context.Context, store *git.Store, p record.Proposal) (*Change, error) {
	e, err := extentOf(ctx, store, p)
	if err != nil {
		return nil, err
	}
	return between(ctx, store, e.base, e.head, e.commits)
}

// extent is the commits at which a change begins and ends, and those that make it.
type extent struct {
	base, head string
	commits    []git.Commit
}

func extentOf(ctx context.Context, store *git.Store, p record.Proposal) (extent, error) {
	last, err := store.Commit(ctx, p.Head)
	if err != nil {
		return extent{}, err
	}
	commits := []git.Commit{last}
	if !p.Staged {
		commits, err = store.Between(ctx, last.ID, p.Tip, p.PolicyCommit, p.Start)
		if err != nil {
			return extent{}, err
		}
	}
	if len(commits) == 0 {
		return extent{base: last.ID, head: last.ID}, nil
	}
	base, err := baseOf(ctx, store, p, commits)
	if err != nil {
		return extent{}, err
	}
	return extent{base: base, head: last.ID, commits: commits}, nil
}

// Stored returns the change that a candidate holds. Its commits are read only if something passes through them.
func Stored(ctx context.Context, store *git.Store, c *record.Candidate) (*Change, error) {
	change := &Change{Span: c.Span, store: store, lines: map[bool]Lines{}}
	if c.TooLarge != "" {
		change.text = &Text{}
		return change, nil
	}
	if len(c.Transient)+len(c.Fleeting) == 0 {
		return change, nil
	}
	var err error
	change.Commits, err = store.Between(ctx, c.Head, c.Base, c.Proposal.Tip, c.Proposal.PolicyCommit)
	return change, err
}

// baseOf returns what the commits stand on. Where that is several commits, none an ancestor of
// another, it is their automatic merge.
func baseOf(ctx context.Context, store *git.Store, p record.Proposal, commits []git.Commit) (string, error) {
	below := parentsOutside(commits)
	if store.Shallow() && !p.Staged {
		if err := requireHistory(ctx, store, p, below); err != nil {
			return "", err
		}
	}
	bases, err := store.Independent(ctx, below)
	if err != nil {
		return "", err
	}
	if len(bases) == 0 {
		return "", nil
	}
	// The order decides which side of a conflict comes first.
	slices.SortFunc(bases, func(a, b string) int { return slices.Index(below, a) - slices.Index(below, b) })
	base := bases[0]
	for _, other := range bases[1:] {
		tree, clean, err := store.Merge(ctx, base, other)
		if err != nil {
			return "", fmt.Errorf("merge the change's bases: %w", err)
		}
		if !clean && p.Staged {
			tree, err = withChoices(ctx, store, tree, commits[0].Tree, base, other)
			if err != nil {
				return "", fmt.Errorf("merge the change's bases: %w", err)
			}
		}
		base, err = store.MakeCommit(tree, "Automatic merge", base, other)
		if err != nil {
			return "", err
		}
	}
	return base, nil
}

// parentsOutside returns the commits' parents that are not among them. The commits come parents first.
func parentsOutside(commits []git.Commit) []string {
	seen := map[string]bool{}
	var outside []string
	for _, c := range commits {
		seen[c.ID] = true
		for _, parent := range c.Parents {
			if !seen[parent] {
				seen[parent] = true
				outside = append(outside, parent)
			}
		}
	}
	return outside
}

// requireHistory refuses a change that ends at the clone's cut and not at the target.
func requireHistory(ctx context.Context, store *git.Store, p record.Proposal, below []string) error {
	for _, id := range below {
		present, err := store.Has(ctx, id)
		if err != nil {
			return err
		}
		if !present {
			return ErrShallow
		}
		beyond, err := store.Between(ctx, id, p.Tip, p.PolicyCommit, p.Start)
		if err != nil {
			return err
		}
		if len(beyond) > 0 {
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

// between returns the change from base to head, with its files.
func between(ctx context.Context, store *git.Store, base, head string, commits []git.Commit) (*Change, error) {
	c, err := newChange(ctx, store, base, head, commits)
	if err != nil {
		return nil, err
	}
	c.Files, err = store.Files(ctx, c.BaseTree, c.Tree)
	if err != nil {
		return c, err
	}
	// Nothing can pass through a single commit.
	if len(commits) < 2 {
		return c, nil
	}
	return c, c.findTransient(ctx)
}

// fileLister lists the files in which two trees differ.
type fileLister func(ctx context.Context, from, to string) ([]record.File, error)

// findTransient collects what the commits put at paths that the net change leaves alone.
func (c *Change) findTransient(ctx context.Context) error {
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
	c.Transient = slices.Compact(c.Transient)
	if len(c.Files)+len(c.Transient) > git.MaxFiles {
		return &git.LimitError{Limit: "20,000 files"}
	}
	return nil
}

// madeBy returns the files in which a commit differs from all of its parents.
func madeBy(ctx context.Context, store *git.Store, commit git.Commit) ([]record.File, error) {
	return madeAmong(ctx, store, commit, store.Files)
}

// madeAmong is madeBy with another way to list the files in which two trees differ.
func madeAmong(ctx context.Context, store *git.Store, commit git.Commit, list fileLister) ([]record.File, error) {
	parents := commit.Parents
	if len(parents) == 0 {
		parents = []string{""}
	}
	first, err := store.Commit(ctx, parents[0])
	if err != nil {
		return nil, err
	}
	files, err := list(ctx, first.Tree, commit.Tree)
	if err != nil {
		return nil, err
	}
	made := slices.Clone(files)
	for _, id := range parents[1:] {
		parent, err := store.Commit(ctx, id)
		if err != nil {
			return nil, err
		}
		var differing []record.File
		for _, f := range made {
			theirs, err := store.Lookup(ctx, parent.Tree, string(f.Path))
			if err != nil {
				return nil, err
			}
			if theirs != f.New {
				differing = append(differing, f)
			}
		}
		made = differing
	}
	return made, nil
}

// fileAt searches files, which are in the order of their paths.
func fileAt(files []record.File, path record.Path) (record.File, bool) {
	i, ok := slices.BinarySearchFunc(files, path, func(f record.File, path record.Path) int {
		return strings.Compare(string(f.Path), string(path))
	})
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
	commits := slices.DeleteFunc(slices.Clone(c.Commits), func(commit git.Commit) bool {
		return !wanted[commit.ID] || had[commit.ID]
	})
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
