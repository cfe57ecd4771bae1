package desk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// choose gives the assignment to the first reviewer who can take it. Only a launched reviewer gets a round.
// When nobody can take it, the cause goes on the record.
func (d *Desk) choose(ctx context.Context, t *claimAttempt, decision gate.Decision) (*Round, error) {
	authors := t.Facts.Authors()
	reviewers, err := d.inOrder(ctx, t.seated(authors), authors, decision.Plan.Prefer)
	if err != nil {
		return nil, err
	}
	if t.keepsSeat(reviewers, authors, decision.Plan) {
		return nil, nil
	}
	split, err := d.divide(ctx, t.Rules.Policy, t.candidate)
	if err != nil {
		return nil, err
	}
	var barred []string
	for _, who := range reviewers {
		parts := decision.Plan.Owes(who.Key(), split.plan, len(split.parts))
		if len(parts) == 0 || (who.Member == "" && t.tried(who.Name)) {
			continue
		}
		if why := t.bars(authors, who); why != "" {
			barred = append(barred, why)
			continue
		}
		switch {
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
		return nil, nil
	}
	if !t.endsInFailure() {
		cause := nobodyLeft(len(reviewers), barred, t.Rules.Review.Approvals)
		t.fail(record.Skipped, record.Reviewer{}, ledger.NewID("n"), cause)
	}
	return nil, nil
}

// endsInFailure reports whether the thread's last review is a failure in this assignment, which has a cause of its own.
func (t *claimAttempt) endsInFailure() bool {
	last := record.Last[*record.Review](t.records)
	return last != nil && last.Assignment == t.Assignment.ID && !last.Outcome.IsVerdict()
}

func nobodyLeft(reviewers int, barred []string, approvals int) string {
	switch {
	case len(barred) > 0:
		return "no second vendor: " + strings.Join(barred, ", ") +
			"; install another vendor's CLI, or set a reviewer's vendor in the user configuration"
	case reviewers == 0:
		return "no reviewer is installed; install claude, codex, gemini, copilot or opencode, " +
			"or name a model or a command in the user configuration, then run seconder doctor"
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
			if r.Assignment == t.Assignment.ID && r.Reviewer.Key() == name {
				tried = true
			}
		case *record.Review:
			if r.Assignment != t.Assignment.ID || r.By().Key() != name {
				continue
			}
			tried = true
			if r.Cause == lostCause {
				lost++
				tried = lost > 1
			}
		}
	}
	return tried
}

// quotaRest is how long a reviewer that ran out of quota goes last.
const quotaRest = 30 * time.Minute

// precedence says how early a reviewer is asked.
type precedence int

const (
	preferred precedence = iota
	ordinary
	ofAuthorsVendor
	outOfQuota
)

// inOrder sorts reviewers by their precedence, and otherwise keeps the policy's order.
func (d *Desk) inOrder(
	ctx context.Context, reviewers []record.Reviewer, authors gate.Authors, prefer string,
) ([]record.Reviewer, error) {
	if len(reviewers) < 2 {
		return reviewers, nil
	}
	recent, err := d.ledger.Latest(ctx, 100, ledger.KindKey(&record.Review{}))
	if err != nil {
		return nil, err
	}
	spent := map[string]bool{}
	for _, r := range record.All[*record.Review](recent) {
		spent[r.By().Key()] = r.Quota && time.Since(r.At) < quotaRest
	}
	rank := func(who record.Reviewer) precedence {
		switch {
		case spent[who.Key()]:
			return outOfQuota
		case who.Key() == prefer:
			return preferred
		case authors.SameVendor(who.Name, who.Vendor):
			return ofAuthorsVendor
		}
		return ordinary
	}
	byRank := func(a, b record.Reviewer) int { return cmp.Compare(rank(a), rank(b)) }
	return slices.SortedStableFunc(slices.Values(reviewers), byRank), nil
}
