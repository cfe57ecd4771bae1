package facts

import (
	"context"
	"fmt"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
)

// findSteps gathers each commit as the staged change that it once was, if the policy has gate.commit.
func (g *gatherer) findSteps(ctx context.Context) error {
	p := g.Proposal
	if !g.Rules.Gate.Commit || p.Staged || p.Dirty || g.Facts.TooLarge != "" {
		return nil
	}
	p.Staged, p.Committed, p.Start, p.Whole, p.Rewrite, p.Pull = true, true, "", false, nil, nil
	for _, commit := range g.Change.Commits {
		p.Head = commit.ID
		own := newGatherer(g.store, g.ledger)
		if g.past != nil {
			own = g.past.gatherer()
		}
		step, err := own.gather(ctx, p, g.Facts.Now, g.Guard.After)
		if err != nil {
			return fmt.Errorf("commit %.10s: %w", commit.ID, err)
		}
		g.Steps, g.Facts.Steps = append(g.Steps, step), append(g.Facts.Steps, gate.CommitStep{Commit: commit.ID, Decision: step.Decide()})
		g.Facts.AskWhole = true
	}
	return nil
}

// Step returns the case of one of the change's commits, or nil.
func (c *Case) Step(commit string) *Case {
	if i := slices.IndexFunc(c.Steps, func(step *Case) bool { return step.Proposal.Head == commit }); i >= 0 {
		return c.Steps[i]
	}
	return nil
}

// dropLaterCommits leaves out the reviews of commits that were made on top of this one. What they
// found is theirs to answer.
func (g *gatherer) dropLaterCommits(context.Context) error {
	if !g.Proposal.Staged {
		return nil
	}
	same, trees, later := g.Facts.Same(), map[string]bool{}, map[string]bool{}
	for _, c := range record.All[*record.Candidate](g.Facts.Records) {
		switch {
		case slices.Contains(same, c.ID):
			trees[c.Tree], trees[g.Change.Tree] = true, true
		case c.Proposal.Staged && trees[c.BaseTree] && c.BaseTree != g.Change.BaseTree:
			trees[c.Tree], later[c.ID] = true, true
			delete(g.Facts.Ties, c.ID)
		}
	}
	g.Facts.Records = slices.DeleteFunc(g.Facts.Records, func(r record.Record) bool {
		review, ok := r.(*record.Review)
		return ok && later[review.Candidate]
	})
	return nil
}
