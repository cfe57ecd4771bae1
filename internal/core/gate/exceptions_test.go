package gate_test

import (
	"testing"
	"time"

	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

func TestClear(t *testing.T) {
	stacked := func(s *story) { s.candidate().Follows = [][]string{{"c1"}} }
	check(t, []row{
		{"all that it lifts", c1().touch(policy.File).with(opaque).approve(high).review(record.Unsure, risk(""), by("b")).clear(), "approved"},
		{"a bandage counts as an approval", c1().review(record.Bandage).clear(), "approved"},
		{"as only one", c1().set(two).review(record.Bandage).clear(), unreviewed},
		{"by an agent", c1().approve(high).act(record.Clearance, outsider), "person: risk-high"},
		{"never a rejection", c1().reject(quote).clear(), rejected},
		{"never a finding", c1().reject(quote).edit().approve().clear(), stands},
		{"of an unread change", c1().touch(policy.File).act(record.Restart, person).approve(), "person: person-path"},
		{"risk that is raised later", c1().approve(high).clear().approve(high, by("b")), "person: risk-high"},
		{"risk of earlier rounds", c1().approve(high).clear().edit().approve(), "approved"},
		{"risk under an earlier message", c1().approve(high).clear().with(otherMessage).submit().approve(), "approved"},
		{"not another thread's risk", c1().approve(high).with(otherThread).edit().approve().clear(), "person: risk-high"},
		{"not the risk of work on top", c1().approve().followUp().with(stacked).approve(high).backTo("c1").clear().followUp().approve(), "person: risk-high"},
		{"not a link that was not shown", c1().approve(high).followUp().approve().act(record.Clearance, person, "c9"), "person: risk-high"},
		{"a path, for one change only", c1().touch(policy.File).approve().clear().edit().approve(), "person: person-path"},
	})
}

// troubled is held by every rule that a person's plain waiver lifts, but for review-failed and no-review.
func troubled() *story {
	return c1().set(capped).touch(policy.File).with(breaksPolicy).with(brokenPolicy).reject("a", high).review(record.Bandage, by("b")).
		reject(quote).contest("f2", author).edit().with(opaque).review(record.Unsure, risk(""), by("b")).reject(quote).reject("b")
}

func TestWaive(t *testing.T) {
	const forPeople = "person: bandage disputed person-path policy-invalid risk-high risk-unknown round-limit unseen-files unsure"
	allowing := func(tip string) func(*story) {
		return func(s *story) { s.exception().Rewrite = &record.Rewrite{Replaces: tip} }
	}
	disputed := func(s *story) { s.reject(quote).contest("f1", author).reject(quote).approve(by("b")) }
	check(t, []row{
		{"an unread change", c1().waive(), "waived"},
		{"it never looks like an approval", c1().approve(high).waive(), "waived"},
		{"a person's lifts everything", troubled().waive(), "waived"},
		{"also what comes later", c1().waive().reject(quote, high), "waived"},
		{"also from another thread", c1().reject(quote, high).with(otherThread).edit().waive(), "waived"},
		{"also beside a lead's", c1().approve().followUp().approve(high).act(record.Waiver, outsider).whole().waive(), "waived"},
		{"one change only", c1().reject(quote).waive().edit(), "author: finding-stands no-review"},
		{"one landing only", c1().waive().with(spent), unreviewed},
		{"not a follow-up", c1().waive().followUp(), unreviewed},
		{"not a follow-up's dispute", c1().approve().followUp().with(disputed).on("c1").waive(), "person: disputed"},
		{"not the dispute of an older whole", c1().with(disputed).edit().waive().followUp().with(func(s *story) { s.Alike = []string{"c1"} }), "person: disputed"},
		{"not a follow-up's finding", c1().approve().followUp().reject(quote).backTo("c1").waive().followUp().approve(), stands},
		{"not a thread that was not shown", c1().reject(quote).with(otherThread).edit().approve().followUp().waive(), stands},
		{"under a follow-up, not what came later", c1().waive().reject(quote).followUp().approve(), stands},
		{"not a follow-up that breaks the policy", c1().waive().followUp().touch(policy.File).with(breaksPolicy).approve().clear(), "author: policy-invalid"},
		{"not a hold", c1().hold().waive(), "person: person-hold"},
		{"not a rewrite", c1().with(rewinds).waive(), "person: rewrites-target"},
		{"the rewrite that it names", c1().with(rewinds).waive().with(allowing("abc")), "waived"},
		{"no other rewrite", c1().with(rewinds).waive().with(allowing("def")), "person: rewrites-target"},
		{"a lead's lifts a failed review", c1().review(record.Error).act(record.Waiver, outsider), "waived"},
		{"a lead's leaves the rest", troubled().act(record.Waiver, outsider), forPeople},
		{"a lead's, for its own change", c1().act(record.Waiver, author).act(record.Waiver, child), unreviewed},
		{"a lead's, before a rejection", c1().act(record.Waiver, outsider).reject(quote), rejected},
		{"a lead's, of a rewrite", c1().with(rewinds).act(record.Waiver, outsider).with(allowing("abc")), "person: rewrites-target"},
		{"a plain process's", c1().act(record.Waiver, process), unreviewed},
	})
}

func TestHoldPauseAndModes(t *testing.T) {
	const held = "person: person-hold"
	both := func(s *story) { s.exception().Threads = []string{"t1", "t2"} }
	check(t, []row{
		{"a hold outlives an edit and a clear", c1().hold().edit().approve().clear(), held},
		{"a person releases it", c1().approve().hold().release(), "approved"},
		{"an agent cannot", c1().approve().hold().act(record.Release, outsider), held},
		{"a new hold", c1().approve().hold().release().hold(), held},
		{"each thread is released by itself", c1().approve().hold().with(both).release(), "approved"},
		{"and each that bears on the change must be", c1().approve().hold().with(both).with(otherThread).submit().release(), held},
		{"a pause admits what a waiver would", troubled().pause(person, time.Hour), "paused"},
		{"an approval needs no pause", c1().approve().pause(person, time.Hour), "approved"},
		{"it leaves holds and rewrites", c1().hold().with(rewinds).pause(person, time.Hour), held + " rewrites-target"},
		{"it ends", c1().pause(person, time.Hour).wait(time.Hour), unreviewed},
		{"within a day", c1().pause(person, 48*time.Hour).wait(24 * time.Hour), unreviewed},
		{"or at a resume", c1().pause(person, time.Hour).act(record.Resume, person), unreviewed},
		{"the newest counts", c1().pause(person, time.Hour).pause(person, time.Minute).wait(time.Minute), unreviewed},
		{"a clock set back", c1().pause(person, time.Hour).wait(-time.Minute), unreviewed},
		{"an agent cannot pause", c1().pause(outsider, time.Hour), unreviewed},
		{"advise keeps the state", c1().set("mode: advise").reject(quote), rejected},
		{"off", troubled().hold().with(rewinds).set("mode: off"), "off"},
	})
}
