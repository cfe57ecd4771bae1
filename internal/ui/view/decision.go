package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk"
	"seconder/internal/desk/report"
)

// Code returns the lines around a finding in a candidate.
type Code func(candidate string, f record.Finding) []report.Line

// shownFindings is how many findings a short decision lists.
const shownFindings = 10

// Decision prints what someone needs in order to act: the state, why, and the findings that stand.
func (p *Printer) Decision(d gate.Decision, code Code) {
	p.headline(d, false)
	p.reasons(d.Reasons)
	p.lifted(d.Lifted)
	for _, r := range d.Reviews {
		// Words that may object are shown to whoever must decide, even if the reviewer never finished or read an earlier version.
		hasWords := r.Words != "" || len(r.Unplaced) > 0
		mayObject := r.Outcome == record.Unsure && d.Holds(gate.Unsure) && hasWords
		if !r.Counted && !mayObject {
			continue
		}
		if r.Candidate != d.Candidate {
			r.Reviewer += ", on " + r.Candidate
		}
		p.review(r, false)
	}
	for _, e := range d.Exceptions {
		if e.InForce && e.Kind != record.Hold {
			p.exception(e)
		}
	}
	for _, f := range d.Findings {
		if f.State == record.Disposed && f.Severity == record.Blocking {
			p.Line("  %s set aside by %s: %s",
				f.ID, f.Disposal.By, Clip(cmp.Or(f.Disposal.Wrong, "the defect "+f.Disposal.Defect), 200))
		}
	}
	standing := slices.DeleteFunc(review.Gravest(d.Findings), func(f record.FindingStatus) bool {
		return !f.State.Stands() || (f.Severity == record.Note && !reviewOf(d, f).Counted)
	})
	for _, f := range standing[:min(len(standing), shownFindings)] {
		p.finding(d, f, code, 600)
	}
	if more := len(standing) - shownFindings; more > 0 {
		p.Line("")
		p.Line("%d more: seconder show %s", more, d.Candidate)
	}
	p.advice(d)
}

// Needed completes "needs ...".
func Needed(n gate.Needs) string {
	switch n {
	case gate.NeedsAuthor:
		return "its author"
	case gate.NeedsReview:
		return "a review"
	case gate.NeedsPerson:
		return "a person"
	case gate.NeedsChecks:
		return "its checks"
	default:
		return ""
	}
}

func (p *Printer) headline(d gate.Decision, landed bool) {
	target := record.ShortRef(d.Change.Target)
	what := strings.TrimSpace(fmt.Sprintf("%s (%s) for %s", d.Candidate, Count(len(d.Change.Files), "file"), target))
	if d.Candidate == "" {
		what = fmt.Sprintf("%s for %s", Count(len(d.Change.Files), "changed file"), target)
	}
	// With mode: off the files are not read, and only a landing's checks hold.
	if d.Candidate == "" && len(d.Change.Files) == 0 {
		what = "the change for " + target
	}
	switch {
	case landed:
		p.Line("%s: %s; it was %s", p.Paint(Strong, "landed"), what, d.State)
	case d.State == gate.Held:
		p.Line("%s: %s, needs %s", p.Paint(Bad, "held"), what, Needed(d.Needs))
	case d.State == gate.Empty:
		p.Line("%s: nothing here that %s lacks", p.Paint(Good, "empty"), target)
	case d.State == gate.Off:
		p.Line("%s: the policy has mode: off, so nothing is reviewed or held", p.Paint(Warning, "off"))
	case d.State == gate.Approved:
		p.Line("%s: %s", p.Paint(Good, "approved"), what)
	default:
		p.Line("%s: %s is admitted by an exception, not by an approval", p.Paint(Warning, string(d.State)), what)
	}
}

// reasons prints each reason. Neighbours that have the same next step share one line for it.
func (p *Printer) reasons(reasons []gate.Reason) {
	for i, r := range reasons {
		p.Reason(r)
		if i+1 < len(reasons) && reasons[i+1].Next == r.Next {
			continue
		}
		needsPerson := slices.ContainsFunc(reasons, func(other gate.Reason) bool {
			return other.Next == r.Next && other.Needs == gate.NeedsPerson
		})
		label := "next"
		if needsPerson && r.Step.Verb != gate.DoReview {
			label = "next, by a person"
		}
		p.Line("    %s: %s", label, p.Paint(Strong, r.Next))
		if r.Tool != "" && !p.Terminal() {
			p.Line("    or the MCP tool: %s", r.Tool)
		}
	}
}

// lifted prints what would hold a change but for a pause.
func (p *Printer) lifted(reasons []gate.Reason) {
	for _, r := range reasons {
		p.Line("  but for the pause, %s: %s", r.Rule, Clip(r.Message, 600))
	}
}

