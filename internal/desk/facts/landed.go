package facts

import (
	"context"
	"errors"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// Landed reports whether the history up to tip has taken in the candidate since it was submitted,
// although a later commit may have reverted it.
func Landed(ctx context.Context, store *git.Store, c *record.Candidate, tip string) (bool, error) {
	if c.TooLarge != "" && tip != c.Proposal.Tip {
		if present, err := store.Has(ctx, c.Head); !present {
			return false, err
		}
		return store.IsAncestor(ctx, c.Head, tip)
	}
	if tip == "" || tip == c.Proposal.Tip || len(c.Files) == 0 {
		return false, nil
	}
	spans, paths := []record.Span{c.Span}, record.Paths(c.Files)
	if c.FullSpan != nil && len(c.FullSpan.Files) > 0 {
		spans, paths = append(spans, *c.FullSpan), append(paths, record.Paths(c.FullSpan.Files)...)
	}
	commits, err := store.Touching(ctx, tip, paths, c.Proposal.Tip, c.Proposal.PolicyCommit)
	if err != nil {
		return false, err
	}
	for _, commit := range slices.Backward(commits) {
		for _, span := range spans {
			if brought, err := brings(ctx, store, commit, span); err != nil || brought {
				return brought, err
			}
		}
	}
	return false, nil
}

// brings reports whether a commit is the first to hold the span. A follow-up that undoes some of
// its first part is held by a target that has neither.
func brings(ctx context.Context, store *git.Store, commit git.Commit, span record.Span) (bool, error) {
	if held, err := holds(ctx, store, commit.Tree, span); err != nil || !held {
		return false, err
	}
	for _, id := range commit.Parents {
		parent, err := store.Commit(ctx, id)
		if errors.Is(err, git.ErrMissing) {
			continue
		} else if err != nil {
			return false, err
		}
		if held, err := holds(ctx, store, parent.Tree, span); err != nil || held {
			return false, err
		}
	}
	return true, nil
}

// holds reports whether replaying the span on the tree would change nothing.
func holds(ctx context.Context, store *git.Store, tree string, span record.Span) (bool, error) {
	exact := true
	for _, f := range span.Files {
		at, err := store.Lookup(ctx, tree, string(f.Path))
		if at.Mode == git.ModeFolder {
			at = record.Version{}
		}
		if err != nil || at == f.Old {
			return false, err
		}
		exact = exact && at == f.New
	}
	if exact {
		return true, nil
	}
	for _, id := range []string{span.Base, span.Head} {
		if present, err := store.Has(ctx, id); !present {
			return false, err
		}
	}
	replayed, err := store.Replay(ctx, span.BaseTree, span.Tree, tree)
	return replayed == tree, err
}
