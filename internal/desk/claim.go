package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/agents"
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
	// Reviewers are the assignment's, as the runner's machine has them.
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

// Progress is where an assignment stands.
type Progress struct {
	Assignment *record.Assignment `json:"assignment"`
	Done       bool               `json:"done"`
	// Claim is the latest, and Answered counts the parts of its round that have a verdict.
	Claim    *record.Claim `json:"claim,omitempty"`
	Answered int           `json:"answered"`
	// Failures are the assignment's so far.
	Failures []*record.Review `json:"failures,omitempty"`
	// Awaited is the claim under which a standing reviewer is waited for. Gone is set when that one is not live.
	Awaited *record.Claim `json:"awaited,omitempty"`
	Gone    bool          `json:"gone,omitempty"`
	// Seq is that of the latest record that bears on the assignment.
	Seq int64 `json:"seq"`
}

const lostCause = "its runner ended before the review did"

// Progress reads an assignment's state.
func (d *Desk) Progress(ctx context.Context, id string) (Progress, error) {
	a, err := byID[*record.Assignment](ctx, d, id, "run seconder review")
	if err != nil {
		return Progress{}, err
	}
	head, err := d.ledger.Head(ctx)
	if err != nil {
		return Progress{}, err
	}
	records, err := d.ledger.Find(ctx, head, keys.Thread(a.Thread))
	p := progressOf(a, records)
	if err != nil || p.Done || p.Awaited == nil {
		return p, err
	}
	seats, err := d.Roster(ctx)
	p.Seq = max(p.Seq, seats.Seq)
	p.Gone = !p.Awaited.Queued && seats.Find(func(m roster.Member) bool { return m.Live && m.ID == p.Awaited.Reviewer.Member }) == nil
	return p, err
}

// Revision changes whenever the ledger does. It is cheap enough to poll.
func (d *Desk) Revision(ctx context.Context) (int64, error) { return d.ledger.Head(ctx) }

func progressOf(a *record.Assignment, records record.Set) Progress {
	p := Progress{Assignment: a, Awaited: gate.Awaited(records, a.ID)}
	for _, r := range records {
		p.Seq = r.Header().Seq
		switch r := r.(type) {
		case *record.Close:
			p.Done = p.Done || r.Assignment == a.ID
		case *record.Claim:
			if r.Assignment == a.ID {
				p.Claim, p.Answered = r, 0
			}
		case *record.Review:
			if r.Assignment == a.ID && !r.Outcome.IsVerdict() {
				p.Failures = append(p.Failures, r)
			} else if p.Claim != nil && r.Round == p.Claim.Round && !r.Provisional {
				p.Answered++
			}
		}
	}
	return p
}

// midRound reports whether the latest claim's round has neither finished nor failed.
func (p Progress) midRound() bool {
	return p.Claim != nil && p.Answered < p.Claim.Parts &&
		!slices.ContainsFunc(p.Failures, func(r *record.Review) bool { return r.Round == p.Claim.Round })
}

// Claim leases the assignment's next round. It returns nil when another runner holds the lease, when
// a standing reviewer has it, or when the assignment is over, which it then records.
func (d *Desk) Claim(ctx context.Context, offer ClaimRequest) (*Round, error) {
	_, round, err := d.take(ctx, offer, false)
	return round, err
}

func (d *Desk) take(ctx context.Context, offer ClaimRequest, seatsOnly bool) (t *claimAttempt, round *Round, err error) {
	a, err := byID[*record.Assignment](ctx, d, offer.Assignment, "run seconder review")
	if err != nil {
		return nil, nil, err
	}
	round, err = retry(func() (*Round, error) {
		c, err := d.screened(ctx, record.Caller{}, a.Proposal, false)
		if err != nil {
			return nil, err
		}
		// The thread is read by itself, since the case has none of it once the gate is off.
		thread := keys.Thread(a.Thread)
		records, err := d.ledger.Find(ctx, c.Guard.After, thread)
		if err != nil {
			return nil, err
		}
		t = &claimAttempt{filing: filing{Case: c, candidate: &record.Candidate{Thread: a.Thread}}, Progress: progressOf(a, records), records: records, offer: offer, seatsOnly: seatsOnly}
		held := t.Claim != nil && !t.Claim.ForSeat()
		if t.launch = held && seatsOnly && !t.Done; t.Done || t.launch {
			return nil, nil
		} else if held && t.Claim.Holder != offer.Holder && t.Claim.ID != offer.Lost && time.Now().Before(t.Claim.Until) {
			return nil, nil
		}
		if a.ForSeat() {
			if t.roster, err = d.Roster(ctx); err != nil {
				return nil, err
			}
		}
		round, err := d.next(ctx, t)
		if err != nil || t.launch {
			return nil, err
		}
		return round, d.ledger.Append(ctx, ledger.Guard{Keys: append(c.Guard.Keys, thread), After: c.Guard.After}, t.entries...)
	})
	return t, round, err
}

// claimAttempt is one claim in the making.
type claimAttempt struct {
	filing
	Progress
	records record.Set
	roster  roster.Roster
	offer   ClaimRequest
	// seatsOnly is set when the caller runs no reviewer. launch then says that one is next, and nothing is stored.
	seatsOnly, launch bool
}

func (t *claimAttempt) fail(outcome record.Outcome, who record.Reviewer, round, cause string) {
	a := t.Assignment
	r := &record.Review{Meta: ledger.NewMeta("r"), Thread: a.Thread, Candidate: a.Candidate, Assignment: a.ID, Round: round, Parts: 1,
		Reviewer: who.Name, Vendor: who.Vendor, Member: who.Member, Outcome: outcome, Cause: cause}
	t.Failures, t.records = append(t.Failures, r), append(t.records, r)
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
		if round, err := d.choose(ctx, t, decision); err != nil || round != nil || a.ForSeat() {
			return round, err
		}
	}
	t.entries = append(t.entries, closing(a))
	return nil, nil
}

