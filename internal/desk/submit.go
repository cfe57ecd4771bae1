package desk

import (
	"cmp"
	"context"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Receipt is what came of a submission.
type Receipt struct {
	// Assignment names the review that is owed, or else one that the change must wait for. When there is none, Decision is set.
	Assignment string         `json:"assignment,omitempty"`
	Decision   *gate.Decision `json:"decision,omitempty"`
	// Step is the one commit that the assignment is for, where each is judged by itself. Others may follow.
	Step *record.Proposal `json:"step,omitempty"`
}

// Submit stores a change, makes the caller one of its authors, and records the review that is
// owed. A review that is under way for the same change is joined.
func (d *Desk) Submit(ctx context.Context, by record.Caller, p record.Proposal) (Receipt, error) {
	return retry(func() (Receipt, error) {
		c, err := d.screened(ctx, by, p, false)
		if err != nil {
			return Receipt{}, err
		}
		decision := c.Decide()
		if decision.State == gate.Off || decision.State == gate.Empty || decision.Holds(gate.SecretFound) {
			return Receipt{Decision: &decision}, nil
		}
		if step := c.Step(decision.Plan.Commit); step != nil {
			return d.submitStep(ctx, by, p, step.Proposal)
		}
		f, err := d.file(ctx, c, decision, by)
		if err != nil {
			return Receipt{}, err
		}
		if decision.State == gate.Held || decision.Plan.Owed {
			f.addAuthor(by)
		}
		receipt := Receipt{Assignment: decision.Plan.Awaits}
		// Most pushes that would rewrite a branch are only behind it, and will be rebased.
		if decision.Plan.Owed && !decision.Holds(gate.RewritesTarget) {
			if receipt.Assignment, err = d.assign(ctx, f, decision.Plan); err != nil {
				return Receipt{}, err
			}
		}
		if err := d.commit(ctx, f); err != nil || receipt.Assignment != "" {
			return receipt, err
		}
		if len(f.entries) > 0 {
			decision, err = d.Decide(ctx, p)
		}
		return Receipt{Decision: &decision}, err
	})
}

func (d *Desk) submitStep(ctx context.Context, by record.Caller, whole, step record.Proposal) (Receipt, error) {
	receipt, err := d.Submit(ctx, by, step)
	if err != nil || receipt.Assignment != "" {
		return Receipt{Assignment: receipt.Assignment, Step: &step}, err
	}
	decision, err := d.Decide(ctx, whole)
	return Receipt{Decision: &decision}, err
}

// filing is what one write will add to a case.
type filing struct {
	*facts.Case
	candidate *record.Candidate
	entries   []ledger.Entry
}

func (f *filing) add(r record.Record) { f.entries = append(f.entries, inThread(f.candidate.Thread, r)) }

func (f *filing) addAuthor(by record.Caller) {
	if f.candidate.Seq != 0 && !slices.ContainsFunc(f.Facts.Authors().Seats, by.Same) {
		f.add(&record.Submission{Meta: ledger.NewMeta("s"), Thread: f.candidate.Thread, Candidate: f.candidate.ID, By: by})
	}
}

// commit stores the filing, after the objects that it names.
func (d *Desk) commit(ctx context.Context, f *filing) error {
	if len(f.entries) == 0 {
		return nil
	}
	// Nobody has read a change that is too large, so it is not copied while the author's repository has it.
	borrowed := f.Change.TooLarge != "" && !f.Proposal.Staged && !f.Proposal.Dirty && !d.onServer()
	if !borrowed && (f.candidate.Seq == 0 || f.candidate.Head != f.Change.Head) {
		commits := slices.DeleteFunc([]string{f.Change.Head, f.Change.Base}, func(id string) bool { return id == "" })
		if err := d.store.Keep(ctx, commits, []string{f.Proposal.Tip, f.Proposal.PolicyCommit}); err != nil {
			return err
		}
	}
	entries := f.entries
	for _, c := range f.Landed {
		entries = append(entries, inThread(c.Thread, &record.Landed{Meta: ledger.NewMeta("l"), Thread: c.Thread, Candidate: c.ID}))
	}
	return d.ledger.Append(ctx, f.Guard, entries...)
}

// file finds the candidate that stands for the last link of the change, or makes one.
func (d *Desk) file(ctx context.Context, c *facts.Case, decision gate.Decision, by record.Caller) (*filing, error) {
	f, link := &filing{Case: c}, decision.Plan.Link
	if f.candidate = reusable(c, decision); f.candidate != nil {
		if hidden, err := d.hidesHold(ctx, f, decision); !hidden || err != nil {
			return f, err
		}
	}
	change, follows := c.Change, link.From != gate.Base && !link.Squashed
	var err error
	if follows {
		if change, err = c.Change.Stretch(ctx, link.Start, c.Change.Head); err != nil {
			return nil, err
		}
	}
	f.candidate = &record.Candidate{Meta: ledger.Stamp(ledger.ShortID("c")), Thread: cmp.Or(c.Thread, ledger.NewID("w")), Proposal: c.Proposal,
		Span: change.Span, Message: change.Message(), By: by, Vendors: c.Change.CoAuthors(), Inherits: c.Bearing()}
	if follows {
		f.candidate.FullSpan = &c.Change.Span
		for _, before := range decision.Plan.Before {
			f.candidate.Follows = append(f.candidate.Follows, liveCovers(before))
		}
	}
	text, err := d.describe(ctx, f, change)
	f.entries = []ledger.Entry{{Record: f.candidate, Keys: keys.OfCandidate(f.candidate), Texts: []string{text}}}
	return f, err
}

// describe fills in what is read from the candidate's patch, and returns that patch.
func (d *Desk) describe(ctx context.Context, f *filing, change *facts.Change) (text string, err error) {
	c := f.candidate
	if text, c.PatchID, err = change.Redacted(ctx); err != nil {
		return "", err
	}
	if c.Opaque, err = change.Opaque(ctx); err != nil {
		return "", err
	}
	c.Fleeting = change.Fleeting
	lines, err := f.Change.Lines(ctx, false)
	if err != nil {
		return "", err
	}
	c.Patch, c.Sketch = record.DigestOf([]byte(text)), lines.Sketch()
	c.Authors, err = f.Change.Makers(ctx, d.ledger, f.Guard.After)
	return text, err
}

func liveCovers(link gate.Link) []string {
	var ids []string
	for _, cover := range link.Covers {
		if !cover.Spent && !cover.OtherMessage {
			ids = append(ids, cover.Candidate)
		}
	}
	return ids
}

// covered reports whether the decision's candidate stands for the last link, so that acts on it apply.
func covered(d gate.Decision) bool { return slices.Contains(liveCovers(d.Plan.Link), d.Candidate) }

// reusable returns the stored candidate to which this submission would add nothing, or nil.
func reusable(c *facts.Case, decision gate.Decision) *record.Candidate {
	link, p := decision.Plan.Link, c.Proposal
	if !covered(decision) {
		return nil
	}
	was := c.Candidate(decision.Candidate)
	// A review needs the code, so a forgotten change is then stored anew.
	if was != nil && was.Forgotten != nil && decision.Plan.Owed {
		return nil
	}
	if was == nil || link.Squashed {
		return was
	}
	superseded := slices.ContainsFunc(record.All[*record.Candidate](c.Facts.Records), func(later *record.Candidate) bool {
		return later.Thread == was.Thread && later.Seq > was.Seq && !later.StandsOn(was.ID)
	})
	repeats := func(now, before string) bool { return now == "" || now == before }
	sameRewrite := p.Rewrite == nil || (was.Proposal.Rewrite != nil && *was.Proposal.Rewrite == *p.Rewrite)
	sameAccount := repeats(p.Summary, was.Proposal.Summary) && repeats(p.Evidence, was.Proposal.Evidence) && repeats(p.Issue, was.Proposal.Issue)
	// A thread is found by its branch, so held work under a new name goes on the record anew.
	samePlace := was.Head == c.Change.Head && repeats(p.Branch, was.Proposal.Branch) && (len(c.Facts.Threads) < 2 || repeats(p.Owner, was.Proposal.Owner))
	admitted := decision.State == gate.Approved || decision.State == gate.Waived
	// The pull request's own rules are read from the candidate that its holds name.
	sameOffer := p.Pull == nil || (was.Proposal.Pull != nil && *was.Proposal.Pull == *p.Pull)
	if superseded || !sameOffer || !sameRewrite || !sameAccount || (!samePlace && !admitted) {
		return nil
	}
	return was
}

// hidesHold reports whether the candidate is a closed pull request's, and the change is now held by another way.
// The inbox, the queue and pages all pass over such a candidate.
func (d *Desk) hidesHold(ctx context.Context, f *filing, decision gate.Decision) (bool, error) {
	offer := f.candidate.Proposal.Pull
	// A new candidate would not stand for a squashed link, so each submission would add another.
	if offer == nil || f.Proposal.Pull != nil || decision.State != gate.Held || decision.Plan.Link.Squashed {
		return false, nil
	}
	pull, err := d.Pull(ctx, offer.Number)
	return pull.Closed, err
}

// assign returns the open assignment on the link, or adds one.
func (d *Desk) assign(ctx context.Context, f *filing, plan gate.Plan) (string, error) {
	closed := f.retire(liveCovers(plan.Link))
	for _, open := range record.OpenAssignments(f.Facts.Records) {
		if slices.Contains(liveCovers(plan.Link), open.Candidate) && !slices.Contains(closed, open.ID) {
			return open.ID, nil
		}
	}
	// A change that cannot be put to a reviewer is refused before anything is stored.
	if _, err := d.divide(ctx, f.Rules.Policy, f.candidate); err != nil {
		return "", err
	}
	a := &record.Assignment{Meta: ledger.NewMeta("a"), Thread: f.candidate.Thread, Candidate: f.candidate.ID, Proposal: f.Proposal, By: f.Rules.Review.By}
	f.entries = append(f.entries, filed(a, a, keys.OfAssignment(f.candidate)...))
	return a.ID, nil
}
