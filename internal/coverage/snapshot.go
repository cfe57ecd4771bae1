package coverage

import (
	"slices"
	"time"

	"seconder/internal/gate"
	"seconder/internal/ledger"
	"seconder/internal/policy"
	"seconder/internal/record"
)

// Snapshot is a case without its objects. It gives the decision that a new gathering would, for as
// long as nothing is filed under Keys. Any number of goroutines can use it.
type Snapshot struct {
	Keys []ledger.Key

	policy policy.Policy
	facts  gate.Facts
	steps  []Snapshot
}

// Snapshot returns what the decision rests on.
func (c *Case) Snapshot() Snapshot {
	s := Snapshot{policy: c.Rules.Policy, facts: c.Facts, Keys: slices.Concat(c.Guard.Keys, c.read, []ledger.Key{PauseKey, ledger.KindKey(&record.Target{})})}
	s.facts.Steps = nil
	for _, step := range c.Steps {
		inner := step.Snapshot()
		s.Keys, inner.Keys = append(s.Keys, inner.Keys...), nil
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
