package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

const (
	// maxEncodings is how many times a reply may have been put into a JSON string.
	maxEncodings = 4
	// maxProse bounds the prose that is searched for a no, since the patterns take seconds for each megabyte.
	maxProse = 256 << 10
)

// account adds up all that a reply says. Where two statements differ, the graver one counts.
type account struct {
	Reply
	// token is empty for a standing reviewer, all of whose answers count.
	token string
	// withThinking is set when drafts are read too.
	withThinking bool
	scanner      *scanner

	// answers counts the objects that have the token and a verdict or findings.
	answers   int
	filesRead []string
	// signed is set once an object has the token, be it an answer or not.
	// An echo of the packet and a report of an error do not count.
	signed bool
	// oddVerdict is a verdict that is no known word.
	oddVerdict string
	// doubt says why something here may object although the verdict does not.
	// gap says why a part of the reply is lost.
	doubt, gap string
	// prose is what stands outside all JSON, put together from passages.
	prose    string
	passages []string
	// decoded is each text that came as a string in an envelope.
	decoded []string
}

// accountOf reads a whole reply.
func accountOf(text, token string, withThinking bool) *account {
	a := &account{token: token, withThinking: withThinking, scanner: newScanner(text)}
	a.addText(text, 0)
	a.prose = strings.Join(a.passages, "\n")
	if len(a.prose) > maxProse {
		whole := a.prose
		a.prose = ends(whole, maxProse)
		if token != "" && strings.Count(whole, token) > strings.Count(a.prose, token) {
			a.gap = "the reply is too long to tell what it says beside this run's token"
		}
	}
	if a.scanner.reads <= 0 {
		a.gap = "the reply holds too much broken or nested JSON to find an answer in it"
	}
	// An answer that is printed twice gives each finding once.
	seen := map[record.Finding]bool{}
	a.Findings = slices.DeleteFunc(a.Findings, func(f record.Finding) bool {
		again := seen[f]
		seen[f] = true
		return again
	})
	if len(a.Findings) > maxItems {
		a.gap = fmt.Sprintf("the answer's findings are past the limit of %d entries", maxItems)
		slices.SortStableFunc(a.Findings, func(f, g record.Finding) int { return cmp.Compare(f.Severity, g.Severity) })
		a.Findings = a.Findings[:maxItems]
	}
	return a
}

func (a *account) addProse(text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		a.passages = append(a.passages, text)
	}
}

func (a *account) addText(text string, encodings int) {
	for _, p := range a.scanner.scan(plain(text), a.token) {
		if p.thinking && !a.withThinking {
			continue
		}
		a.addProse(p.prose)
		switch {
		case p.lossy:
			a.gap = "the reply holds an answer that is not valid JSON, and a repair would lose a part of it"
			// What the repair put into some string may still say no.
			a.addProse(p.value.String())
		case p.cutOff:
			a.gap = "the reply holds an answer that is cut off"
		}
		if p.cutOff {
			p.value = withoutStump(p.value)
		}
		a.addValue(p.value, a.token == "", encodings)
	}
}

// withoutStump drops the half-written word or finding with which a cut-off value ends.
func withoutStump(v value) value {
	if len(v.parts) == 0 {
		return v
	}
	last := &v.parts[len(v.parts)-1]
	halfFinding := v.isList() && last.isObject() && !last.has(verdictKeys+" "+tokenKeys) && !isWholeFinding(*last)
	halfRisk := among(riskKeys, last.key) && riskFrom(last.String()) == ""
	if halfFinding || halfRisk {
		v.parts = v.parts[:len(v.parts)-1]
	} else {
		*last = withoutStump(*last)
	}
	return v
}

// isWholeFinding reports whether the cut came after the quote, the problem and the severity.
func isWholeFinding(v value) bool {
	severity := v.get(severityKeys)
	known := severityOf(severity) == record.Note || word(severity) == string(record.Blocking)
	return known && v.has(problemKeys) && v.has(quoteKeys) && !among(quoteKeys, v.parts[len(v.parts)-1].key)
}

// addValue looks for answers and findings at any depth. An object is ours if it or one around it has the token.
func (a *account) addValue(v value, ours bool, encodings int) {
	if among(thinkingKeys, v.key) && !a.withThinking {
		return
	}
	if v.opens == 0 {
		a.addString(v.text, encodings)
		return
	}
	if token := strings.TrimSpace(v.get(tokenKeys)); token != "" && a.token != "" {
		ours = token == a.token
		if ours && !v.has("patchid error") {
			a.signed = true
		}
	}
	isAnswer := (v.has(verdictKeys) && !looksLikeFinding(v)) || v.has("verdict findings")
	switch {
	case v.has("patchid") && v.has("openfindings") && !isAnswer:
		// This is an echo of the packet.
	case isAnswer && ours:
		a.addAnswer(v, encodings)
	case looksLikeFinding(v):
		a.addStrays(findingsIn(v, ""))
	default:
		for _, part := range v.parts {
			a.addOther(part, ours, encodings)
		}
	}
}

