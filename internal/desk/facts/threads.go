package facts

import (
	"cmp"
	"context"
	"slices"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
)

// A thread groups the versions of one piece of work for people, and counts its rounds. Which thread a change
// continues is a guess, so no objection rests on it.

// continues reports whether the change looks like a later version of a candidate.
func (g *gatherer) continues(ctx context.Context, c *record.Candidate) (bool, error) {
	if c.Proposal.Target != g.Proposal.Target {
		return false, nil
	}
	// A merge can bring a submitted commit in where no link begins.
	if g.hasCommit(c.Head) || g.followsInPlace(c) || (g.quoted[c.ID] && g.akin[c.ID]) {
		return true, nil
	}
	if len(g.Facts.Ties[c.ID].Only(objection.Reworks)) > 0 && (g.Proposal.Branch == "" || c.Proposal.Branch == "") {
		return true, nil
	}
	lines, err := g.Change.Lines(ctx, false)
	if err != nil {
		return false, err
	}
	if g.work == nil || !lines.HasMostOf(c.Sketch) {
		return false, nil
	}
	// Most of a small change can be an error check.
	return g.contains(ctx, c)
}

func (g *gatherer) sharesFile(c *record.Candidate) bool {
	return slices.ContainsFunc(g.touched, func(path string) bool { return touchesEither(c, path) })
}

// followsInPlace reports whether the change shares a file with a candidate, and its branch or its issue.
func (g *gatherer) followsInPlace(c *record.Candidate) bool {
	if !g.sharesFile(c) {
		return false
	}
	ours, theirs := g.Proposal, c.Proposal
	// Attempts at one commit on a detached HEAD have only their parent in common.
	if ours.Staged && theirs.Staged && ours.Branch+theirs.Branch == "" && c.Base == g.Change.Base && ours.Owner == theirs.Owner {
		return true
	}
	return slices.ContainsFunc(append(g.submittedAs, ours), func(p record.Proposal) bool {
		sameBranch := p.Branch != "" && p.Branch == theirs.Branch && p.Owner == theirs.Owner
		sameIssue := p.Issue != "" && p.Issue == theirs.Issue
		return sameBranch || sameIssue
	})
}

// findSubmissions notes the proposals under which the change was submitted from a clone elsewhere. A git server's
// hook knows nothing of the author's branch, and must count the rounds that the author's clone does.
func (g *gatherer) findSubmissions(ctx context.Context, covering []*record.Candidate) error {
	for _, c := range covering {
		if c.Proposal.Owner == "" {
			continue
		}
		landed, err := g.isInTarget(ctx, c)
		if err != nil {
			return err
		}
		if !landed {
			g.submittedAs = append(g.submittedAs, c.Proposal)
		}
	}
	return nil
}

// findThreads loads the open threads that the change continues, and those of any covering candidate.
func (g *gatherer) findThreads(ctx context.Context) error {
	var covering []*record.Candidate
	for _, id := range g.Facts.Covering() {
		c, err := g.candidate(ctx, id)
		if err != nil {
			return err
		}
		covering = append(covering, c)
	}
	if err := g.findSubmissions(ctx, covering); err != nil {
		return err
	}
	for _, c := range g.neighbours(covering) {
		covers := slices.ContainsFunc(covering, func(other *record.Candidate) bool { return other.ID == c.ID })
		if err := g.joinThread(ctx, c, covers); err != nil {
			return err
		}
	}
	if g.ledger == nil {
		return nil
	}
	pause, err := g.ledger.Newest(ctx, g.Guard.After, 1, keys.Pause)
	if err != nil {
		return err
	}
	g.Facts.Records = inOrder(g.Facts.Records, pause)
	return nil
}

// neighbours returns the candidates whose threads the change may continue, oldest first.
func (g *gatherer) neighbours(covering []*record.Candidate) []*record.Candidate {
	all := slices.Concat(g.pool, covering)
	for id := range g.answers {
		if g.known[id] != nil {
			all = append(all, g.known[id])
		}
	}
	slices.SortFunc(all, func(a, b *record.Candidate) int { return cmp.Compare(a.Seq, b.Seq) })
	return slices.CompactFunc(all, func(a, b *record.Candidate) bool { return a.ID == b.ID })
}

// joinThread adds a candidate's thread to the change's threads, if the candidate covers the change or is continued by it.
func (g *gatherer) joinThread(ctx context.Context, c *record.Candidate, covers bool) error {
	if !covers {
		continues, err := g.continues(ctx, c)
		if err != nil {
			return err
		}
		if !continues {
			return nil
		}
	}
	records, err := g.thread(ctx, c.Thread)
	if err != nil {
		return err
	}
	ended, err := g.hasEnded(ctx, c, record.All[*record.Candidate](records))
	if err != nil {
		return err
	}
	if !ended {
		g.Thread = c.Thread
	}
	if (covers || !ended) && !slices.Contains(g.Facts.Threads, c.Thread) {
		g.Facts.Threads = append(g.Facts.Threads, c.Thread)
		g.Facts.Records = append(g.Facts.Records, records...)
		g.Guard.Keys = append(g.Guard.Keys, keys.Thread(c.Thread))
	}
	return nil
}

// hasEnded reports whether c's thread has landed. It has not if only a part of c did, and the change goes on with the rest.
func (g *gatherer) hasEnded(ctx context.Context, c *record.Candidate, thread []*record.Candidate) (bool, error) {
	last := c
	if len(thread) > 0 {
		last = thread[len(thread)-1]
	}
	lastLanded, err := g.isInTarget(ctx, last)
	if err != nil {
		return false, err
	}
	if !lastLanded || last.ID == c.ID {
		return lastLanded, nil
	}
	ownLanded, err := g.isInTarget(ctx, c)
	if err != nil {
		return false, err
	}
	if ownLanded {
		return true, nil
	}
	part, err := g.mayBeFirstPart(ctx, last, c)
	if err != nil {
		return false, err
	}
	if part {
		return false, nil
	}
	// rest is the paths that c shares with the change, and that nothing which landed has touched.
	rest := slices.DeleteFunc(c.Touched(), func(path string) bool { return !touches(g.Change.Span, path) })
	for _, other := range slices.Backward(thread) {
		if len(rest) == 0 {
			break
		}
		landed, err := g.isInTarget(ctx, other)
		if err != nil {
			return false, err
		}
		rest = slices.DeleteFunc(rest, func(path string) bool { return landed && touchesEither(other, path) })
	}
	return len(rest) == 0, nil
}

// mayBeFirstPart reports whether one candidate is only the first commits of another. A rewrite of the
// target can take pruned commits away, and in that doubt it may be.
func (g *gatherer) mayBeFirstPart(ctx context.Context, part, whole *record.Candidate) (bool, error) {
	if part.Head == whole.Head {
		return false, nil
	}
	present, err := hasAll(ctx, g.store, part.Head, whole.Head)
	if err != nil {
		return false, err
	}
	if !present {
		return true, nil
	}
	return g.store.IsAncestor(ctx, part.Head, whole.Head)
}
