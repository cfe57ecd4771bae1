package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/ledger"
)

// Route gives an assignment to the next standing reviewer, if a standing reviewer is next, or closes it when
// nothing is owed. It reports whether a runner must take it from here.
func (d *Desk) Route(ctx context.Context, request ClaimRequest) (launch bool, err error) {
	t, _, err := d.take(ctx, request, true)
	return t != nil && t.launch, err
}

// SeatAssignments returns the open assignments that name a role or a seat, oldest first.
func (d *Desk) SeatAssignments(ctx context.Context) ([]*record.Assignment, error) {
	return roster.Assignments(ctx, d.ledger)
}

// Withdraw closes an assignment that waits for a standing reviewer, if the policy at a later tip of the
// target has dropped one of its roles or seats. It reports whether it did.
func (d *Desk) Withdraw(ctx context.Context, a *record.Assignment, policyCommit string) (bool, error) {
	rules, err := d.Rules(ctx, policyCommit)
	if err != nil {
		return false, err
	}
	dropped := func(entry string) bool { return record.NamesSeat(entry) && !slices.Contains(rules.Review.By, entry) }
	if !slices.ContainsFunc(a.By, dropped) {
		return false, nil
	}
	progress, err := d.Progress(ctx, a.ID)
	if err != nil {
		return false, err
	}
	if progress.Awaited == nil {
		return false, nil
	}
	later, err := d.store.IsAncestor(ctx, a.Proposal.PolicyCommit, policyCommit)
	if err != nil {
		return false, err
	}
	if !later {
		return false, nil
	}
	return true, d.add(ctx, func() ledger.Entry { return closing(a) })
}

// filed files a record of an assignment, also where standing reviewers look for their work.
func filed(a *record.Assignment, r record.Record, under ...ledger.Key) ledger.Entry {
	entry := inThread(a.Thread, r)
	entry.Keys = append(entry.Keys, under...)
	if a.ForSeat() {
		entry.Keys = append(entry.Keys, keys.Standing)
	}
	return entry
}

func closing(a *record.Assignment) ledger.Entry {
	return filed(a, &record.Close{Meta: ledger.NewMeta("z"), Thread: a.Thread, Assignment: a.ID}, keys.Closed(a.ID))
}

// seated puts, in the place of each role or seat, its live members who are no authors.
func (t *claimAttempt) seated(authors gate.Authors) []record.Reviewer {
	var reviewers []record.Reviewer
	for _, who := range t.request.Reviewers {
		if !record.NamesSeat(who.Name) {
			reviewers = append(reviewers, who)
		}
		for _, m := range t.roster.Members {
			if m.Live && m.Holds(who.Name) && !authors.Include(m.Caller) && !slices.Contains(reviewers, m.Reviewer()) {
				reviewers = append(reviewers, m.Reviewer())
			}
		}
	}
	return reviewers
}

func (t *claimAttempt) member(id string) *roster.Member {
	return t.roster.Find(func(m roster.Member) bool { return m.ID == id })
}

// bars says why the policy passes a reviewer over, or returns "". A person has no vendor.
func (t *claimAttempt) bars(authors gate.Authors, who record.Reviewer) string {
	if m := t.member(who.Member); m != nil && m.Caller.IsPerson() {
		return ""
	}
	return authors.Bars(t.Rules.Policy, who.Name, who.Vendor)
}

// keepsSeat reports whether the seat that has the assignment is still the one to answer, and
// otherwise records why not.
func (t *claimAttempt) keepsSeat(reviewers []record.Reviewer, authors gate.Authors, plan gate.Plan) bool {
	if t.Awaited == nil || t.Awaited.Queued {
		return false
	}
	who := t.Awaited.Reviewer
	cause := "has become an author"
	switch m := t.member(who.Member); {
	case t.bars(authors, who) != "":
		cause = "now has an author's vendor"
	case slices.Contains(reviewers, who):
		return len(plan.Owes(who.Key(), "", 1)) > 0
	case m == nil || m.Left:
		cause = "left"
	case !m.Live:
		cause = "ended, or let its lease run out"
	case !slices.ContainsFunc(t.Assignment.By, m.Holds):
		cause = "no longer holds the setting"
	}
	t.fail(record.Error, who, t.Awaited.Round, fmt.Sprintf("%s (seat %s) %s", who.Name, who.Member, cause))
	return false
}

