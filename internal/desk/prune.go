package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// settling is how long a commit is on the target before the store relies on it to stay there.
const settling = 30 * 24 * time.Hour

// prunedMemo names the commit up to which the target's history has been pruned.
const prunedMemo = "pruned"

// Prune packs the store, and drops its copies of the target's settled history. The tip must be empty, or on
// one of the user's refs. All else stays, however old: coverage takes a missing object for another change, so a rejection
// would lose its hold, and an audit the approval of a squash.
func (d *Desk) Prune(ctx context.Context, tip string, now time.Time) error {
	target, err := d.Target(ctx)
	if err != nil {
		return err
	}
	if target == nil {
		return nil
	}
	p, err := d.pruning(ctx, now.Add(-settling))
	if err != nil {
		return err
	}
	if held, _ := d.store.IsAncestor(ctx, p.History.Head, tip); !held {
		p.History.Head = ""
	}
	p.History.Excluded = []string{target.Baseline}
	if done := string(d.store.Memo(prunedMemo)); git.IsID(done) {
		p.History.Excluded = append(p.History.Excluded, done)
	}
	if err := d.store.Prune(ctx, p); err != nil {
		return err
	}
	if p.History.Head != "" {
		d.store.SaveMemo(prunedMemo, []byte(p.History.Head))
	}
	return nil
}

// pruning finds where the target stood at a time. It spares each candidate that had more than
// approvals, since that is the kind that someone later takes off the target.
func (d *Desk) pruning(ctx context.Context, settled time.Time) (git.Pruning, error) {
	var p git.Pruning
	head, err := d.ledger.Head(ctx)
	if err != nil {
		return p, err
	}
	objected := map[string]bool{}
	keys := []ledger.Key{ledger.KindKey(&record.Candidate{}), ledger.KindKey(&record.Review{}), ledger.KindKey(&record.Exception{})}
	var unread error
	// The newest come first, so all that was said of a candidate comes before it.
	err = d.ledger.Scan(ctx, 0, head, keys, func(s ledger.Stored) bool {
		if s.Damage != nil {
			unread = s.Damage
			return false
		}
		r := record.New(s.Kind)
		if err := json.Unmarshal(s.Body, r); err != nil {
			unread = err
			return false
		}
		switch r := r.(type) {
		case *record.Review:
			plain := !r.Outcome.IsVerdict() || (r.Outcome == record.Approve && r.Risk == record.Low)
			objected[r.Candidate] = objected[r.Candidate] || !plain
		case *record.Exception:
			objected[r.Candidate] = true
		case *record.Candidate:
			p.Heads = append(p.Heads, r.Head)
			if objected[r.ID] {
				tips := []string{r.Proposal.Tip, r.Proposal.PolicyCommit}
				p.Spared = append(p.Spared, git.Stretch{Head: r.Head, Excluded: tips})
			}
			delete(objected, r.ID)
			if p.History.Head == "" && r.At.Before(settled) {
				p.History.Head = r.Proposal.PolicyCommit
			}
		}
		return true
	})
	return p, cmp.Or(err, unread)
}
