package gate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
)

func TestADecisionExplainsItself(t *testing.T) {
	cause := func(r *record.Review) { r.Cause = "out of quota until 14:00" }
	for name, c := range map[string]struct {
		story *story
		says  []string
	}{
		"empty lists":        {c1(), []string{`"candidate":"c1"`, `"reviews":[],"findings":[],"exceptions":[]`, `"next":"seconder review"`}},
		"a lapsed approval":  {c1().approve().edit(), []string{"rev approved c1, but the change differs since in pay.go", `"counted":false`}},
		"a spent approval":   {c1().approve().with(spent), []string{"rev approved c1, but that has landed since"}},
		"another message":    {c1().approve().with(otherMessage), []string{"rev approved c1, but the message differs"}},
		"a follow-up":        {c1().approve().followUp(), []string{"what follows it has no review: fee.go"}},
		"too few approvals":  {c1().set(two).approve(), []string{"1 of 2 approvals", `"same_vendor":false,"counted":true`}},
		"a review under way": {c1().review(record.Error).add("a", &record.Assignment{Candidate: "c1"}), []string{"a review is under way"}},
		"failures":           {c1().review(record.Error, cause).review(record.Timeout, by("b")), []string{"rev: out of quota until 14:00; b: timeout"}},
		"an author":          {c1().approve(from(author)), []string{`"counted":false,"not_counted":"the reviewer is an author"`}},
		"the same vendor":    {c1().approve(vendor("anthropic")), []string{`"reasons":[]`, `"same_vendor":true,"counted":true`}},
		"a rejection":        {c1().reject(quote), []string{"rev asked for changes", `"next":"seconder show c1"`, `"state":"open"`}},
		"a repair":           {c1().reject(quote).edit().repair("f1"), []string{`"state":"repaired"`}},
		"a settlement":       {c1().reject(quote).edit().approve(settles("f1", "guarded")), []string{`"state":"settled"`, `"how":"guarded"`}},
		"a dispute":          {c1().reject(quote).file("f1").reject(quote), []string{`"state":"disposed"`, `"state":"disputed"`, "seconder dispose f2"}},
		"earlier risk":       {c1().approve(high).edit().approve(), []string{"rev rated the risk high", "that was about c1 by claude", "+ pay(all)", "seconder clear c2"}},
		"a waiver":           {c1().waive(), []string{`"kind":"waiver","who":"dev (a person)","reason":"urgent","at":"2001-`, `"in_force":true`}},
		"a lapsed waiver":    {c1().waive().edit(), []string{`"kind":"waiver"`, `"in_force":false`}},
		"a hold":             {c1().hold(), []string{"put a hold on this work: urgent", "seconder release c1", `"in_force":true`}},
		"a pause":            {c1().pause(person, time.Hour), []string{`"lifted":[{"rule":"no-review"`, `"kind":"pause"`, `"until":`}},
	} {
		text, err := json.Marshal(c.story.decide())
		for _, want := range c.says {
			if !strings.Contains(string(text), want) {
				t.Errorf("%s: no %s in %s, %v", name, want, text, err)
			}
		}
	}
}

func TestWhoIsAskedAboutWhichParts(t *testing.T) {
	first, second := part(1, 2), part(2, 2)
	for name, c := range map[string]struct {
		story        *story
		rev, another string
		prefer       string
	}{
		"a new change":          {c1(), "[0 1]", "[0 1]", ""},
		"a part is stored":      {c1().approve(first).review(record.Timeout, second), "[1]", "[1]", ""},
		"approved":              {c1().approve(), "[]", "[]", ""},
		"rejected":              {c1().reject(quote, first), "[]", "[]", ""},
		"in doubt":              {c1().review(record.Unsure), "[]", "[]", ""},
		"waived":                {c1().waive(), "[]", "[]", ""},
		"a second approval":     {c1().set(two).approve(), "[]", "[0 1]", ""},
		"a finding stands":      {c1().reject(quote).edit(), "[0 1]", "[0 1]", ""},
		"a disposal":            {c1().approve(first).reject(quote, second).file("f1"), "[1]", "[1]", "rev"},
		"a repaired message":    {c1().reject(quote).repair("f1"), "[0 1]", "[0 1]", "rev"},
		"a late disposal":       {c1().reject(quote).edit().approve(by("b")).file("f1"), "[0 1]", "[0 1]", "rev"},
		"a dispute":             {c1().reject(quote).file("f1").reject(quote), "[]", "[]", "rev"},
		"the limit is reached":  {c1().set(capped).reject("a").edit().reject("b").edit(), "[]", "[]", ""},
		"the policy is unknown": {c1().with(brokenPolicy), "[]", "[]", ""},
	} {
		plan := c.story.decide().Plan
		rev, another := fmt.Sprint(plan.Owes("rev", "in 2", 2)), fmt.Sprint(plan.Owes("another", "in 2", 2))
		if rev != c.rev || another != c.another || plan.Prefer != c.prefer || plan.Owed != (another != "[]") {
			t.Errorf("%s: rev owes %s and another %s; %+v", name, rev, another, plan)
		}
	}
}

func TestOnlyWhatFollowsAnAdmittedPartIsSubmitted(t *testing.T) {
	for want, s := range map[int]*story{0: c1().followUp(), 1: c1().waive().followUp(), 2: c1().approve().followUp().approve().followUp()} {
		if plan := s.decide().Plan; len(plan.Before) != want || (plan.Link.From == gate.Base) != (want == 0) {
			t.Errorf("want %d links before the rest, got %+v", want, plan)
		}
	}
}

func TestOnlyAChangeThatWasReadAndNotRejectedCanBeCleared(t *testing.T) {
	for i, s := range []*story{c1().review(record.Unsure), c1(), c1().approve(part(1, 2)), c1().approve().reject(quote), c1().approve(from(author))} {
		if read := s.decide().Plan.Read; read != (i == 0) {
			t.Errorf("story %d: read is %t", i, read)
		}
	}
}
