package desk

import (
	"context"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/ledger"
)

// ClaimRequest is a runner's bid for an assignment.
type ClaimRequest struct {
	Assignment string         `json:"assignment"`
	Holder     record.Process `json:"holder"`
	// Reviewers are those that the assignment names, as the runner's machine has them.
	Reviewers []record.Reviewer `json:"reviewers"`
	// Lost names a claim whose holder is known to have ended.
	Lost string `json:"lost,omitempty"`
}

// Round is one reviewer's work on an assignment.
type Round struct {
	Reviewer record.Reviewer `json:"reviewer"`
	// Commit is what the reviewer's checkout holds.
	Commit  string        `json:"commit"`
	Timeout time.Duration `json:"timeout"`
	Tasks   []Task        `json:"tasks"`
}

// lostCause is stored in reviews, and is how a lost runner's review is known again.
const lostCause = "its runner ended before the review did"

// Claim leases the assignment's next round. It returns nil when another runner holds the lease, when
// a standing reviewer has it, or when the assignment is over, which it then records.
func (d *Desk) Claim(ctx context.Context, request ClaimRequest) (*Round, error) {
	_, round, err := d.take(ctx, request, false)
	return round, err
}

// take makes a claim, and returns the last attempt with the round that it leased, if any.
func (d *Desk) take(ctx context.Context, request ClaimRequest, seatsOnly bool) (*claimAttempt, *Round, error) {
	a, err := byID[*record.Assignment](ctx, d, request.Assignment, "run seconder review")
	if err != nil {
		return nil, nil, err
	}
	var last *claimAttempt
	round, err := retry(func() (*Round, error) {
		t, err := d.beginClaim(ctx, a, request, seatsOnly)
		if err != nil {
			return nil, err
		}
		last = t
		return d.claimOnce(ctx, t)
	})
	return last, round, err
}

// beginClaim reads what a claim depends on.
func (d *Desk) beginClaim(ctx context.Context, a *record.Assignment, request ClaimRequest, seatsOnly bool) (*claimAttempt, error) {
	c, err := d.screened(ctx, record.Caller{}, a.Proposal, false)
	if err != nil {
		return nil, err
	}
	// The thread is read by itself, since the case has none of it once the gate is off.
	records, err := d.ledger.Find(ctx, c.Guard.After, keys.Thread(a.Thread))
	if err != nil {
		return nil, err
	}
	return &claimAttempt{
		filing:    filing{Case: c, candidate: &record.Candidate{Thread: a.Thread}},
		Progress:  progressOf(a, records),
		records:   records,
		request:   request,
		seatsOnly: seatsOnly,
	}, nil
}

// claimOnce stores what comes next in the assignment, unless the assignment is over or a runner has it.
func (d *Desk) claimOnce(ctx context.Context, t *claimAttempt) (*Round, error) {
	if t.Done {
		return nil, nil
	}
	if t.Claim != nil && !t.Claim.ForSeat() {
		if t.seatsOnly {
			t.launch = true
			return nil, nil
		}
		if t.leasedToAnother() {
			return nil, nil
		}
	}
	if t.Assignment.ForSeat() {
		seats, err := d.Roster(ctx)
		if err != nil {
			return nil, err
		}
		t.roster = seats
	}
	round, err := d.next(ctx, t)
	if err != nil {
		return nil, err
	}
	if t.launch {
		return nil, nil
	}
	guard := ledger.Guard{Keys: append(t.Guard.Keys, keys.Thread(t.Assignment.Thread)), After: t.Guard.After}
	return round, d.ledger.Append(ctx, guard, t.entries...)
}

// claimAttempt is one claim in the making.
type claimAttempt struct {
	filing
	Progress
	records record.Set
	roster  roster.Roster
	request ClaimRequest
	// seatsOnly is set when the caller runs no reviewer. launch then says that one is next, and nothing is stored.
	seatsOnly, launch bool
}

// leasedToAnother reports whether the latest claim belongs to another runner, which may still be at work.
func (t *claimAttempt) leasedToAnother() bool {
	return t.Claim.Holder != t.request.Holder && t.Claim.ID != t.request.Lost && time.Now().Before(t.Claim.Until)
}

// fail adds a review that has no verdict, and says why.
func (t *claimAttempt) fail(outcome record.Outcome, who record.Reviewer, round, cause string) {
	a := t.Assignment
	r := &record.Review{
		Meta: ledger.NewMeta("r"), Thread: a.Thread, Candidate: a.Candidate, Assignment: a.ID, Round: round, Parts: 1,
		Reviewer: who.Name, Vendor: who.Vendor, Member: who.Member, Outcome: outcome, Cause: cause,
	}
	t.Failures = append(t.Failures, r)
	t.records = append(t.records, r)
	t.add(r)
}

// next adds a claim for the first reviewer who has something to answer, or else closes the assignment.
func (d *Desk) next(ctx context.Context, t *claimAttempt) (*Round, error) {
	a := t.Assignment
	if t.midRound() && !t.Claim.ForSeat() {
		t.fail(record.Error, t.Claim.Reviewer, t.Claim.Round, lostCause)
	}
	decision := t.Decide()
	if decision.Plan.Owed && slices.Contains(liveCovers(decision.Plan.Link), a.Candidate) {
		t.candidate = t.Candidate(a.Candidate)
		round, err := d.choose(ctx, t, decision)
		if err != nil {
			return nil, err
		}
		// An assignment for a seat stays open without a round.
		if round != nil || a.ForSeat() {
			return round, nil
		}
	}
	t.entries = append(t.entries, closing(a))
	return nil, nil
}

// lease adds a claim on the parts that a reviewer owes, and returns their tasks.
func (d *Desk) lease(
	ctx context.Context, t *claimAttempt, decision gate.Decision, who record.Reviewer, split division, parts []int,
) (*Round, error) {
	round := &Round{Reviewer: who, Commit: t.candidate.Head, Timeout: t.Rules.Review.Timeout}
	task, err := d.brief(ctx, t.Case, decision, t.candidate, split)
	if err != nil {
		return nil, err
	}
	mask, err := d.redactorFor(ctx, t.candidate, task.Request)
	if err != nil {
		return nil, err
	}
	task.Assignment = t.Assignment.ID
	task.Round = ledger.NewID("n")
	task.Reviewer = who
	task.Request.Blind = who.Blind
	for _, part := range parts {
		task.Request.Token = newToken()
		task.Request.Index = part
		task.Request.Part = split.parts[part]
		if who.Blind {
			task.Request.Surroundings, err = d.surroundings(ctx, t.Rules.Policy, t.candidate, task.Request.Part)
			if err != nil {
				return nil, err
			}
		}
		task.Request = task.Request.Redacted(mask)
		if err := task.render(); err != nil {
			return nil, err
		}
		round.Tasks = append(round.Tasks, task)
	}
	claim := &record.Claim{
		Meta: ledger.NewMeta("k"), Thread: t.Assignment.Thread, Assignment: t.Assignment.ID, Holder: t.request.Holder,
		Reviewer: who, Round: task.Round, Parts: len(parts),
	}
	// Each part may be asked twice.
	claim.Until = claim.At.Add(time.Duration(2*len(parts))*round.Timeout + time.Minute)
	t.add(claim)
	return round, nil
}
