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

// filing is what one write will add to a case.
type filing struct {
	*facts.Case
	candidate *record.Candidate
	entries   []ledger.Entry
}

func (f *filing) add(r record.Record) { f.entries = append(f.entries, inThread(f.candidate.Thread, r)) }

// addAuthor makes the caller an author of a stored candidate. A new candidate names its submitter itself.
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
	borrowed := f.Change.TooLarge != "" && !f.Proposal.Staged && !f.Proposal.Dirty && !d.OnServer()
	kept := f.candidate.Seq != 0 && f.candidate.Head == f.Change.Head
	if !borrowed && !kept {
		commits := slices.DeleteFunc([]string{f.Change.Head, f.Change.Base}, func(id string) bool { return id == "" })
		if err := d.store.Keep(ctx, commits, []string{f.Proposal.Tip, f.Proposal.PolicyCommit}); err != nil {
			return err
		}
	}
	entries := f.entries
	for _, c := range f.Landed {
		landed := &record.Landed{Meta: ledger.NewMeta("l"), Thread: c.Thread, Candidate: c.ID}
		entries = append(entries, inThread(c.Thread, landed))
	}
	return d.ledger.Append(ctx, f.Guard, entries...)
}

// file finds the candidate that stands for the last link of the change, or makes one.
func (d *Desk) file(ctx context.Context, c *facts.Case, decision gate.Decision, by record.Caller) (*filing, error) {
	f := &filing{Case: c, candidate: reusable(c, decision)}
	if f.candidate == nil {
		return d.fileAnew(ctx, c, decision, by)
	}
	hidden, err := d.hidesHold(ctx, f, decision)
	if err != nil {
		return nil, err
	}
	if hidden {
		return d.fileAnew(ctx, c, decision, by)
	}
	return f, nil
}

// fileAnew makes a candidate for the last link of the change.
func (d *Desk) fileAnew(ctx context.Context, c *facts.Case, decision gate.Decision, by record.Caller) (*filing, error) {
	link := decision.Plan.Link
	follows := link.From != gate.Base && !link.Squashed
	change := c.Change
	if follows {
		rest, err := c.Change.Stretch(ctx, link.Start, c.Change.Head)
		if err != nil {
			return nil, err
		}
		change = rest
	}
	candidate := &record.Candidate{
		Meta: ledger.Stamp(ledger.ShortID("c")), Thread: cmp.Or(c.Thread, ledger.NewID("w")), Proposal: c.Proposal,
		Span: change.Span, Message: change.Message(), By: by, Vendors: c.Change.CoAuthors(), Inherits: c.Bearing(),
	}
	if follows {
		candidate.FullSpan = &c.Change.Span
		for _, before := range decision.Plan.Before {
			candidate.Follows = append(candidate.Follows, liveCovers(before))
		}
	}
	f := &filing{Case: c, candidate: candidate}
	text, err := d.describe(ctx, f, change)
	if err != nil {
		return nil, err
	}
	f.entries = []ledger.Entry{{Record: candidate, Keys: keys.OfCandidate(candidate), Texts: []string{text}}}
	return f, nil
}

// describe fills in what is read from the candidate's patch, and returns that patch.
func (d *Desk) describe(ctx context.Context, f *filing, change *facts.Change) (string, error) {
	c := f.candidate
	text, patchID, err := change.Redacted(ctx)
	if err != nil {
		return "", err
	}
	c.PatchID = patchID
	c.Patch = record.DigestOf([]byte(text))
	c.Opaque, err = change.Opaque(ctx)
	if err != nil {
		return "", err
	}
	c.Fleeting = change.Fleeting
	lines, err := f.Change.Lines(ctx, false)
	if err != nil {
		return "", err
	}
	c.Sketch = lines.Sketch()
	c.Authors, err = f.Change.Makers(ctx, d.ledger, f.Guard.After)
	return text, err
}

// liveCovers returns the candidates that stand for a link now.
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
	if !covered(decision) {
		return nil
	}
	was := c.Candidate(decision.Candidate)
	if was == nil {
		return nil
	}
	// A review needs the code, so a forgotten change is then stored anew.
	if was.Forgotten != nil && decision.Plan.Owed {
		return nil
	}
	if decision.Plan.Link.Squashed {
		return was
	}
	superseded := slices.ContainsFunc(record.All[*record.Candidate](c.Facts.Records), func(later *record.Candidate) bool {
		return later.Thread == was.Thread && later.Seq > was.Seq && !later.StandsOn(was.ID)
	})
	if superseded || !saysNothingNew(c.Proposal, was.Proposal) {
		return nil
	}
	if decision.State == gate.Approved || decision.State == gate.Waived {
		return was
	}
	// A thread is found by its branch, so held work under a new name goes on the record anew.
	sameBranch := repeats(c.Proposal.Branch, was.Proposal.Branch)
	sameOwner := len(c.Facts.Threads) < 2 || repeats(c.Proposal.Owner, was.Proposal.Owner)
	if was.Head == c.Change.Head && sameBranch && sameOwner {
		return was
	}
	return nil
}

// saysNothingNew reports whether a proposal's rewrite, account and pull request are left out or are as before.
func saysNothingNew(now, before record.Proposal) bool {
	sameRewrite := now.Rewrite == nil || (before.Rewrite != nil && *before.Rewrite == *now.Rewrite)
	sameAccount := repeats(now.Summary, before.Summary) && repeats(now.Evidence, before.Evidence) && repeats(now.Issue, before.Issue)
	// The pull request's own rules are read from the candidate that its holds name.
	samePull := now.Pull == nil || (before.Pull != nil && *before.Pull == *now.Pull)
	return sameRewrite && sameAccount && samePull
}

func repeats(now, before string) bool { return now == "" || now == before }

// hidesHold reports whether the candidate belongs to a closed pull request, and the change is now held by another way.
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
