package gate_test

import (
	"strings"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/objection"
	"seconder/internal/core/record"
)

// tie says what the change has in common with a candidate or a finding: one bond for each list of the acts that answer it.
func (s *story) tie(id string, answered ...[]string) *story {
	if s.Ties == nil {
		s.Ties = map[string]objection.Tie{}
	}
	s.Ties[id] = objection.Tie{}
	for _, acts := range answered {
		s.Ties[id] = append(s.Ties[id], objection.Bond{Path: "pay.go", Line: "+ drop(all)", Answered: acts})
	}
	return s
}

// running starts a review of the last candidate, and gives it to a launched reviewer.
func (s *story) running() *story {
	s.add("a", &record.Assignment{Thread: s.thread, Candidate: s.at})
	id := record.Last[*record.Assignment](s.Records).ID
	return s.add("k", &record.Claim{Thread: s.thread, Assignment: id, Round: "slow", Parts: 1, Until: s.Now.Add(gate.LongestPause)})
}

func TestAnObjectionStandsByItsBonds(t *testing.T) {
	unseen, seen := []string{}, []string{"e1"}
	high := risk(record.High)
	spicy := func(r *record.Review) { r.Risk, r.RiskWord = "", "spicy" }
	check(t, []row{
		{"a risk with no bond", c1().approve(high).edit().approve().tie("c1"), "approved"},
		{"a finding with no bond", c1().reject(quote).edit().approve().tie("c1"), "approved"},
		{"a hold with no bond", c1().hold().edit().approve().tie("c1"), "approved"},
		{"a finding by its quote alone", c1().reject(quote).edit().approve().tie("c1").tie("f1", unseen), "author: finding-stands"},
		{"an unknown word for the risk", c1().reject(quote, spicy).edit().repair("f1").approve(), "person: risk-unknown"},

		{"a clear that saw each bond", c1().approve(high).edit().approve().clear().edit().approve().tie("c1", seen, seen), "approved"},
		{"a clear that saw one of two", c1().approve(high).edit().approve().clear().edit().approve().tie("c1", seen, unseen), "person: risk-high"},
		{"a clear from before the risk", c1().approve().edit().approve().clear().on("c1").approve(high).edit().approve().tie("c1", seen), "person: risk-high"},
		{"an agent's clear", c1().approve(high).act(record.Clearance, outsider).edit().approve().tie("c1", seen), "person: risk-high"},
		{"a release that saw one of two", c1().hold().edit().release().edit().approve().tie("c1", []string{"e2"}, unseen), "person: person-hold"},
		{"a clear is no release", c1().hold().approve().clear().edit().approve().tie("c1", []string{"e2"}), "person: person-hold"},
		{"a waiver of a first link that had the quote", c1().reject(quote).edit().waive().followUp().approve().tie("f1", seen), "waived"},
		{"a waiver of a first link that lacked it", c1().reject(quote).edit().waive().followUp().approve().tie("f1", unseen), "author: finding-stands"},
		{"a waiver that has landed", c1().approve(high).edit().waive().edit().approve().with(landed("c2")), "approved"},
		{"a lead's waiver that has landed", c1().reject(quote).edit().act(record.Waiver, outsider).edit().approve().with(landed("c2")), "author: finding-stands"},

		{"a review under way of another version", c1().running().edit().approve(), "review: review-under-way"},
		{"one with no bond", c1().running().edit().approve().tie("c1"), "approved"},
		{"one whose lease has run out", c1().running().edit().approve().wait(2 * gate.LongestPause), "approved"},
		{"one that is waived", c1().running().edit().waive(), "waived"},
		{"a second review of this change", c1().approve().running(), "review: review-under-way"},
		{"one that has only its closing left", c1().running().approve(round("slow")), "approved"},
	})
}

func TestAChangeThatIsTooLarge(t *testing.T) {
	large := func() *story { return c1().with(func(s *story) { s.TooLarge = "20,000 files" }) }
	check(t, []row{
		{"is held for a person", large(), "person: too-large"},
		{"is waived by a person", large().waive(), "waived"},
		{"and not by a lead", large().act(record.Waiver, outsider), "person: too-large"},
		{"is admitted by a pause", large().pause(person, gate.LongestPause), "paused"},
	})
}

func landed(candidate string) func(*story) {
	return func(s *story) { s.Landed = map[string]bool{candidate: true} }
}

func TestOtherWorkCountsNoRounds(t *testing.T) {
	s := c1().set("review: {max_rounds: 1}").reject(quote).with(otherThread).edit().repair("f1").approve()
	f := s.facts()
	f.Threads = []string{s.thread}
	if d := gate.Decide(s.policy, f); !d.Admitted || len(d.Reviews) != 1 || len(d.Findings) != 0 {
		t.Errorf("another thread's repaired rejection holds the change, or is listed with it: %+v", d)
	}
}

func TestAPersonIsShownEachRiskThatAClearLifts(t *testing.T) {
	d := c1().approve(risk(record.High)).with(otherThread).edit().approve(risk(record.High)).decide()
	if len(d.Reasons) != 2 || !strings.Contains(d.Reasons[1].Message, "that was about c1") {
		t.Errorf("the reasons are %+v", d.Reasons)
	}
}

func TestNoReasonNamesACommandThatWillNotRun(t *testing.T) {
	for name, test := range map[string]struct {
		story *story
		never string
	}{
		"a review of a disputed change": {c1().reject(quote).contest("f1", author).reject(quote), "seconder review"},
		"a clear of what a lead waived": {c1().approve(risk(record.High)).edit().touch(".seconder.yml").act(record.Waiver, outsider), "seconder clear"},
		"a clear of an unread change":   {c1().approve(risk(record.High)).edit(), "seconder clear"},
	} {
		d := test.story.decide()
		for _, r := range d.Reasons {
			if strings.HasPrefix(r.Next, test.never) {
				t.Errorf("%s: %+v", name, r)
			}
		}
		if len(d.Reasons) < 2 {
			t.Errorf("%s: the reasons are %+v", name, d.Reasons)
		}
	}
}
