package caller_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/caller"
	"seconder/test/world"
)

// sighting is what this test binary prints when it is run under another name.
type sighting struct {
	Seat           record.Caller
	Self           record.Process
	InsideReviewer bool
	Confirmed      bool
	Error          string
}

func TestMain(m *testing.M) {
	if !strings.HasPrefix(filepath.Base(os.Args[0]), "probe") {
		world.Main(m)
	}
	s := sighting{Seat: caller.Current(), Self: caller.Self(), InsideReviewer: caller.InsideReviewer()}
	var err error
	switch strings.Join(os.Args[1:], " ") {
	case "confirm":
		s.Confirmed, err = caller.Confirm("Go on?")
	case "runner":
		child := exec.Command("probe")
		child.Stdout = os.Stdout
		if err = child.Run(); err == nil {
			return
		}
	}
	s.Error = fmt.Sprint(err)
	_ = json.NewEncoder(os.Stdout).Encode(s)
}

// awkward is a name that a careless reader of /proc takes for further fields.
const awkward = "probe) Z 1 (x"

func newWorld(t *testing.T) *world.World {
	t.Parallel()
	w := world.New(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"probe", awkward} {
		if err := os.Symlink(self, filepath.Join(w.Bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	w.Write(w.Repo, world.Files{"file": ""})
	return w
}

func probe(a *world.Actor, command string) (s sighting) {
	a.Sh(command).Exits(0).JSON(&s)
	return s
}

func TestRealCallers(t *testing.T) {
	w := newWorld(t)
	for _, command := range []string{"probe", "probe </dev/null | cat", "'" + awkward + "'"} {
		if s := probe(w.Person(), command); !s.Seat.IsPerson() || s.Seat.User == "" || s.InsideReviewer {
			t.Errorf("a person who runs %s is seen as %+v", command, s)
		}
	}
	if s := probe(w.Process(), "probe").Seat; s.Kind != record.CallerProcess || !strings.Contains(s.Seen, "terminal") {
		t.Errorf("a plain process is seen as %#v", s)
	}
	if s := probe(w.Person().With("GEMINI_CLI=1"), "probe").Seat; s.Agent != "gemini" {
		t.Errorf("a terminal with an agent's marker is seen as %#v", s)
	}
	if s := probe(w.Process(), "probe runner"); !s.InsideReviewer {
		t.Errorf("a runner's child is seen as %+v", s)
	}
}

func TestRealAgents(t *testing.T) {
	w := newWorld(t)
	for _, kind := range []string{"claude", "codex", "gemini", "copilot", "opencode"} {
		one := w.Agent(kind, "one")
		first, again := probe(one, "probe").Seat, probe(one, "sh -c probe; true").Seat
		other, bare := probe(w.Agent(kind, "two"), "probe").Seat, probe(one, `env -i PATH="$PATH" probe`).Seat
		if first.Agent != kind || !first.Same(again) || other.ActsFor(first) {
			t.Errorf("%s is seen as %#v, then as %#v, and another session as %#v", kind, first, again, other)
		}
		if bare.Agent != kind || kind != "codex" && !bare.ActsFor(first) {
			t.Errorf("without its markers %s is seen as %#v", kind, bare)
		}
	}
}

func TestConfirm(t *testing.T) {
	w := newWorld(t)
	for answer, want := range map[string]bool{"y": true, " Yes ": true, "n": false, "": false, "yy": false, "\x04": false} {
		person := w.Person()
		person.Answer = answer
		var s sighting
		r := person.Sh("echo y | probe confirm")
		if r.JSON(&s); s.Confirmed != want || !strings.HasPrefix(r.Terminal, "Go on? [y/N] ") {
			t.Errorf("after %q: %v", answer, r)
		}
	}
	if s := probe(w.Process(), "echo y | probe confirm"); s.Confirmed || !strings.Contains(s.Error, "no terminal") {
		t.Errorf("with no terminal: %+v", s)
	}
}

func TestAlive(t *testing.T) {
	w := newWorld(t)
	self := caller.Self()
	reused, elsewhere := self, self
	reused.Start++
	elsewhere.Space = "another machine"
	for name, c := range map[string]struct {
		process      record.Process
		alive, known bool
	}{
		"running":   {self, true, true},
		"ended":     {probe(w.Process(), "probe").Self, false, true},
		"id reused": {reused, false, true},
		"elsewhere": {elsewhere, false, false},
		"unseen":    {record.Process{}, false, false},
	} {
		if alive, known := caller.Alive(c.process); alive != c.alive || known != c.known {
			t.Errorf("%s: alive %t, known %t", name, alive, known)
		}
	}
}

func TestAZombieIsDead(t *testing.T) {
	w := newWorld(t)
	child := w.Process().Command("probe")
	out, err := child.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = child.Wait() })
	var s sighting
	if err := json.NewDecoder(out).Decode(&s); err != nil {
		t.Fatal(err)
	}
	w.Until("a child that nobody has reaped to count as dead", func() bool {
		alive, known := caller.Alive(s.Self)
		return known && !alive
	})
}