// Reason prints one rule that holds a change.
func (p *Printer) Reason(r gate.Reason) {
	if r.Commit != "" {
		r.Message = fmt.Sprintf("commit %.10s: %s", r.Commit, r.Message)
	}
	p.Line("  %s: %s", p.Paint(Warning, string(r.Rule)), Clip(r.Message, 1200))
}

func outcomeTone(o record.Outcome) Tone {
	switch o {
	case record.Approve:
		return Good
	case record.Changes:
		return Bad
	default:
		return Warning
	}
}

func (p *Printer) review(r gate.Review, full bool) {
	var facts []string
	add := func(yes bool, format string, args ...any) {
		if yes {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	add(r.Risk != "", "risk %s", r.Risk)
	add(r.RiskWord != "", "risk %q", r.RiskWord)
	add(r.Parts > 1, "part %d of %d", r.Part, r.Parts)
	add(r.SameVendor, "same vendor as an author")
	add(true, "%s", Lasted(time.Duration(r.ElapsedMS)*time.Millisecond))
	add(full && r.Usage.InputTokens > 0, "%d tokens in, %d out", r.Usage.InputTokens, r.Usage.OutputTokens)
	add(r.Usage.CostUSD >= 0.005, "$%.2f", r.Usage.CostUSD)
	add(full, "on %s at %s", r.Candidate, Clock(r.At))
	p.Line("  %s: %s, %s", cmp.Or(r.Reviewer, "nobody"), p.Paint(outcomeTone(r.Outcome), string(r.Outcome)),
		strings.Join(facts, ", "))
	if text := cmp.Or(r.Cause, r.Summary); text != "" && (full || r.Parts == 1) {
		limit := 400
		if full {
			limit = 4000
		}
		p.Line("    %s", Clip(text, limit))
	}
	if !full {
		if r.Outcome == record.Unsure {
			p.unread(r, 1200, 3)
		}
		return
	}
	if r.Cause != "" && r.Summary != "" {
		p.Line("    summary: %s", Clip(r.Summary, 4000))
	}
	p.unread(r, 16000, len(r.Unplaced))
	if r.RiskReason != "" {
		p.Line("    risk: %s", Clip(r.RiskReason, 4000))
	}
	if r.NotCounted != "" {
		p.Line("    %s", p.Paint(Faint, "not counted: "+r.NotCounted))
	}
	for _, named := range r.NotShown {
		p.Line("    not shown: %s (%s)", named.Path, named.Why)
	}
}

// unread prints what a reviewer said that did not become a finding.
// It prints at most limit bytes of each text, and at most the given number of dropped findings.
func (p *Printer) unread(r gate.Review, limit, findings int) {
	if r.Words != "" {
		p.Line("    its reply:")
		p.Block("    | ", Clip(r.Words, limit))
	}
	for _, f := range r.Unplaced[:min(len(r.Unplaced), findings)] {
		p.Line("    dropped, as its quote is not in the change: %s, %s", cmp.Or(f.File, "no file"), f.Severity)
		p.Block("      > ", Clip(f.Quote, limit))
		p.Line("      problem: %s", Clip(f.Problem, limit))
		if f.Require != "" {
			p.Line("      require: %s", Clip(f.Require, limit))
		}
	}
	if more := len(r.Unplaced) - findings; more > 0 {
		p.Line("    %d more dropped: seconder show %s", more, r.Candidate)
	}
}

func (p *Printer) exception(e gate.Exception) {
	text := fmt.Sprintf("by %s at %s", e.Who, Clock(e.At))
	if !e.Until.IsZero() {
		text += ", until " + Clock(e.Until)
	}
	if e.Reason != "" {
		text += ": " + e.Reason
	}
	p.Line("  %s %s", p.Paint(Warning, string(e.Kind)), text)
}

func reviewOf(d gate.Decision, f record.FindingStatus) gate.Review {
	if i := slices.IndexFunc(d.Reviews, func(r gate.Review) bool { return r.ID == f.Review }); i >= 0 {
		return d.Reviews[i]
	}
	return gate.Review{}
}

// Finding prints one finding in full.
func (p *Printer) Finding(f record.FindingStatus) { p.finding(gate.Decision{}, f, nil, 8000) }

func (p *Printer) finding(d gate.Decision, f record.FindingStatus, code Code, limit int) {
	where := cmp.Or(f.File, "the commit message")
	if f.Line > 0 && f.File != "" {
		where += fmt.Sprintf(":%d", f.Line)
	}
	if f.Place == record.InRemoved {
		where += " (removed)"
	}
	label, tone := string(f.Severity), Plain
	switch f.Severity {
	case record.Blocking:
		tone = Bad
	case record.Note:
		tone = Warning
	}
	if f.State != record.Open {
		label += ", " + string(f.State)
	}
	if !f.State.Stands() {
		tone = Faint
	}
	p.Line("")
	p.Line("%s %s %s", p.Paint(Strong, where), p.Paint(tone, label), f.ID)
	var lines []report.Line
	if p.Terminal() && code != nil {
		lines = code(reviewOf(d, f).Candidate, f.Finding)
	}
	for _, line := range lines {
		mark, tone := " ", Faint
		if line.Quoted {
			mark, tone = ">", Plain
		}
		text := Clip(strings.ReplaceAll(line.Text, "\t", "    "), 200)
		fmt.Fprintln(p.out, p.Paint(tone, fmt.Sprintf("  %s %4d | %s", mark, line.Number, text)))
	}
	if len(lines) == 0 {
		p.Block("  > ", Clip(f.Quote, limit))
	}
	p.Line("  problem: %s", Clip(f.Problem, limit))
	if f.Require != "" {
		p.Line("  require: %s", Clip(f.Require, limit))
	}
	if f.How != "" {
		p.Line("  settled: %s", Clip(f.How, limit))
	}
	disposal := f.Disposal
	if disposal == nil {
		return
	}
	if disposal.Defect != "" {
		p.Line("  %s recorded it as the defect %s", disposal.By, disposal.Defect)
	} else {
		p.Line("  %s called it wrong: %s", disposal.By, Clip(disposal.Wrong, limit))
	}
}

// advice tells an author what to do about open findings, and ends with the notes of the decision.
func (p *Printer) advice(d gate.Decision) {
	open := slices.ContainsFunc(d.Findings, func(f record.FindingStatus) bool {
		return f.Severity == record.Blocking && f.State == record.Open
	})
	rejected := d.Holds(gate.ChangesRequested) || d.Holds(gate.FindingStands)
	if open && rejected && d.Needs == gate.NeedsAuthor && (!d.Owed || d.Harsh) {
		p.Line("")
		p.howToFix(d)
		p.howToDispose(d)
	}
	for _, note := range d.Notes {
		p.Line("note: %s", note)
	}
}

func (p *Printer) howToFix(d gate.Decision) {
	onCommit := slices.IndexFunc(d.Reasons, func(r gate.Reason) bool { return r.Commit != "" && r.Needs == gate.NeedsAuthor })
	switch {
	case onCommit >= 0:
		p.Line("Each commit is judged by itself, so fix each blocking finding in %.10s itself, "+
			"with git commit --amend or git rebase -i.", d.Reasons[onCommit].Commit)
	case d.MustRewrite():
		p.Line("A push publishes every commit, so a further one is not enough. Fix each blocking finding, " +
			"and then squash the commits")
		p.Line("or amend the one that has the quoted lines, as with git rebase -i.")
	case p.Receiver != "":
		p.Line("Fix each blocking finding, commit, and push again.")
	case len(d.Rounds) > 0:
		p.Line("Fix each blocking finding, stage the fix, and commit again.")
	default:
		p.Line("Fix each blocking finding, commit, and run: %s", p.Paint(Strong, "seconder review"))
	}
}

func (p *Printer) howToDispose(d gate.Decision) {
	switch {
	case p.Receiver != "":
		p.Line("To set one aside, on the repository's machine: %s dispose --help", p.Receiver)
	case d.Harsh:
		p.Line("To leave one for later: seconder defect add TITLE, then seconder dispose FINDING --defect ID")
	default:
		p.Line("If one is mistaken, say why: seconder dispose FINDING --wrong REASON")
	}
}

// Preview prints the change that a person is about to act on, and what the act would lift.
func (p *Printer) Preview(preview desk.Preview, act desk.Act) {
	d := preview.Decision
	p.headline(d, false)
	p.Line("  commit: %.12s on %s", d.Change.Head, cmp.Or(record.ShortRef(act.Proposal.Branch), "no branch"))
	if len(d.Change.Files) > 0 {
		p.Line("  files: %s", Clip(strings.Join(d.Change.Files, ", "), 600))
	}
	if act.Reason != "" {
		p.Line("  your reason: %s", act.Reason)
	}
	left := slices.DeleteFunc(slices.Clone(d.Reasons), func(r gate.Reason) bool { return slices.Contains(preview.Lifts, r) })
	p.titledReasons("This lifts:", preview.Lifts)
	p.titledReasons("This does not lift:", left)
}

func (p *Printer) titledReasons(title string, reasons []gate.Reason) {
	if len(reasons) > 0 {
		p.Line("%s", title)
	}
	for _, r := range reasons {
		p.Reason(r)
	}
}
