package gate_test

import (
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

func TestOnlyAPersonsWordOnTheSameHitLiftsASecret(t *testing.T) {
	hit := record.Hit{Commit: "1", Path: "cfg.py", Line: 1, Kind: "github-pat", Fingerprint: "a"}
	edited := func(edit func(*record.Hit)) record.Hit { other := hit; edit(&other); return other }
	for name, c := range map[string]struct {
		kind  record.ExceptionKind
		by    record.Caller
		hit   record.Hit
		lifts bool
	}{
		"the same hit":       {record.FalseHit, person, hit, true},
		"it, since moved":    {record.FalseHit, person, edited(func(h *record.Hit) { h.Commit, h.Line = "2", 9 }), true},
		"another secret":     {record.FalseHit, person, edited(func(h *record.Hit) { h.Fingerprint = "b" }), false},
		"another file":       {record.FalseHit, person, edited(func(h *record.Hit) { h.Path = "b.py" }), false},
		"an agent's word":    {record.FalseHit, outsider, hit, false},
		"a waiver, of sorts": {record.Waiver, person, hit, false},
	} {
		s := newStory()
		s.Secrets = gate.Secrets{Scan: &record.Scan{Head: "1", Hits: []record.Hit{hit}},
			Cleared: []*record.Exception{{Kind: c.kind, By: c.by, Hits: []record.Hit{c.hit}}}}
		if d := s.decide(); d.Holds(gate.SecretFound) == c.lifts || d.Owed != c.lifts {
			t.Errorf("%s: the reasons are %v, and a review is owed: %t", name, d.Reasons, d.Owed)
		}
	}
}

func TestASecretHoldsThroughAPauseAndNotWhereTheGateIsOff(t *testing.T) {
	s := newStory()
	s.add("x", &record.Exception{Kind: record.Pause, By: person, Until: s.Now.Add(time.Hour)})
	s.Secrets.Scan = &record.Scan{Hits: []record.Hit{{In: "summary", Line: 1, Kind: "github-pat"}}}
	if d := s.decide(); d.Admitted || d.State != gate.Held || d.Needs != gate.NeedsAuthor {
		t.Errorf("in a pause: %+v", d)
	}
	s.policy.Mode = policy.Off
	if d := s.decide(); d.State != gate.Off {
		t.Errorf("with the gate off: %+v", d)
	}
}
