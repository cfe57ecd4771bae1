package view

import (
	"cmp"
	"fmt"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/audit"
)

// shownCommits is how many commits of an unreviewed landing are listed.
const shownCommits = 20

// Audit prints the landings, oldest first, and ends with those that skipped the gate.
func (p *Printer) Audit(r audit.Report) {
	target, counts := record.ShortRef(r.Target), map[gate.State]int{}
	var skipped []string
	for _, l := range r.Landings {
		p.landing("", l)
		counts[l.State]++
		if l.Skipped {
			skipped = append(skipped, fmt.Sprintf("%.10s", l.Head))
		}
	}
	for _, rewrite := range r.Rewrites {
		p.Line("%s  %.10s  %s was rewritten: it once stood here, and no longer has this commit",
			p.landingState(rewrite.State, rewrite.Skipped), rewrite.Lost, target)
		if rewrite.Skipped {
			p.Line("    %s: no person waived that", gate.RewritesTarget)
			skipped = append(skipped, fmt.Sprintf("the rewrite that dropped %.10s", rewrite.Lost))
		}
	}
	for _, note := range r.Notes {
		p.Line("note: %s", note)
	}
	tally := tallyStates(counts)
	since := cmp.Or(fmt.Sprintf("%.10s", r.From), "its start")
	if len(tally) == 0 {
		p.Line("Nothing has landed on %s since %s.", target, since)
	} else {
		p.Line("")
		p.Line("%s on %s since %s: %s.", Count(len(r.Landings), "landing"), target, since, strings.Join(tally, ", "))
	}
	if len(skipped) > 0 {
		p.Line("%s: %s", p.Paint(Bad, fmt.Sprintf("%d skipped the gate", r.Skipped)), Clip(strings.Join(skipped, ", "), 1000))
		p.Line("  once that is looked into, audit only what follows: seconder audit %.10s..", r.To)
	} else if len(tally) > 0 {
		p.Line("%s", p.Paint(Good, "Nothing skipped the gate."))
	}
}

// tallyStates spells the count of each state that occurs.
func tallyStates(counts map[gate.State]int) []string {
	var tally []string
	for _, state := range []gate.State{gate.Approved, gate.Waived, gate.Paused, audit.Unreviewed, gate.Off, gate.Empty} {
		if counts[state] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	return tally
}

func (p *Printer) landingState(state gate.State, skipped bool) Painted {
	tone := Warning
	switch {
	case skipped:
		tone = Bad
	case state == gate.Approved:
		tone = Good
	case state == gate.Empty:
		tone = Faint
	}
	return p.Paint(tone, fmt.Sprintf("%-10s", state))
}

func (p *Printer) landing(indent string, l audit.Landing) {
	var facts []string
	add := func(applies bool, text string) {
		if applies {
			facts = append(facts, text)
		}
	}
	add(l.Resolution, "the merge's own edits")
	add(len(l.Commits) > 1, Count(len(l.Commits), "commit"))
	add(l.Candidate != "", l.Candidate)
	add(len(l.Reviewers) > 0, "reviewed by "+strings.Join(l.Reviewers, " and "))
	add(l.State == audit.Unreviewed && !l.Skipped, "the policy had mode: advise")
	add(l.State == gate.Off, "the policy had mode: off")
	about := ""
	if len(facts) > 0 {
		about = "(" + strings.Join(facts, ", ") + ")"
	}
	subject := ""
	if n := len(l.Commits); n > 0 {
		subject = Clip(l.Commits[n-1].Subject, 72)
	}
	p.Line("%s%s  %.10s  %s %s", indent, p.landingState(l.State, l.Skipped), l.Head, subject, p.Paint(Faint, about))
	indent += "    "
	for _, part := range l.Parts {
		p.landing(indent, part)
	}
	if len(l.Parts) > 0 {
		return
	}
	for _, e := range l.Exceptions {
		if e.Kind != record.Hold {
			p.Line("%s%s by %s: %s", indent, e.Kind, e.Who, Clip(cmp.Or(e.Reason, "no reason given"), 500))
		}
	}
	for _, reason := range l.Reasons {
		p.Line("%s%s: %s", indent, reason.Rule, Clip(reason.Message, 500))
	}
	if l.Skipped && len(l.Commits) > 1 {
		for _, c := range l.Commits[:min(len(l.Commits)-1, shownCommits)] {
			p.Line("%swith %.10s  %s", indent, c.ID, Clip(c.Subject, 72))
		}
	}
}
