package drive

import (
	"context"
	"fmt"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
)

// carryHolds keeps a person's hold on a pull request that a push or a new base
// has made into work that the ledger takes for unrelated.
func (t *turn) carryHolds(ctx context.Context, d gate.Decision) (carried bool, err error) {
	if t.state.Candidate == "" || t.state.Candidate == d.Candidate {
		return false, nil
	}
	if d.Holds(gate.PersonHold) || d.State == gate.Off || d.State == gate.Empty {
		return false, nil
	}
	// A change with a secret is not stored, so the hold is carried to the head that follows it.
	if d.Holds(gate.SecretFound) {
		return false, nil
	}
	c, err := t.Desk.Candidate(ctx, t.state.Candidate)
	if err != nil {
		return false, err
	}
	was, err := t.Desk.Decide(ctx, c.Proposal)
	if err != nil {
		return false, err
	}
	for _, e := range was.Exceptions {
		if e.Kind != record.Hold || !e.InForce {
			continue
		}
		source := fmt.Sprintf("hold %s, carried to %.12s on %s", e.ID, t.pull.Head, t.pull.URL)
		act := desk.Act{Proposal: t.change, Reason: e.Reason, Source: source}
		if err := t.do("keep the hold by "+e.Who, func() error { return t.Desk.HoldAgain(ctx, e.ID, act) }); err != nil {
			return false, err
		}
		carried = true
	}
	return carried, nil
}
