package gate_test

import (
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

func TestWhatHoldsAnOffer(t *testing.T) {
	fork := func(s *story) { s.PullRef = &record.PullRef{Fork: true} }
	driven := func(s *story) {
		s.PullRef = &record.PullRef{Began: s.Now.Unix()}
		s.policy.Drive.Merge, s.policy.Drive.Stall, s.policy.Drive.Expire = "squash", time.Hour, 2*time.Hour
	}
	late := func() *story { return c1().with(driven).approve().wait(time.Hour) }
	check(t, []row{
		{"a fork", c1().with(fork).approve(), "person: fork"},
		{"a cleared fork", c1().with(fork).approve().clear(), "approved"},
		{"a fork whose first link nobody saw", c1().with(fork).approve().followUp().approve().clear(), "person: fork"},
		{"no verdict yet", c1().with(driven).wait(time.Hour - 1), unreviewed},
		{"a stall", c1().with(driven).wait(time.Hour), "person: no-review reviewer-silent"},
		{"not merged in time", late().wait(time.Hour), "person: drive-expired"},
		{"a person starts it again", late().clear().wait(time.Hour), "approved"},
		{"an agent does not", late().act(record.Clearance, author).wait(time.Hour), "person: drive-expired"},
	})
}

func TestWhatHoldsAnApprovedPullRequest(t *testing.T) {
	p, approved := policy.Default(), c1().approve().decide()
	p.Drive.Checks, p.Drive.Sections = []string{"ci"}, []policy.Section{{Branches: "fix/*", Heading: "Cause"}}
	ci := []string{"CI"}
	for _, c := range []struct {
		pull  gate.Pull
		merge gate.Merge
		want  string
	}{
		{gate.Pull{Branch: "fix/fee", Body: "## Cause\nn was 0"}, gate.Merge{Passed: ci}, "approved"},
		{gate.Pull{Branch: "fix/fee"}, gate.Merge{Passed: ci}, "author: missing-section"},
		{gate.Pull{HeldBy: "dev"}, gate.Merge{Passed: ci}, "person: person-hold"},
		{gate.Pull{Unknown: "no timeline"}, gate.Merge{Passed: ci}, "forge: label-unknown"},
		{gate.Pull{}, gate.Merge{}, "checks: checks-pending"},
		{gate.Pull{}, gate.Merge{Passed: ci, Pending: ci}, "checks: checks-pending"},
		{gate.Pull{}, gate.Merge{Passed: ci, Failed: ci}, "author: checks-failed"},
		{gate.Pull{}, gate.Merge{Passed: ci, Obstacle: "it conflicts"}, "author: cannot-merge"},
	} {
		d := gate.DecideMerge(p, gate.DecidePull(p, approved, c.pull), c.merge)
		if got := gist(d); got != c.want || d.Admitted != (c.want == "approved") {
			t.Errorf("%+v with %+v gave %q, admitted %t; want %q", c.pull, c.merge, got, d.Admitted, c.want)
		}
	}
}

func TestNeitherAPauseNorAModeMakesTheDriveMerge(t *testing.T) {
	const merges = "drive: {merge: squash}\n"
	for name, c := range map[string]struct {
		story *story
		want  bool
	}{
		"approved":     {c1().set(merges).approve(), true},
		"waived":       {c1().set(merges).waive(), true},
		"paused":       {c1().set(merges).pause(person, time.Hour), false},
		"advice":       {c1().set(merges + "mode: advise").approve(), false},
		"merge: never": {c1().approve(), false},
	} {
		if got := gate.Mergeable(c.story.policy, c.story.decide()); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
