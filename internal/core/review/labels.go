package review

import (
	"strings"
	"unicode"

	"seconder/internal/core/record"
)

// These are the keys under which models give each field. Each list starts with the key that the prompt asks for,
// and is spelled as the function letters leaves it.
const (
	tokenKeys    = "token runtoken reviewtoken"
	verdictKeys  = "verdict finalverdict reviewverdict decision"
	riskKeys     = "risk risklevel overallrisk"
	fileKeys     = "file path filename filepath"
	lineKeys     = "line linenumber startline lines"
	quoteKeys    = "quote snippet codesnippet excerpt code"
	problemKeys  = "problem description issue message comment explanation detail details reason body text title summary"
	requireKeys  = "require required requirement fix suggestedfix suggestion recommendation"
	severityKeys = "severity priority level"
	findingKeys  = fileKeys + " " + lineKeys + " " + quoteKeys + " " + problemKeys + " " + requireKeys + " " + severityKeys
	thinkingKeys = "thinking thoughts reasoning reasoningcontent reasoningdetails analysis scratchpad"
	// objectionKeys name a list of findings where the prompt says "findings".
	objectionKeys = "finding issues problems concerns objections blockers blocking blockingissues blockingfindings " +
		"criticalissues mustfix bugs defects faults errors violations vulnerabilities " +
		"requiredchanges requestedchanges comments reviewcomments " +
		"additionalfindings otherfindings newfindings"
)

// word drops the letter case and the Markdown around a label.
func word(text string) string { return strings.ToLower(strings.Trim(text, " \t\r\n*_`#.")) }

// firstWord returns the letters that open a label.
func firstWord(text string) string {
	text = word(text)
	if end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
		return text[:end]
	}
	return text
}

// isNothing reports whether text is a way to say that a list is empty.
func isNothing(text string) bool {
	text = letters(text)
	return text == "" || among("0 false no none null nil na nothing empty nonefound nofindings noissues noissuesfound", text)
}

var rejection = pattern(`^(reject(ed)?|request(ed|ing)?[ _-]?changes?|changes?[ _-]?(requested|required|needed)|` +
	`needs?[ _-]?(changes|work|fix(es)?|revision)|(not|do not)[ _-](approved?|merge))($|[^\pL])`)

// verdictOf takes an approval only when it stands alone, since "approve if…" is none. The other
// verdicts hold the change, and may be followed by anything.
func verdictOf(text string) record.Outcome {
	const refusals = "no nack block blocked blocking fail failed deny denied decline declined revise disapprove"
	text = word(text)
	first := record.Outcome(firstWord(text))
	switch {
	case among("approve approved root", text):
		return record.Approve
	case rejection().MatchString(text), among(refusals, text):
		return record.Changes
	case among("band-aid bandaid workaround", text):
		return record.Bandage
	case among("uncertain unclear inconclusive", text):
		return record.Unsure
	case first.IsVerdict() && first != record.Approve:
		return first
	}
	return ""
}

// gravity orders the verdicts by how firmly they hold a change.
func gravity(verdict record.Outcome) int {
	switch verdict {
	case record.Changes:
		return 4
	case record.Bandage:
		return 3
	case record.Unsure:
		return 2
	case record.Approve:
		return 1
	}
	return 0
}

// riskOf reads a label that stands alone.
func riskOf(text string) record.Risk {
	text = strings.TrimSuffix(letters(text), "risk")
	switch {
	case among("low verylow", text):
		return record.Low
	case among("med medium moderate", text):
		return record.Med
	case among("high veryhigh highest critical severe extreme", text):
		return record.High
	}
	return ""
}

// explainedRisk finds the label in "high: it moves money" or "low (only text)".
var explainedRisk = pattern(`^(\pL+)\s*(?:[:(,;—–\n]|- )`)

// riskFrom reads the risk field. It returns no risk for a label that it does not know.
func riskFrom(text string) record.Risk {
	found := explainedRisk().FindStringSubmatch(word(text))
	if found == nil {
		return riskOf(text)
	}
	risk := riskOf(found[1])
	// The explanation may name a higher label, as in "low: but high for old clients".
	higher, _ := riskIn("risk: " + strings.ReplaceAll(text, "\n", " "))
	if risk != "" && higher.Rank() > risk.Rank() {
		return higher
	}
	return risk
}

// severityOf takes any word that it does not know for blocking.
func severityOf(text string) record.Severity {
	const notes = "note notes nit nits nitpick nitpicks minor low trivial suggestion suggestions " +
		"nonblocking notblocking nonblocker " +
		"info information informational style cosmetic optional advisory hint remark praise"
	if among(notes, letters(text)) {
		return record.Note
	}
	return record.Blocking
}