// addString reads a string that holds a reply in its turn, as the envelope of a CLI or an API does.
func (a *account) addString(text string, encodings int) {
	holdsReply := (a.token != "" && strings.Contains(text, a.token)) || answerKey().MatchString(text)
	if !holdsReply || strings.TrimSpace(text) == a.token {
		return
	}
	if encodings == maxEncodings {
		a.addProse(text)
		return
	}
	a.decoded = append(a.decoded, text)
	a.addText(text, encodings+1)
}

// addAnswer reads an object that is an answer of this run.
func (a *account) addAnswer(v value, encodings int) {
	a.answers++
	if v.has("problem quote") {
		// A misplaced bracket leaves a finding's members among the answer's own.
		own := slices.DeleteFunc(slices.Clone(v.parts), func(member value) bool {
			return !among(findingKeys, member.key) || member.key == "summary"
		})
		a.addStrays(findingsIn(value{opens: '{', parts: own}, ""))
	}
	for _, member := range v.parts {
		switch {
		case among(verdictKeys, member.key):
			a.addVerdict(member.String())
			a.addStrays(nestedFindings(member))
		case among(riskKeys, member.key):
			a.addRisk(member, v.get("riskreason"))
			a.addStrays(nestedFindings(member))
		case member.key == "findings":
			a.Findings = append(a.Findings, findingsIn(member, "")...)
		case member.key == "filesread":
			a.filesRead = append(a.filesRead, member.texts()...)
			a.addStrays(nestedFindings(member))
		case member.key == "settled":
			a.addSettlements(member)
		case among("summary riskreason", member.key):
			a.addStrays(nestedFindings(member))
		default:
			a.addOther(member, true, encodings)
		}
	}
	// The summary goes with the verdict that counts.
	if verdictOf(v.get(verdictKeys)) == a.Verdict || a.Summary == "" {
		a.Summary = cmp.Or(v.get("summary"), a.Summary)
	}
	a.RiskReason = cmp.Or(a.RiskReason, v.get("riskreason"))
}

// addOther reads a member that the prompt does not ask for, or one of an object that is no answer. It can only object.
func (a *account) addOther(member value, ours bool, encodings int) {
	switch {
	case member.key == "findings", among(objectionKeys, member.key) && ours:
		a.addStrays(findingsIn(member, member.key))
	case member.key == "verdict" && verdictOf(member.text) != record.Approve:
		a.addProse(`"verdict": ` + member.String())
	case among(riskKeys, member.key) && riskFrom(member.String()) == record.High:
		a.addRisk(member, "")
	case among("approve approved", member.key) && member.text == "false" && ours:
		a.addVerdict(string(record.Changes))
	case ours && member.isList() && !among(thinkingKeys, member.key) && findsFault(member.String()):
		a.doubt = fmt.Sprintf("the reply names a fault under %.40q, and not under findings", member.key)
		a.addValue(member, ours, encodings)
	case ours && member.opens == 0 && !among(thinkingKeys+" "+tokenKeys, member.key) && !answerKey().MatchString(member.text):
		a.addProse(member.text)
	default:
		a.addValue(member, ours, encodings)
	}
}

// addStrays takes findings that are not where the prompt asks for them. They keep the reply from approving.
func (a *account) addStrays(findings []record.Finding) {
	if len(findings) > 0 {
		a.doubt = "the reply has findings under another key or in a second object"
		a.Findings = append(a.Findings, findings...)
	}
}

func (a *account) addVerdict(text string) {
	verdict := verdictOf(text)
	if verdict == "" && (a.oddVerdict == "" || !onlyApproves(text)) {
		a.oddVerdict = cmp.Or(text, "(none)")
	}
	if gravity(verdict) > gravity(a.Verdict) {
		a.Verdict = verdict
	}
}

func (a *account) addRisk(v value, reason string) {
	label := v.String()
	if v.isObject() {
		label = cmp.Or(v.get("level risk label rating"), label)
		reason = cmp.Or(reason, v.get("reason"))
	}
	switch risk := riskFrom(label); {
	case strings.TrimSpace(label) == "":
	case risk == "":
		a.RiskWord = cut(strings.TrimSpace(label), 100)
		a.RiskReason = reason
	case risk.Rank() > a.Risk.Rank():
		a.Risk = risk
		a.RiskReason = reason
	}
	a.Risk = besideWord(a.Risk, a.RiskWord)
}

// besideWord returns what is left of a known risk once an unknown word was given too.
// The word may mean anything, so only a high risk stays.
func besideWord(risk record.Risk, word string) record.Risk {
	if word != "" && risk != record.High {
		return ""
	}
	return risk
}

func (a *account) addSettlements(list value) {
	for _, item := range list.parts {
		if !item.has("finding id") {
			a.addStrays(nestedFindings(item))
		}
		s := record.Settlement{Finding: strings.TrimSpace(item.get("finding")), How: strings.TrimSpace(item.get("how"))}
		// To name a finding without saying how it was fixed settles nothing.
		if s.Finding != "" && s.How != "" && len(a.Settled) < maxItems && !slices.Contains(a.Settled, s) {
			a.Settled = append(a.Settled, s)
		}
	}
}
