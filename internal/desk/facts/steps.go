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
	p.Staged = true
	p.Committed = true
	// These describe the whole push, and no single commit of it.
	p.Start = ""
	p.Whole = false
	p.Rewrite = nil
	p.Pull = nil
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
		g.Steps = append(g.Steps, step)
		g.Facts.Steps = append(g.Facts.Steps, gate.CommitStep{Commit: commit.ID, Decision: step.Decide()})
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

// dropLaterCommits leaves out the reviews of commits that were made on top of this one. Those
// commits must answer what was found in them.
func (g *gatherer) dropLaterCommits(context.Context) error {
	if !g.Proposal.Staged {
		return nil
	}
	same := g.Facts.Same()
	// trees marks the result of this commit and of each one on top of it, and later marks the candidates of those on top.
	trees := map[string]bool{}
	later := map[string]bool{}
	for _, c := range record.All[*record.Candidate](g.Facts.Records) {
		switch {
		case slices.Contains(same, c.ID):
			trees[c.Tree] = true
			trees[g.Change.Tree] = true
		case c.Proposal.Staged && trees[c.BaseTree] && c.BaseTree != g.Change.BaseTree:
			trees[c.Tree] = true
			later[c.ID] = true
			delete(g.Facts.Ties, c.ID)
		}
	}
	g.Facts.Records = slices.DeleteFunc(g.Facts.Records, func(r record.Record) bool {
		review, ok := r.(*record.Review)
		return ok && later[review.Candidate]
	})
	return nil
}
