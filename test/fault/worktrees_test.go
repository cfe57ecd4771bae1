//go:build linux

package fault

import (
	"syscall"
	"testing"

	"seconder/test/world"
)

func TestManyWorktreesAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, world.New(t))
	for n := range count(6, 32) {
		s.newChange(fate(n)%fates, true)
	}
	// No reviewer answers until all have begun, so every review is under way at once and the verdicts come together.
	var killed, waiting []*world.Job
	for _, c := range s.changes {
		answer := c.answer()
		answer.WaitFor = s.Path("go")
		c.reviewer.Will(answer)
	}
	for _, c := range s.changes {
		killed, waiting = append(killed, s.start(c, "review")), append(waiting, s.start(c, "review"))
	}
	for n, c := range s.changes {
		s.Until("the review of "+c.name, func() bool { return len(c.reviewer.Calls()) > 0 || waiting[n].Ended() })
		killed[n].Signal(syscall.SIGKILL)
		c.author.Status().Held("no-review")
	}
	s.Write(s.Root, world.Files{"go": ""})
	checkouts := map[string]bool{}
	for n, c := range s.changes {
		s.ends(c, waiting[n].Wait())
		if c.fate != crashes {
			c.reviewer.WasCalled(1)
		}
		checkouts[c.reviewer.Calls()[0].Read("dir")] = true
	}
	if s.verify(); len(checkouts) != len(s.changes) {
		t.Fatalf("%d reviews at once had %d checkouts", len(s.changes), len(checkouts))
	}

	// One landing wins each race. Another may give up, and then lands at its next try.
	var landings []*world.Job
	for _, c := range s.changes {
		landings = append(landings, s.start(c, "land"))
	}
	for n, c := range s.changes {
		s.hear(c, landings[n].Wait().Exits(0, 1, 3))
	}
	for n, c := range s.changes {
		if c.fate == approves && landings[n].Wait().Code != 0 {
			s.start(c, "land").Wait().Exits(0)
		}
		if s.hasLanded(c) != (c.fate == approves) {
			t.Fatalf("%s has landed: %v; %v", c.name, s.hasLanded(c), landings[n].Wait())
		}
	}
	s.finish()
}