func (d *Desk) choose(ctx context.Context, t *claimAttempt, decision gate.Decision) (*Round, error) {
	authors := t.Facts.Authors()
	reviewers, err := d.inOrder(ctx, t.seated(authors), authors, decision.Plan.Prefer)
	if err != nil || t.keepsSeat(reviewers, authors, decision.Plan) {
		return nil, err
	}
	split, err := d.divide(ctx, t.Rules.Policy, t.candidate)
	if err != nil {
		return nil, err
	}
	var barred []string
	for _, who := range reviewers {
		parts := decision.Plan.Owes(who.Key(), split.plan, len(split.parts))
		switch why := t.bars(authors, who); {
		case len(parts) == 0 || (who.Member == "" && t.tried(who.Name)):
		case why != "":
			barred = append(barred, why)
		case who.Member != "":
			t.supersede(who)
			t.await(who)
			return nil, nil
		case who.Unavailable != "":
			t.fail(record.Skipped, who, ledger.NewID("n"), who.Unavailable)
		case t.seatsOnly:
			t.launch = true
			return nil, nil
		default:
			return d.lease(ctx, t, decision, who, split, parts)
		}
	}
	if t.Assignment.ForSeat() {
		t.queue(barred)
	} else if last := record.Last[*record.Review](t.records); last == nil || last.Assignment != t.Assignment.ID || last.Outcome.IsVerdict() {
		t.fail(record.Skipped, record.Reviewer{}, ledger.NewID("n"), nobodyLeft(len(reviewers), barred, t.Rules.Review.Approvals))
	}
	return nil, nil
}

func nobodyLeft(reviewers int, barred []string, approvals int) string {
	switch {
	case len(barred) > 0:
		return "no second vendor: " + strings.Join(barred, ", ") + "; install another vendor's CLI, or set a reviewer's vendor in the user configuration"
	case reviewers == 0:
		return "no reviewer is installed; install " + agents.List("or") +
			", or name a model or a command in the user configuration, then run seconder doctor"
	}
	return fmt.Sprintf("review.approvals is %d, and no further reviewer is left to ask; add one, then run seconder doctor", approvals)
}

// tried reports whether the reviewer has had its turn in this assignment. A disposal gives it
// another, and so does the first loss of a runner.
func (t *claimAttempt) tried(name string) bool {
	tried, lost := false, 0
	for _, r := range t.records {
		switch r := r.(type) {
		case *record.Disposal:
			tried = false
		case *record.Claim:
			tried = tried || (r.Assignment == t.Assignment.ID && r.Reviewer.Key() == name)
		case *record.Review:
			if r.Assignment == t.Assignment.ID && r.By().Key() == name {
				if tried = true; r.Cause == lostCause {
					lost++
					tried = lost > 1
				}
			}
		}
	}
	return tried
}

// quotaRest is how long a reviewer that ran out of quota goes last.
const quotaRest = 30 * time.Minute

// inOrder puts the preferred reviewer first, and last those of an author's vendor and then those out of quota.
func (d *Desk) inOrder(ctx context.Context, reviewers []record.Reviewer, authors gate.Authors, prefer string) ([]record.Reviewer, error) {
	if len(reviewers) < 2 {
		return reviewers, nil
	}
	recent, err := d.ledger.Latest(ctx, 100, ledger.KindKey(&record.Review{}))
	spent := map[string]bool{}
	for _, r := range record.All[*record.Review](recent) {
		spent[r.By().Key()] = r.Quota && time.Since(r.At) < quotaRest
	}
	rank := func(who record.Reviewer) int {
		switch {
		case spent[who.Key()]:
			return 3
		case who.Key() == prefer:
			return 0
		case authors.SameVendor(who.Name, who.Vendor):
			return 2
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(reviewers), func(a, b record.Reviewer) int { return rank(a) - rank(b) }), err
}

func (d *Desk) lease(ctx context.Context, t *claimAttempt, decision gate.Decision, who record.Reviewer, split division, parts []int) (*Round, error) {
	round := &Round{Reviewer: who, Commit: t.candidate.Head, Timeout: t.Rules.Review.Timeout}
	task, err := d.brief(ctx, t.Case, decision, t.candidate, split)
	if err != nil {
		return nil, err
	}
	mask, err := d.redactorFor(ctx, t.candidate, task.Request)
	if err != nil {
		return nil, err
	}
	task.Assignment, task.Round, task.Reviewer, task.Request.Blind = t.Assignment.ID, ledger.NewID("n"), who, who.Blind
	for _, part := range parts {
		task.Request.Token, task.Request.Index, task.Request.Part = newToken(), part, split.parts[part]
		if who.Blind {
			if task.Request.Surroundings, err = d.surroundings(ctx, t.Rules.Policy, t.candidate, task.Request.Part); err != nil {
				return nil, err
			}
		}
		task.Request = task.Request.Redacted(mask)
		if err := task.render(); err != nil {
			return nil, err
		}
		round.Tasks = append(round.Tasks, task)
	}
	claim := &record.Claim{Meta: ledger.NewMeta("k"), Thread: t.Assignment.Thread, Assignment: t.Assignment.ID, Holder: t.offer.Holder,
		Reviewer: who, Round: task.Round, Parts: len(parts)}
	// Each part may be asked twice.
	claim.Until = claim.At.Add(time.Duration(2*len(parts))*round.Timeout + time.Minute)
	t.add(claim)
	return round, nil
}
