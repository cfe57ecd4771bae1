package facts

import (
	"context"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// Snapshot is a case without its objects. It gives the decision that a new gathering would, for as
// long as nothing is filed under Keys. Any number of goroutines can use it.
type Snapshot struct {
	Keys []ledger.Key

	policy  policy.Policy
	facts   gate.Facts
	steps   []Snapshot
	weighed []ledger.Key
}

// Snapshot returns what the decision rests on.
func (c *Case) Snapshot() Snapshot {
	always := []ledger.Key{keys.Pause, ledger.KindKey(&record.Target{})}
	s := Snapshot{Keys: slices.Concat(c.Guard.Keys, c.read, always), policy: c.Rules.Policy, facts: c.Facts, weighed: c.weighed}
	s.facts.Steps = nil
	for _, step := range c.Steps {
		inner := step.Snapshot()
		s.Keys = append(s.Keys, inner.Keys...)
		inner.Keys = nil
		s.steps = append(s.steps, inner)
	}
	return s
}

// Decide returns the decision at a time.
func (s Snapshot) Decide(now time.Time) gate.Decision {
	s.facts.Now = now
	for _, step := range s.steps {
		s.facts.Steps = append(s.facts.Steps, gate.CommitStep{Commit: step.facts.Commit, Decision: step.Decide(now)})
	}
	return gate.Decide(s.policy, s.facts)
}

// DecideLabelled is Decide for a pull request on which heldBy, if anyone, has put the hold label.
func (s Snapshot) DecideLabelled(now time.Time, heldBy string) gate.Decision {
	if heldBy == "" {
		return s.Decide(now)
	}
	// The ledger does not keep the pull request's description, so the rules about it are left out.
	labelOnly := policy.Policy{Mode: s.policy.Mode, Drive: policy.Drive{Label: s.policy.Drive.Label}}
	return gate.DecidePull(labelOnly, s.Decide(now), gate.Pull{HeldBy: heldBy})
}

// Weighed counts the candidates whose ids the snapshot keeps.
func (s Snapshot) Weighed() int { return len(s.weighed) }

// search is what came of looking through the ledger up to a sequence number.
type search struct {
	weighed []ledger.Key
	upTo    int64
}

// GatherAgain is GatherAt for the snapshot's own proposal, where nothing was filed under its keys until since. It
// skips the files' history, unless a new candidate covers the change: its branch, or the link that it adds,
// can make a thread bear on the change that was not worth reading before.
func (s Snapshot) GatherAgain(
	ctx context.Context, store *git.Store, l *ledger.Ledger, p record.Proposal, now time.Time, since, upTo int64,
) (*Case, error) {
	g := newGatherer(store, l)
	g.earlier = &search{weighed: s.weighed, upTo: since}
	c, err := g.gather(ctx, p, now, upTo)
	covering := g.Facts.Covering()
	if slices.ContainsFunc(g.pool, func(c *record.Candidate) bool { return c.Seq > since && slices.Contains(covering, c.ID) }) {
		return GatherAt(ctx, store, l, p, now, upTo)
	}
	return c, err
}

// Unlanded names a candidate that neither the ledger nor the history of the proposal's tips shows to have landed.
type Unlanded string

// GatherAt does not search for that landing again, which for an old candidate is most of the work.
func (id Unlanded) GatherAt(
	ctx context.Context, store *git.Store, l *ledger.Ledger, p record.Proposal, now time.Time, upTo int64,
) (*Case, error) {
	g := newGatherer(store, l)
	g.spent[string(id)] = false
	return g.gather(ctx, p, now, upTo)
}

// search returns the records under the keys, oldest first, less those that an earlier search ruled out.
func (g *gatherer) search(ctx context.Context, under []ledger.Key) (record.Set, error) {
	if g.earlier == nil {
		return g.find(ctx, under...)
	}
	known, err := g.ledger.Find(ctx, g.earlier.upTo, g.earlier.weighed...)
	if err != nil {
		return nil, err
	}
	later, err := g.ledger.After(ctx, g.earlier.upTo, everything, under...)
	if err != nil {
		return nil, err
	}
	later = slices.DeleteFunc(later, func(r record.Record) bool { return r.Header().Seq > g.Guard.After })
	return append(known, later...), nil
}
