package review

import (
	"cmp"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// Until Conclude has seen it, a review that was made from a Doubt has the Doubt's verdict, its Why
// as the cause, and its words.

// maxUnplaced is how many of the findings that were dropped for their quotes a review keeps.
const maxUnplaced = 20

// Unplaced returns dropped findings as a review keeps them: the blocking ones first, and short.
func Unplaced(dropped []record.Finding) []record.Finding {
	kept := slices.Clone(dropped)
	slices.SortStableFunc(kept, func(a, b record.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	kept = kept[:min(len(kept), maxUnplaced)]
	for i := range kept {
		f := &kept[i]
		f.File = cut(f.File, 1000)
		f.Quote = cut(f.Quote, 2000)
		f.Problem = cut(f.Problem, 2000)
		f.Require = cut(f.Require, 2000)
	}
	return kept
}

// Merge adds to a second answer all of the first that could hold the change. Asking again mends a
// reply, and takes nothing back: an approval stands only if the first reply did not recognisably say no.
func Merge(r, first *record.Review) {
	mergeFindings(r, first)
	mergeRisk(r, first)
	mergeOutcome(r, first)
	r.ElapsedMS += first.ElapsedMS
}

func mergeFindings(r, first *record.Review) {
	fresh := slices.DeleteFunc(r.Findings, func(f record.Finding) bool {
		return slices.ContainsFunc(first.Findings, func(was record.Finding) bool { return Repeats(was, f) })
	})
	r.Findings = slices.Concat(first.Findings, fresh)
	unmended := slices.DeleteFunc(slices.Clone(first.Unplaced), func(was record.Finding) bool {
		same := func(f record.Finding) bool { return f.Problem == was.Problem && f.Severity == was.Severity }
		return slices.ContainsFunc(r.Findings, same) || slices.ContainsFunc(r.Unplaced, same)
	})
	r.Unplaced = Unplaced(slices.Concat(unmended, r.Unplaced))
}

func mergeRisk(r, first *record.Review) {
	if first.Risk.Rank() > r.Risk.Rank() || (first.RiskWord != "" && r.Risk != record.High) {
		r.RiskReason = first.RiskReason
	}
	if first.Risk.Rank() > r.Risk.Rank() {
		r.Risk = first.Risk
	}
	r.RiskWord = cmp.Or(first.RiskWord, r.RiskWord)
	r.Risk = besideWord(r.Risk, r.RiskWord)
}

// mergeOutcome needs the findings to be merged already.
func mergeOutcome(r, first *record.Review) {
	saidNo := gravity(first.Outcome) > gravity(record.Approve)
	saysNo := gravity(r.Outcome) > gravity(record.Approve)
	if first.Outcome == record.Changes && Blocks(first.Findings) {
		r.Outcome = record.Changes
	}
	if saidNo && !saysNo {
		r.Outcome = first.Outcome
		r.Summary = first.Summary
		r.Cause = cmp.Or(first.Cause, r.Cause)
	}
	// A first reply that may object is kept for whoever decides, unless the second says all that is needed.
	restated := r.Outcome == record.Approve || (saysNo && r.Words == "" && Blocks(r.Findings))
	if !restated && first.Words != "" && first.Words != r.Words {
		r.Words = strings.TrimSpace(first.Words + "\n\n" + r.Words)
		r.Cause = cmp.Or(r.Cause, first.Cause)
	}
}

// Conclude makes a doubt of what may object and has no blocking finding to show for it, so that a person decides.
// The cause quotes the reviewer, since it is all that a page or a list shows.
func Conclude(r *record.Review) {
	var cause string
	switch {
	case r.Outcome == record.Unparsed:
		cause = "its reply may object, and cannot be read (" + r.Cause + ")"
	case r.Outcome != record.Changes || Blocks(r.Findings):
		return
	case r.Words != "":
		cause = "it said no in a reply that cannot be read (" + r.Cause + ")"
	default:
		cause = "it asked for changes, and gave no blocking finding whose quote is in the change"
	}
	if said := gist(r); said != "" {
		cause += "; it wrote: " + said
	}
	r.Outcome = record.Unsure
	r.Cause = cause
}

// problemField finds where the heart of a broken answer starts.
var problemField = pattern(`(?i)problem\\*["'”’]?\s*:\s*\\*["'“‘]?`)

// gist returns one line of what a reviewer objects to.
func gist(r *record.Review) string {
	said := cmp.Or(r.Words, r.Summary)
	if at := problemField().FindStringIndex(r.Words); at != nil {
		said = r.Words[at[1]:]
	}
	if len(r.Unplaced) > 0 && r.Unplaced[0].Problem != "" {
		said = r.Unplaced[0].Problem
	}
	said = strings.Join(strings.Fields(said), " ")
	if start := cut(said, 400); start != said {
		return start + "…"
	}
	return said
}
