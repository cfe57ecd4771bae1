package report

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// thread is what was found out about a latest candidate, with the ledger up to a mark.
type thread struct {
	candidate *record.Candidate
	records   record.Set
	mark      ledger.Position
	proposal  record.Proposal
	// unlanded is a tip whose history is known to lack the candidate.
	unlanded string
	// facts is nil when it has landed, its pull request is closed, or its objects are gone.
	facts *facts.Snapshot
	keys  ledger.KeySet
	// heldBy is the person who has put the hold label on its pull request.
	heldBy string
}

// readThread returns as much as it could read, also with an error.
func (r Reader) readThread(ctx context.Context, latest waiting, mark ledger.Position) (*thread, error) {
	t := &thread{mark: mark, unlanded: latest.Unlanded}
	found, err := r.Ledger.Newest(ctx, latest.Seq, 1, ledger.KindKey(&record.Candidate{}))
	if t.candidate = record.Last[*record.Candidate](found); t.candidate == nil {
		return t, cmp.Or(err, fmt.Errorf("the ledger has lost candidate %s; run seconder doctor", latest.ID))
	}
	t.records, err = r.Ledger.Find(ctx, mark.Seq, keys.Thread(t.candidate.Thread))
	return t, err
}

func (t *thread) gather(ctx context.Context, r Reader) (err error) {
	c := t.candidate
	under := []ledger.Key{keys.Thread(c.Thread)}
	defer func() {
		// Nobody can act on a change that is gone, and it must not keep the others from being listed.
		if t.keys = r.Ledger.Watch(under...); err != nil && r.isGone(ctx, c) {
			err = nil
		}
	}()
	if offer := c.Proposal.Pull; offer != nil {
		under = append(under, keys.Pull(offer.Number))
		pull, err := facts.PullOf(ctx, r.Ledger, offer.Number)
		if t.heldBy = pull.HeldBy; err != nil || pull.Closed {
			return err
		}
	}
	if t.proposal, err = r.Current(ctx, c); err != nil {
		return err
	}
	gather := facts.GatherAt
	if p := t.proposal; t.unlanded != "" && p.Tip == t.unlanded && p.PolicyCommit == p.Tip {
		gather = facts.Unlanded(c.ID).GatherAt
	} else if landed, err := r.landed(ctx, c, p, t.records); landed || err != nil {
		return err
	}
	found, err := gather(ctx, r.Store, r.Ledger, t.proposal, time.Now(), t.mark.Seq)
	if err != nil {
		return err
	}
	facts := found.Snapshot()
	under, facts.Keys, t.facts = append(under, facts.Keys...), nil, &facts
	return nil
}

// stands reports whether gathering again would find the same.
func (t *thread) stands(ctx context.Context, r Reader, mark ledger.Position) bool {
	// A closed pull request was never aimed.
	if t.proposal.Head != "" {
		if p, err := r.Current(ctx, t.candidate); err != nil || !reflect.DeepEqual(p, t.proposal) {
			return false
		}
	}
	if t.mark == mark {
		return true
	}
	now, quiet, _ := r.Ledger.UnchangedSince(ctx, t.mark, t.keys) // Gathering again reports the error.
	if quiet {
		t.mark = now
	}
	return quiet
}

func (t *thread) since() time.Time {
	if len(t.records) == 0 {
		return t.candidate.At
	}
	return t.records[len(t.records)-1].Header().At
}

// Pending decides on a candidate as the inbox does, given its thread's records. The decision
// has no state when the candidate has landed, or its pull request is closed.
func (r Reader) Pending(ctx context.Context, c *record.Candidate, records record.Set) (gate.Decision, error) {
	t := &thread{candidate: c, records: records}
	var err error
	if t.mark, err = r.Ledger.Position(ctx); err == nil {
		err = t.gather(ctx, r)
	}
	if err != nil || t.facts == nil {
		return gate.Decision{}, err
	}
	return t.facts.Decide(time.Now()), nil
}
