package gate_test

import (
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
)

func TestEachCommitByItself(t *testing.T) {
	of := func(commit *story) func(*story) {
		return func(s *story) {
			s.Steps = append(s.Steps, gate.CommitStep{Commit: s.id("commit"), Decision: commit.decide()})
		}
	}
	approved := of(c1().approve())
	check(t, []row{
		{"all approved", c1().with(approved).with(approved), "approved"},
		{"one unread", c1().with(approved).with(of(c1())), unreviewed},
		{"one waived", c1().with(approved).with(of(c1().waive())), "waived"},
		{"the whole rejected", c1().review("error").reject(quote).with(approved), rejected},
		{"a path that no commit names", c1().touch("fee.go").with(approved), unreviewed},
	})
}

func TestALandingShowsWhatItsBranchesNeeded(t *testing.T) {
	approved, unread := c1().approve().decide(), c1().decide()
	for want, step := range map[string]gate.BranchStep{
		unreviewed: {Decision: approved, Written: &unread},
		"paused":   {Decision: c1().pause(person, time.Hour).decide()},
	} {
		if got := gist(gate.DecideLanding(policy.Default(), gate.Landing{Whole: approved, Steps: []gate.BranchStep{step}})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
