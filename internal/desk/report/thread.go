package report

import (
	"context"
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
	if err != nil {
		return t, err
	}
	t.candidate = record.Last[*record.Candidate](found)
	if t.candidate == nil {
		return t, errLost(latest.ID)
	}
	t.records, err = r.Ledger.Find(ctx, mark.Seq, keys.Thread(t.candidate.Thread))
	return t, err
}

// gather fills in the thread's facts, and the keys under which a new record would outdate them.
func (t *thread) gather(ctx context.Context, r Reader) error {
	c := t.candidate
	watched := []ledger.Key{keys.Thread(c.Thread)}
	if pull := c.Proposal.Pull; pull != nil {
		watched = append(watched, keys.Pull(pull.Number))
	}
	found, err := t.openCase(ctx, r)
	// Nobody can act on a change that is gone, and it must not keep the others from being listed.
	if err != nil && !r.isGone(ctx, c) {
		return err
	}
	if found != nil {
		snapshot := found.Snapshot()
		watched = append(watched, snapshot.Keys...)
		snapshot.Keys = nil // The key set holds them in far less memory.
		t.facts = &snapshot
	}
	t.keys = r.Ledger.Watch(watched...)
	return nil
}

// openCase returns the candidate's case at the present tips, or nil if it has landed or its pull request is closed.
func (t *thread) openCase(ctx context.Context, r Reader) (*facts.Case, error) {
	c := t.candidate
	if ref := c.Proposal.Pull; ref != nil {
		pull, err := facts.PullOf(ctx, r.Ledger, ref.Number)
		if err != nil {
			return nil, err
		}
		t.heldBy = pull.HeldBy
		if pull.Closed {
			return nil, nil
		}
	}
	p, err := r.Current(ctx, c)
	t.proposal = p
	if err != nil {
		return nil, err
	}
	if t.unlanded != "" && p.Tip == t.unlanded && p.PolicyCommit == p.Tip {
		return facts.Unlanded(c.ID).GatherAt(ctx, r.Store, r.Ledger, p, time.Now(), t.mark.Seq)
	}
	landed, err := facts.HasLanded(ctx, r.Store, c, p.Tip, t.records)
	if err != nil {
		return nil, err
	}
	if landed {
		return nil, nil
	}
	return facts.GatherAt(ctx, r.Store, r.Ledger, p, time.Now(), t.mark.Seq)
}

// stands reports whether gathering again would find the same.
func (t *thread) stands(ctx context.Context, r Reader, mark ledger.Position) bool {
	// The tips were never looked up for a closed pull request.
	if t.proposal.Head != "" {
		p, err := r.Current(ctx, t.candidate)
		if err != nil {
			return false
		}
		if !reflect.DeepEqual(p, t.proposal) {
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
	mark, err := r.Ledger.Position(ctx)
	if err != nil {
		return gate.Decision{}, err
	}
	t := &thread{candidate: c, records: records, mark: mark}
	if err := t.gather(ctx, r); err != nil {
		return gate.Decision{}, err
	}
	if t.facts == nil {
		return gate.Decision{}, nil
	}
	return t.facts.Decide(time.Now()), nil
}
