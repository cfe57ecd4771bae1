package gate_test

import (
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

func TestOnlyAFullGreenRunOfTheSameCommandsOnTheSameTreeAdmits(t *testing.T) {
	p := policy.Default()
	p.Checks = []policy.Check{{Name: "build", Run: "make"}, {Name: "test", Run: "make test"}}
	run := func(tree string, checks []policy.Check, codes ...int) *record.Checks {
		r := &record.Checks{Tree: tree, Commands: gate.Commands(checks)}
		for _, code := range codes {
			r.Results = append(r.Results, record.CheckResult{ExitCode: code})
		}
		return r
	}
	for name, c := range map[string]struct {
		run   *record.Checks
		rule  gate.Rule
		needs gate.Needs
	}{
		"green":          {run("t", p.Checks, 0, 0), "", ""},
		"no run":         {nil, gate.ChecksPending, gate.NeedsChecks},
		"cut short":      {run("t", p.Checks, 0), gate.ChecksPending, gate.NeedsChecks},
		"another tree":   {run("u", p.Checks, 0, 0), gate.ChecksPending, gate.NeedsChecks},
		"other commands": {run("t", []policy.Check{{Run: "makemake"}, {Run: " test"}}, 0, 0), gate.ChecksPending, gate.NeedsChecks},
		"failed":         {run("t", p.Checks, 0, 2), gate.ChecksFailed, gate.NeedsAuthor},
	} {
		for _, state := range []gate.State{gate.Approved, gate.Waived, gate.Paused, gate.Off, gate.Empty} {
			d := gate.DecideLanding(p, gate.Landing{Whole: gate.Decision{Admitted: true, State: state}, Tree: "t", Checks: c.run})
			if green := c.rule == ""; d.Admitted != green || d.Needs != c.needs || (!green && !d.Holds(c.rule)) {
				t.Errorf("%s, %s: %+v", name, state, d)
			}
		}
	}
}

func TestAHeldBranchOrAHeldWholeHoldsTheLanding(t *testing.T) {
	approved := gate.Decision{Admitted: true, State: gate.Approved}
	held := gate.Decision{State: gate.Held, Reasons: []gate.Reason{{Rule: gate.PersonHold}}}
	for _, l := range []gate.Landing{
		{Whole: approved, Steps: []gate.BranchStep{{Decision: approved}, {Decision: held}}},
		{Whole: held, Steps: []gate.BranchStep{{Decision: approved}, {Decision: gate.Decision{Admitted: true, State: gate.Paused}}}},
	} {
		if d := gate.DecideLanding(policy.Default(), l); d.Admitted || d.State != gate.Held || !d.Holds(gate.PersonHold) {
			t.Errorf("%+v gave %+v", l, d)
		}
	}
}
