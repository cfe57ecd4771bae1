package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/report"
)

func (p *Printer) section(title string) {
	p.Line("")
	p.Line("%s", p.Paint(Strong, title))
}

// field prints a named value, unless it is empty.
func (p *Printer) field(name, value string) {
	if value != "" {
		p.Line("  %s: %s", name, value)
	}
}

// textSection prints an author's text under a title, unless it is blank.
func (p *Printer) textSection(title, text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		p.section(title)
		p.Block("  | ", Clip(text, 8000))
	}
}

// Shown prints a change with all of its thread's reviews, exceptions and findings.
func (p *Printer) Shown(s report.Shown, code Code) {
	p.headline(s.Decision, s.Landed)
	p.forgotten(s.Candidate, s.Forgotten)
	if s.Landed {
		for _, r := range s.Reasons {
			p.Reason(r)
		}
	} else {
		p.reasons(s.Reasons)
	}
	p.lifted(s.Lifted)
	p.section("Change")
	p.Line("  commits: %.12s..%.12s", s.Change.Base, s.Change.Head)
	p.field("superseded by", s.SupersededBy)
	p.field("branch", record.ShortRef(s.Branch))
	p.field("issue", s.Issue)
	p.field("patch id", s.Change.PatchID)
	p.field("authors", strings.Join(s.Authors, ", "))
	p.field("files", Clip(strings.Join(s.Change.Files, ", "), 2000))
	p.textSection("Message", s.Message)
	p.textSection("The author's summary", s.Summary)
	p.textSection("The author's evidence", s.Evidence)
	p.rounds(s.Rounds)
	if len(s.Reviews) > 0 {
		p.section("Reviews")
	}
	for _, r := range s.Reviews {
		p.review(r, true)
	}
	if len(s.Exceptions) > 0 {
		p.section("Exceptions")
	}
	for _, e := range s.Exceptions {
		p.exception(e)
	}
	for _, f := range review.Gravest(s.Findings) {
		p.finding(s.Decision, f, code, 8000)
	}
	if !s.Landed {
		p.advice(s.Decision)
	}
	if s.Patch != "" {
		p.Line("")
		p.Patch(s.Patch)
	}
}

// Rounds prints the rounds of a commit in the making, and what has become of their findings.
func (p *Printer) Rounds(r report.Rounds, code Code) {
	if len(r.Rounds) == 0 {
		p.Line("No round has read this commit. Run git commit, or: seconder review --staged --message-file FILE")
		return
	}
	p.Line("%s on this commit. The verdict needs its message: seconder show --staged --message-file FILE",
		Count(len(r.Rounds), "round"))
	p.rounds(r.Rounds)
	for _, f := range review.Gravest(r.Findings) {
		p.finding(gate.Decision{Reviews: r.Reviews}, f, code, 8000)
	}
}

func (p *Printer) rounds(rounds []gate.Round) {
	if len(rounds) > 0 {
		p.section("Rounds")
	}
	for i, r := range rounds {
		found := Count(len(r.Findings), "finding")
		if !r.Outcome.IsVerdict() {
			found = "no verdict: " + Clip(r.Cause, 400)
		}
		p.Line("  %d. %s on tree %.10s (%s): %s, %s",
			i+1, cmp.Or(r.Reviewer, "nobody"), r.Tree, r.Candidate, p.Paint(outcomeTone(r.Outcome), string(r.Outcome)), found)
	}
}

// Evidence prints the whole record of a change.
func (p *Printer) Evidence(e report.Evidence) {
	whole := e.Patch
	e.Patch = ""
	p.Shown(e.Shown, nil)
	p.words(whole, e.Versions, e.Runs)
}

// words prints the stored texts: the whole patch, each version that differs from it, and each prompt and reply.
func (p *Printer) words(whole string, versions []report.Version, runs []report.Run) {
	p.section("Patch")
	p.Block("  | ", whole)
	for _, v := range versions {
		if v.Patch != whole {
			p.section(fmt.Sprintf("Patch of %s, submitted by %s at %s", v.Candidate, v.By, Clock(v.At)))
			p.Block("  | ", v.Patch)
		}
	}
	for _, run := range runs {
		p.section(fmt.Sprintf("Prompt of %s, to %s on %s", run.Review, run.Reviewer, run.Candidate))
		p.Block("  | ", run.Prompt)
		p.section(fmt.Sprintf("Reply of %s, read as %s at %s", run.Review, run.Outcome, Clock(run.At)))
		p.Block("  | ", run.Reply)
	}
}

// Log prints one line for each event.
func (p *Printer) Log(events []report.Event) {
	if len(events) == 0 {
		p.Line("Nothing is recorded yet.")
	}
	for _, e := range events {
		tone, kind, who := Warning, e.Kind, e.Who
		switch e.Kind {
		case "review":
			tone, kind, who = outcomeTone(e.Outcome), string(e.Outcome), cmp.Or(e.Who, "nobody")
		case "candidate":
			tone, kind = Plain, "submitted"
		case "target", "defect", "seat":
			tone = Plain
		}
		if e.Imported {
			tone, kind, who = Faint, "imported", kind+", "+who
		}
		if e.Risk != "" {
			who += ", risk " + string(e.Risk)
		}
		if !e.Until.IsZero() {
			who += ", until " + Clock(e.Until)
		}
		if e.Text != "" {
			who += ": " + Clip(e.Text, 500)
		}
		fmt.Fprintf(p.out, "%s  %-9s  %s  %s\n",
			p.Paint(Faint, Clock(e.At)), Inline(e.Candidate), p.Paint(tone, fmt.Sprintf("%-9s", kind)), Inline(who))
	}
}

// addressee completes "for ...".
func addressee(kind report.ItemKind) string {
	switch kind {
	case report.ForPerson:
		return "a person"
	case report.ForAuthor:
		return "its author"
	case report.ForReviewer:
		return "you to review"
	case report.Notice:
		return "your information"
	default:
		return ""
	}
}

// Inbox prints each item with its reasons.
func (p *Printer) Inbox(items []report.Item) {
	if len(items) == 0 {
		p.Line("Nothing waits for you.")
	}
	for i, item := range items {
		if i > 0 {
			p.Line("")
		}
		branch := cmp.Or(record.ShortRef(item.Branch), "no branch")
		p.Line("%s %s", p.Paint(Strong, item.Candidate), Clip(item.Subject, 200))
		p.Line("  %s", p.Paint(Faint, fmt.Sprintf("on %s, for %s, %s", branch, addressee(item.Kind), humanize.Time(item.Since))))
		p.reasons(item.Reasons)
		if item.Packet != nil {
			p.packet(item)
		} else if item.Text != "" {
			p.Line("  %s", Clip(item.Text, 600))
		}
		p.failedPages(item.FailedPages)
	}
}