// await leases the assignment to a seat, or with none queues it for the first that joins.
func (t *claimAttempt) await(who record.Reviewer) {
	claim := &record.Claim{
		Meta: ledger.NewMeta("k"), Thread: t.Assignment.Thread, Assignment: t.Assignment.ID,
		Reviewer: who, Round: ledger.NewID("n"), Parts: 1, Queued: who.Member == "",
	}
	claim.Until = claim.At.Add(t.Rules.Review.Patience)
	t.add(claim)
}

// supersede closes the earlier versions that wait for the seat which is given this one. Only that seat's verdict
// can stand in for the one that it owed, so a version that another seat may be reading stays open.
func (t *claimAttempt) supersede(who record.Reviewer) {
	for _, a := range record.OpenAssignments(t.records) {
		claim := gate.Awaited(t.records, a.ID)
		earlier := a.Seq < t.Assignment.Seq && a.Proposal.Branch == t.Assignment.Proposal.Branch
		if earlier && claim != nil && claim.Reviewer.Member == who.Member {
			t.entries = append(t.entries, closing(a))
		}
	}
}

// queue keeps the assignment open although no seat can take it now.
func (t *claimAttempt) queue(barred []string) {
	if t.Awaited != nil && t.Awaited.Queued && len(t.entries) == 0 {
		return
	}
	entries := slices.DeleteFunc(slices.Clone(t.Assignment.By), func(entry string) bool { return !record.NamesSeat(entry) })
	wanted := strings.Join(entries, " or ")
	cause := "no live seat that could still approve it holds " + wanted
	if len(barred) > 0 {
		cause = "no second vendor: " + strings.Join(barred, ", ")
	}
	t.fail(record.Skipped, record.Reviewer{}, ledger.NewID("n"), cause+"; it stays queued, so "+HowToSeat(entries[0]))
	t.await(record.Reviewer{Name: wanted})
}

// HowToSeat says how someone comes to hold a role or a seat of review.by.
func HowToSeat(entry string) string {
	if name, exact := strings.CutPrefix(entry, "seat:"); exact {
		return "have the reviewing agent run seconder seat join, and a person seconder seat grant SEAT --name " + name
	}
	return "have the reviewing agent run seconder seat join --role " + strings.TrimPrefix(entry, "role:")
}

// retire closes what is queued for a standing reviewer and is superseded on its branch, or should start afresh.
// It returns the ids that it closed.
func (f *filing) retire(covers []string) []string {
	var closed []string
	for _, a := range record.OpenAssignments(f.Facts.Records) {
		claim := gate.Awaited(f.Facts.Records, a.ID)
		if claim != nil && f.outdates(a, claim, covers) {
			f.entries = append(f.entries, closing(a))
			closed = append(closed, a.ID)
		}
	}
	return closed
}

// outdates reports whether this submission ends an assignment that waits for a standing reviewer.
func (f *filing) outdates(a *record.Assignment, claim *record.Claim, covers []string) bool {
	if !slices.Contains(covers, a.Candidate) {
		return claim.Queued && a.Thread == f.candidate.Thread && a.Proposal.Branch == f.Proposal.Branch
	}
	// Launched reviewers get another try, which only a new assignment gives them.
	again := claim.Queued && slices.ContainsFunc(a.By, func(entry string) bool { return !record.NamesSeat(entry) })
	return again || !slices.Equal(a.By, f.Rules.Review.By)
}
