package facts

import (
	"context"
	"errors"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// HasLanded reports whether a candidate's work is over, because the target has it. That is so if
// the records of its thread say so, if the history up to tip has taken in its edits, or if that history
// has its very head. Everything that tells people of landings asks this.
func HasLanded(ctx context.Context, store *git.Store, c *record.Candidate, tip string, thread record.Set) (bool, error) {
	if recordedAsLanded(c, thread) {
		return true, nil
	}
	if tip == "" || tip == c.Proposal.Tip {
		return false, nil
	}
	landed, err := Landed(ctx, store, c, tip)
	if err != nil {
		return false, err
	}
	if landed {
		return true, nil
	}
	// A later commit of the same push can have changed every file again.
	return store.IsAncestor(ctx, c.Head, tip)
}

func recordedAsLanded(c *record.Candidate, thread record.Set) bool {
	return slices.ContainsFunc(record.All[*record.Landed](thread), func(l *record.Landed) bool { return l.Candidate == c.ID })
}

// Landed reports whether the history up to tip has taken in the candidate's edits since it was
// submitted, although a later commit may have reverted them. This is what spends an approval.
func Landed(ctx context.Context, store *git.Store, c *record.Candidate, tip string) (bool, error) {
	// A change that is too large lists no files, so only its head can be looked for.
	if c.TooLarge != "" && tip != c.Proposal.Tip {
		present, err := store.Has(ctx, c.Head)
		if err != nil {
			return false, err
		}
		if !present {
			return false, nil
		}
		return store.IsAncestor(ctx, c.Head, tip)
	}
	if tip == "" || tip == c.Proposal.Tip || len(c.Files) == 0 {
		return false, nil
	}
	spans := []record.Span{c.Span}
	paths := record.Paths(c.Files)
	if c.FullSpan != nil && len(c.FullSpan.Files) > 0 {
		spans = append(spans, *c.FullSpan)
		paths = append(paths, record.Paths(c.FullSpan.Files)...)
	}
	commits, err := store.Touching(ctx, tip, paths, c.Proposal.Tip, c.Proposal.PolicyCommit)
	if err != nil {
		return false, err
	}
	for _, commit := range slices.Backward(commits) {
		for _, span := range spans {
			brought, err := brings(ctx, store, commit, span)
			if err != nil {
				return false, err
			}
			if brought {
				return true, nil
			}
		}
	}
	return false, nil
}

// brings reports whether a commit is the first to hold the span. To hold it is not enough: a follow-up
// that undoes some of its first part is held by a target that has neither.
func brings(ctx context.Context, store *git.Store, commit git.Commit, span record.Span) (bool, error) {
	held, err := holds(ctx, store, commit.Tree, span)
	if err != nil {
		return false, err
	}
	if !held {
		return false, nil
	}
	for _, id := range commit.Parents {
		parent, err := store.Commit(ctx, id)
		if errors.Is(err, git.ErrMissing) {
			continue
		}
		if err != nil {
			return false, err
		}
		heldBefore, err := holds(ctx, store, parent.Tree, span)
		if err != nil {
			return false, err
		}
		if heldBefore {
			return false, nil
		}
	}
	return true, nil
}

// holds reports whether replaying the span on the tree would change nothing.
func holds(ctx context.Context, store *git.Store, tree string, span record.Span) (bool, error) {
	exact := true
	for _, f := range span.Files {
		at, err := store.Lookup(ctx, tree, string(f.Path))
		if err != nil {
			return false, err
		}
		if at.Mode == git.ModeFolder {
			at = record.Version{}
		}
		if at == f.Old {
			return false, nil
		}
		exact = exact && at == f.New
	}
	if exact {
		return true, nil
	}
	present, err := hasAll(ctx, store, span.Base, span.Head)
	if err != nil {
		return false, err
	}
	if !present {
		return false, nil
	}
	replayed, err := store.Replay(ctx, span.BaseTree, span.Tree, tree)
	if err != nil {
		return false, err
	}
	return replayed == tree, nil
}

// isSpent reports whether the change's target has taken in one of its own candidates.
func (g *gatherer) isSpent(ctx context.Context, c *record.Candidate) (bool, error) {
	if known, ok := g.spent[c.ID]; ok {
		return known, nil
	}
	records, err := g.thread(ctx, c.Thread)
	if err != nil {
		return false, err
	}
	spent := recordedAsLanded(c, records)
	if !spent {
		spent, err = g.findLanding(ctx, c)
	}
	g.spent[c.ID] = spent
	return spent, err
}

// isInTarget is isSpent for a candidate that may have been for another target.
func (g *gatherer) isInTarget(ctx context.Context, c *record.Candidate) (bool, error) {
	if c.Proposal.Target == g.Proposal.Target {
		return g.isSpent(ctx, c)
	}
	return Landed(ctx, g.store, c, g.Proposal.Tip)
}

// findLanding searches the history of the push's destination. When that is another remote's copy of the
// recorded target, it searches the recorded target too. Only a landing there holds for every destination,
// so only such a landing is noted for the ledger.
func (g *gatherer) findLanding(ctx context.Context, c *record.Candidate) (bool, error) {
	p := g.Proposal
	landed, err := Landed(ctx, g.store, c, p.Tip)
	if err != nil {
		return false, err
	}
	if p.Tip == p.PolicyCommit {
		if landed {
			g.Landed = append(g.Landed, c)
		}
		return landed, nil
	}
	if landed {
		return true, nil
	}
	targets, err := g.ledger.Newest(ctx, g.Guard.After, 1, ledger.KindKey(&record.Target{}))
	if err != nil {
		return false, err
	}
	t := record.Last[*record.Target](targets)
	if t == nil || t.Branch != p.Target {
		return false, nil
	}
	return Landed(ctx, g.store, c, p.PolicyCommit)
}
