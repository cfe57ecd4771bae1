package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"seconder/internal/desk/stats"
)

// Stats prints the figures, with the answer to "is it worth it?" first.
func (p *Printer) Stats(s stats.Stats) {
	if s.Empty() {
		p.Line("Nothing has been reviewed %s.", cmp.Or(StatsSince(s), "yet"))
		p.Line("  commit a change, and run: seconder review")
		if !s.Since.IsZero() {
			p.Line("  or look further back:     seconder stats --since all")
		}
		return
	}
	l, f, x := s.Landed, s.Findings, s.Exceptions
	period := cmp.Or(StatsSince(s), "in all")
	landed := fmt.Sprintf("%s landed %s, %s with no person.", Count(l.Total, "change"), period, Share(l.NoPerson, l.Total))
	raised := fmt.Sprintf("Reviewers raised %s: %d repaired, %d contested.",
		Count(f.Total, "blocking finding"), f.Repaired, f.Contested)
	p.Line("%s", p.Paint(Strong, landed))
	p.Line("%s", p.Paint(Strong, raised))
	p.Line("")
	row := func(name, format string, args ...any) { p.Line("%-19s"+format, append([]any{name}, args...)...) }
	row("Approved", "%d with no person, %d with a person", l.NoPerson, l.WithPerson)
	row("Not approved", "%d waived, %d in a pause, %d with no exception", l.Waived, l.Paused, l.Unapproved)
	row("Not landed", "%d", s.NotLanded)
	row("Rounds", "%d, with %s; %s by an author's own vendor",
		s.Rounds, Count(s.Rejections, "rejection"), Share(s.SameVendor, s.Rounds))
	var took []string
	for i, changes := range s.RoundsToApproval {
		if changes > 0 {
			took = append(took, fmt.Sprintf("%d after %s", changes, RoundsTaken(s, i)))
		}
	}
	row("Rounds to approval", "%s", cmp.Or(strings.Join(took, ", "), "none yet"))
	row("Wait for a review", "%s", waited(s.ReviewWait))
	row("Wait for a person", "%s", waited(s.PersonWait))
	row("Failures", "%d timeout, %d error, %d unparsed, %d invalid, %d skipped",
		s.Failures.Timeout, s.Failures.Error, s.Failures.Unparsed, s.Failures.Invalid, s.Failures.Skipped)
	row("Waivers", "%d by a person, %d by a lead; %s, which let %d through",
		x.PersonWaivers, x.LeadWaivers, Count(x.Pauses, "pause"), x.Passages)
	row("Other exceptions", "%s, %s", Count(x.Clearances, "clearance"), Count(x.Holds, "hold"))
	if s.Forgotten > 0 {
		row("Erased", "%s forgotten, and still counted here", Count(s.Forgotten, "candidate"))
	}
	row("Tokens", "%s; %d of %s reported none", Tokens(s.Usage), s.Usage.WithoutTokens, Count(s.Usage.Runs, "run"))
	row("Cost", "%s; %d of %s reported none", Cost(s.Usage), s.Usage.WithoutCost, Count(s.Usage.Runs, "run"))
	p.reviewerStats(s.Reviewers)
	if l.Unapproved > 0 {
		p.Line("")
		p.Line("%s To see which: seconder audit",
			p.Paint(Bad, Count(l.Unapproved, "change")+" landed with no approval and no exception."))
	}
}

func (p *Printer) reviewerStats(reviewers []stats.ReviewerStats) {
	if len(reviewers) == 0 {
		return
	}
	p.Line("")
	table := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Reviewer\tRounds\tRepaired\tContested\tDefects\tOpen\tFailures\tCost")
	for _, r := range reviewers {
		name := Inline(strings.ReplaceAll(Clip(r.Name, 30)+" ("+Clip(cmp.Or(r.Vendor, "unknown"), 20)+")", "\t", " "))
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%s\n",
			name, r.Rounds, r.Findings.Repaired, r.Findings.Contested, r.Findings.Defects, r.Findings.Open, r.Failures.Total,
			Cost(r.Usage))
	}
	_ = table.Flush() // As with every line, a reader that has gone is no error.
}

// StatsSince is "since" and the first day, or empty for the whole ledger.
func StatsSince(s stats.Stats) string {
	if s.Since.IsZero() {
		return ""
	}
	return "since " + s.Since.Format(time.DateOnly)
}

// RoundsTaken names a place in RoundsToApproval.
func RoundsTaken(s stats.Stats, i int) string {
	if i == len(s.RoundsToApproval)-1 {
		return fmt.Sprintf("%d or more", i+1)
	}
	return Count(i+1, "round")
}

// Share spells a part with its percentage, or alone where the whole is nothing.
func Share(part, whole int) string {
	if whole == 0 {
		return strconv.Itoa(part)
	}
	return fmt.Sprintf("%d (%s)", part, Percent(part, whole))
}

// Percent is 0% only for none and 100% only for all.
func Percent(part, whole int) string {
	switch {
	case whole == 0:
		return "–"
	case part == 0 || part == whole:
		return fmt.Sprintf("%d%%", 100*part/whole)
	}
	return fmt.Sprintf("%d%%", min(max((200*part+whole)/(2*whole), 1), 99))
}

// Tokens spells what the runs reported. No report is not the same as none used.
func Tokens(u stats.Usage) string {
	if u.WithoutTokens == u.Runs {
		return "unknown"
	}
	return fmt.Sprintf("%d in, %d out", u.InputTokens, u.OutputTokens)
}

// Cost spells what the runs reported. No report is not the same as free.
func Cost(u stats.Usage) string {
	switch {
	case u.WithoutCost == u.Runs:
		return "unknown"
	case u.CostUSD < 0.005:
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", u.CostUSD)
}

// Waited spells milliseconds in the one unit that suits them.
func Waited(ms int64) string {
	d := time.Duration(ms) * time.Millisecond
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	default:
		return fmt.Sprintf("%.0f days", d.Hours()/24)
	}
}

func waited(w stats.Wait) string {
	if w.Count == 0 {
		return "none yet"
	}
	return fmt.Sprintf("median %s, 90%% within %s, longest %s (%s)",
		Waited(w.MedianMS), Waited(w.P90MS), Waited(w.LongestMS), Count(w.Count, "wait"))
}
