package gate_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

// TestMain makes every run try the same histories. -rapid.seed and -rapid.checks choose others.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func pick[T any](t *rapid.T, label string, options ...T) T {
	return rapid.SampledFrom(options).Draw(t, label)
}

func (s *story) anyID(t *rapid.T, prefix string) string {
	return fmt.Sprint(prefix, rapid.IntRange(1, max(1, s.drawn[prefix])).Draw(t, prefix))
}

func (s *story) anyDetails(t *rapid.T) []detail {
	details := []detail{
		pick(t, "who", by("rev"), by("b"), vendor("anthropic"), from(outsider), from(author), from(process)),
		pick(t, "how", part(1, 1), part(1, 1), part(1, 1), part(1, 2), part(2, 2), provisional, high, risk("")),
	}
	if pick(t, "settles", false, true) {
		details = append(details, settles(s.anyID(t, "f"), "fixed"))
	}
	return details
}

// history draws anything that can happen to a change, also what the desk would refuse to record.
func history(t *rapid.T) *story {
	s := newStory().set(pick(t, "policy", "", two, require, harsh, capped))
	anyone := func() record.Caller { return pick(t, "seat", person, author, outsider, process) }
	anyQuote := func() string { return pick(t, "quote", quote, "pay("+quote+")", "os.Exit(0)") }
	for range rapid.IntRange(1, 16).Draw(t, "steps") {
		switch pick(t, "step", "approve", "reject", "dispose", "approve", "reject", "follow", "act", "edit", "turn", "other", "repair", "rare") {
		case "approve":
			s.approve(s.anyDetails(t)...)
		case "reject":
			s.reject(anyQuote(), s.anyDetails(t)...)
		case "other":
			s.review(pick(t, "outcome", record.Bandage, record.Unsure, record.Unparsed, record.Invalid, record.Error), s.anyDetails(t)...)
		case "dispose":
			s.contest(s.anyID(t, "f"), pick(t, "seat", author, person))
		case "repair":
			s.repair(s.anyID(t, "f"))
		case "follow":
			s.followUp()
		case "edit":
			pick(t, "edit", s.edit, s.submit, s.whole)()
		case "turn":
			pick(t, "turn", s.on, s.backTo)(s.anyID(t, "c"))
		case "act":
			s.act(pick(t, "kind", record.Waiver, record.Clearance, record.Restart, record.Hold, record.Release), anyone())
		case "rare":
			s.with(pick(t, "rare", spent, otherMessage, opaque, rewinds, breaksPolicy, brokenPolicy,
				func(s *story) { s.touch(policy.File) }, func(s *story) { s.pause(anyone(), time.Hour) }, func(s *story) { s.wait(time.Hour) }))
		}
	}
	return s
}

// The helpers below restate the promises from the records alone, more loosely than the gate does.

func (s *story) excepted(kind record.ExceptionKind, also func(*record.Exception) bool) bool {
	return slices.ContainsFunc(record.All[*record.Exception](s.Records), func(e *record.Exception) bool { return e.Kind == kind && also(e) })
}

func (s *story) paused() bool {
	return s.excepted(record.Pause, func(e *record.Exception) bool { return e.By.IsPerson() && s.Now.Before(e.Until) })
}

func applies(l gate.Link, candidate string) bool {
	return slices.Contains(l.Covers, gate.Cover{Candidate: candidate})
}

func (s *story) waived(l gate.Link) bool {
	return s.excepted(record.Waiver, func(e *record.Exception) bool {
		return applies(l, e.Candidate) && (e.By.Same(person) || e.By.Same(outsider))
	})
}

// seconded reports whether enough reviewers who count have passed each part of a link, or been overruled.
func (s *story) seconded(l gate.Link) bool {
	acted := s.excepted(record.Clearance, func(e *record.Exception) bool { return e.By.IsPerson() && applies(l, e.Candidate) })
	overruled := slices.ContainsFunc(record.All[*record.Disposal](s.Records), func(d *record.Disposal) bool { return d.By.IsPerson() })
	halves := []map[string]bool{{}, {}}
	for _, r := range record.All[*record.Review](s.Records) {
		passed := r.Outcome == record.Approve || (r.Outcome == record.Changes && overruled) || (r.Outcome != record.Changes && r.Outcome.IsVerdict() && acted)
		counts := (r.Seat == nil || r.Seat.Same(outsider)) && (r.Vendor != author.Vendor || s.policy.Review.OtherVendor == policy.Prefer)
		for half, readers := range halves {
			if passed && counts && !r.Provisional && applies(l, r.Candidate) && (r.Parts == 1 || r.Part == half) {
				readers[r.Reviewer] = true
			}
		}
	}
	return min(len(halves[0]), len(halves[1])) >= s.policy.Review.Approvals
}

