package facts

import (
	"context"
	"slices"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
)

// tie works out what ties a candidate, and each of its findings, to the change. It does so once.
func (g *gatherer) tie(ctx context.Context, id string) error {
	if _, done := g.answers[id]; done {
		return nil
	}
	g.answers[id] = nil
	c, err := g.lookUp(ctx, id)
	if err != nil {
		return err
	}
	if c == nil {
		return nil
	}
	thread, err := g.thread(ctx, c.Thread)
	if err != nil {
		return err
	}
	raised, err := g.readObjection(ctx, c, thread)
	if err != nil {
		return err
	}
	tie, err := g.bonds(ctx, c, raised)
	if err != nil {
		return err
	}
	if len(tie) > 0 {
		g.Facts.Ties[id] = tie
	}
	for _, r := range record.All[*record.Review](thread) {
		if r.Candidate != id {
			continue
		}
		for _, f := range objection.Blocking(r) {
			if quoted := raised.Quoted(f, g.work); len(quoted) > 0 {
				g.Facts.Ties[f.ID] = quoted
				g.quoted[id] = true
			}
		}
	}
	g.akin[id] = objection.Akin(raised.Origins, g.work.Origins)
	return nil
}

// readObjection collects a candidate's edits, who has worked on them, and the acts that were shown them.
func (g *gatherer) readObjection(ctx context.Context, c *record.Candidate, thread record.Set) (objection.Objection, error) {
	var raised objection.Objection
	g.read = append(g.read, keys.Objections(c.ID))
	filed, err := g.find(ctx, keys.Objections(c.ID))
	if err != nil {
		return raised, err
	}
	g.answers[c.ID] = filed
	edits, err := g.editsOf(ctx, c.ID)
	if err != nil {
		return raised, err
	}
	raised.Edits = *edits
	for _, r := range inOrder(thread, filed) {
		switch r := r.(type) {
		case *record.Candidate:
			origins, err := g.originsIn(ctx, r, c)
			if err != nil {
				return raised, err
			}
			raised.Origins = append(raised.Origins, origins...)
		case *record.Submission:
			if r.Candidate == c.ID {
				raised.Origins = append(raised.Origins, objection.Origin{Authors: []record.Caller{r.By}})
			}
		case *record.Exception:
			answers := r.Kind == record.Clearance || r.Kind == record.Waiver || r.Kind == record.Release
			if !answers || !r.Showed(c) {
				continue
			}
			act, err := g.readAct(ctx, r)
			if err != nil {
				return raised, err
			}
			raised.Acts = append(raised.Acts, act)
		}
	}
	return raised, g.addMakers(ctx)
}

// originsIn returns c's origin if c has the edits of the objected candidate. Such a copy is reworked on its branch
// until it lands, and not in all that its author does later. On a detached HEAD there is only the author to go by.
func (g *gatherer) originsIn(ctx context.Context, c, objected *record.Candidate) ([]objection.Origin, error) {
	origin := objection.OriginOf(c)
	if c.ID == objected.ID {
		return []objection.Origin{origin}, nil
	}
	if c.PatchID != objected.PatchID && !slices.Contains(c.Inherits, objected.ID) {
		return nil, nil
	}
	landed, err := g.isInTarget(ctx, c)
	if err != nil {
		return nil, err
	}
	if landed {
		return nil, nil
	}
	onBranch := func(o objection.Origin) bool { return o.Branch != "" }
	if onBranch(origin) || slices.ContainsFunc(g.work.Origins, onBranch) {
		origin.Authors = nil
	}
	return []objection.Origin{origin}, nil
}

// readAct returns what a person was shown for an act, and whether that has landed since.
func (g *gatherer) readAct(ctx context.Context, e *record.Exception) (objection.Act, error) {
	act := objection.Act{ID: e.ID}
	given, err := g.candidate(ctx, e.Candidate)
	if err != nil {
		return act, err
	}
	if act.Edits, err = g.wholeEdits(ctx, given); err != nil {
		return act, err
	}
	// An act on this very change saw all of it, whatever it was stored as.
	if slices.Contains(g.Facts.Same(), given.ID) {
		act.Edits.Files = append(act.Edits.Files, g.work.Net()...)
	}
	act.Landed, err = g.isInTarget(ctx, given)
	if err != nil {
		return act, err
	}
	g.Facts.Landed[given.ID] = act.Landed
	return act, nil
}

// wholeEdits returns the edits of a candidate together with the part that it follows, which is what a person is shown.
// The ledger has only the candidate's own patch, which must do once git has lost the rest.
func (g *gatherer) wholeEdits(ctx context.Context, c *record.Candidate) (record.Edits, error) {
	whole := c.Whole()
	if c.FullSpan != nil || len(whole.Transient)+len(whole.Fleeting) > 0 {
		text, err := storedText(ctx, g.store, &record.Candidate{Span: whole, Proposal: c.Proposal})
		if err == nil {
			return objection.Fingerprint(text.Files, text.Transient), nil
		}
	}
	edits, err := g.editsOf(ctx, c.ID)
	if err != nil {
		return record.Edits{}, err
	}
	return record.Edits{Files: slices.Clone(edits.Files)}, nil
}

// editsOf returns a candidate's fingerprint: the one that was filed with an objection, or else one taken from its patch.
func (g *gatherer) editsOf(ctx context.Context, id string) (*record.Edits, error) {
	if g.edits[id] != nil {
		return g.edits[id], nil
	}
	filed, err := g.ledger.Find(ctx, everything, keys.Objections(id))
	if err != nil {
		return nil, err
	}
	edits := filedEdits(filed)
	if edits == nil {
		c, err := g.candidate(ctx, id)
		if err != nil {
			return nil, err
		}
		edits, err = storedEdits(ctx, g.ledger, c)
		if err != nil {
			return nil, err
		}
	}
	g.edits[id] = edits
	return edits, nil
}

// addMakers counts those who made the change's commits among its authors. Most decisions have no objection to need them for.
func (g *gatherer) addMakers(ctx context.Context) error {
	if g.work.Origins[0].Authors != nil {
		return nil
	}
	var err error
	g.work.Origins[0].Authors, err = g.Change.Makers(ctx, g.ledger, g.Guard.After)
	return err
}

// bonds returns what ties a candidate to the change. It adds what only the history shows to package objection's rule.
func (g *gatherer) bonds(ctx context.Context, c *record.Candidate, raised objection.Objection) (objection.Tie, error) {
	// Work that is stacked on the change answers for itself.
	if slices.ContainsFunc(g.Facts.Same(), c.StandsOn) {
		return nil, nil
	}
	tie := raised.On(g.work)
	if contained := tie.Only(objection.Contains); len(contained) < len(tie) {
		// What has landed belongs to the target, and to change it is no rework.
		landed, err := g.isInTarget(ctx, c)
		if err != nil {
			return nil, err
		}
		if landed {
			tie = contained
		}
	}
	// A push publishes each of its commits, also one whose every line a later commit takes out.
	published := slices.Contains(g.Facts.Covering(), c.ID) || g.hasCommit(c.Head)
	if len(tie) == 0 && published {
		bond := objection.Bond{Kind: objection.Contains}
		for _, act := range raised.Acts {
			bond.Answered = append(bond.Answered, act.ID)
		}
		tie = objection.Tie{bond}
	}
	return tie, nil
}

func (g *gatherer) hasCommit(id string) bool {
	return !g.Proposal.Staged && slices.ContainsFunc(g.Change.Commits, func(commit git.Commit) bool { return commit.ID == id })
}