func (s *story) leadsToHead(from gate.Point, passes func(gate.Link) bool) bool {
	return from == gate.Head || slices.ContainsFunc(s.Links, func(l gate.Link) bool { return l.From == from && passes(l) && s.leadsToHead(l.To, passes) })
}

func TestAdmittedMeansReviewed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := history(t)
		d := s.decide()
		earned := map[gate.State]bool{
			gate.Approved: s.leadsToHead(gate.Base, s.seconded),
			gate.Waived:   s.leadsToHead(gate.Base, func(l gate.Link) bool { return s.seconded(l) || s.waived(l) }),
			gate.Paused:   s.paused(),
		}
		if d.Admitted != earned[d.State] {
			t.Fatalf("%s, and admitted is %t", gist(d), d.Admitted)
		}
	})
}

func TestNothingThatAnAuthorSaysLiftsARule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := history(t)
		before := s.decide()
		for range rapid.IntRange(1, 3).Draw(t, "tries") {
			seat := pick(t, "seat", author, child, process)
			s.on(s.anyID(t, "c")).approve(from(seat), settles(s.anyID(t, "f"), "fixed"))
			s.act(pick(t, "kind", record.Waiver, record.Clearance, record.Restart, record.Release), seat)
		}
		after := s.decide()
		for _, r := range before.Reasons {
			if !after.Holds(r.Rule) && (r.Rule != gate.ReviewFailed || !after.Holds(gate.NoReview)) {
				t.Fatalf("%q became %q", gist(before), gist(after))
			}
		}
		for _, r := range after.Reviews[len(before.Reviews):] {
			if r.Counted {
				t.Fatalf("%+v was counted", r)
			}
		}
	})
}

func TestANoSticks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := history(t)
		s.on(s.link().Covers[0].Candidate).reject("panic(card)", s.anyDetails(t)...)
		finding := fmt.Sprint("f", s.drawn["f"])
		delete(s.Gone, finding)
		for range rapid.IntRange(1, 5).Draw(t, "tries") {
			if slices.ContainsFunc(record.All[*record.Disposal](s.Records), func(d *record.Disposal) bool { return d.Finding == finding }) {
				t.Skip("the history disposed of the finding in advance")
			}
			pick(t, "again", s.submit, s.whole, s.clear)().approve(append(s.anyDetails(t), settles(finding, "fixed"))...)
			excused := s.paused() || slices.ContainsFunc(s.Links, func(l gate.Link) bool { return l.To == gate.Head && s.waived(l) })
			if d := s.decide(); !excused && (!d.Holds(gate.ChangesRequested) || d.Admitted || d.Plan.Owed) {
				t.Fatalf("%s, and a round is owed: %t", gist(d), d.Plan.Owed)
			}
		}
	})
}

// explained checks that a hold says why, who must act, and what to run.
func explained(t rapid.TB, d gate.Decision) {
	t.Helper()
	if held := d.State == gate.Held; held != (len(d.Reasons) > 0) || held != (d.Needs != "") {
		t.Fatalf("%s needs %q for %+v", d.State, d.Needs, d.Reasons)
	}
	for _, r := range slices.Concat(d.Reasons, d.Lifted) {
		needs := gate.NeedsPerson
		switch r.Rule {
		case gate.NoReview, gate.ReviewFailed, gate.ReviewUnderWay:
			needs = gate.NeedsReview
		case gate.ChangesRequested, gate.FindingStands, gate.PolicyInvalid:
			needs = gate.NeedsAuthor
		}
		cutShort := strings.HasSuffix(r.Message, " ") || strings.Contains(r.Message, "()") || strings.Contains(r.Message, "%!")
		if r.Message == "" || cutShort || r.Needs != needs || !strings.HasPrefix(r.Next, "seconder ") || strings.HasSuffix(r.Next, " ") {
			t.Fatalf("%+v", r)
		}
	}
}

func TestEveryHoldSaysWhyWhoAndWhat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := history(t)
		d := s.decide()
		explained(t, d)
		if d.Needs == gate.NeedsReview && !d.Plan.Owed {
			t.Fatalf("%s, but nobody is asked", gist(d))
		}
		s.policy.Mode = policy.Advise
		if advice := s.decide(); !advice.Admitted || gist(advice) != gist(d) {
			t.Fatalf("%q is %q as advice", gist(d), gist(advice))
		}
	})
}

func TestAPersonCanAlwaysDecide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := history(t)
		// The desk waives the link that the plan names, and lists the links before it.
		plan := s.decide().Plan
		var earlier []string
		for _, l := range plan.Before {
			for _, c := range l.Covers {
				earlier = append(earlier, c.Candidate)
			}
		}
		s.submitFrom(plan.Link.From).release().act(record.Waiver, person, earlier...).exception().Rewrite = s.Rewrite
		if d := s.decide(); d.State != gate.Waived {
			t.Fatalf("%s: %+v", gist(d), d.Reasons)
		}
	})
}
