package review

import (
	"strings"

	"seconder/internal/core/record"
)

// These patterns judge what could not be read as JSON. None of them ever makes an approval.
var (
	// labelled finds a field in broken JSON, YAML, XML or Markdown.
	labelled = pattern(`(?i)\b(verdict|severity|risk)[\\"'”’*_ ]*(?:[:=>]|\bis\b)[\\"'“‘*_\x60\s]*(\pL[\pL _-]{0,30})`)
	refusing = pattern(`(?im)\b(?:(?:i|we) (?:must |have to |would )?reject|(?:change|patch|this) is rejected|` +
		`request(?:ing)? changes|changes (?:are )?(?:requested|required|needed)|not approved|` +
		`(?:withdraw|retract|revoke|take back) (?:the|my|that|this) approval|` +
		`(?:do not|don['’]t|must not|should not|shouldn['’]t|cannot|can['’]t) (?:be )?(?:merge|land|ship|approve)(?:d|ed)?)\b|` +
		`^[\W\d]*(?:reject(?:ed)?|changes|blocking|blocker|must fix)(?: issues?| findings?)?[*_\])]*\s*(?:[.!\]]|$)|` +
		`^[\W\d]*(?:reject(?:ed)?|blocking|blocker|must fix)(?: issues?| findings?)?[*_\])]*\s*[:—–]`)
	faulting = pattern(`(?i)\b(?:reject\w*|block(?:s|ing|er)|must|bugs?|buggy|panics?|crash\w*|` +
		`wrong|incorrect|broken|breaks|unsafe|insecure|` +
		`vulnerab\w+|injection|leaks?|race|deadlocks?|overflows?|data loss|by zero|regression|unsure|bandage)\b`)
	denial    = pattern(`(?i)(?:\b(?:no|non|not|nothing|none|never|without)|n['’]t)\b[^.,;:\n]*$`)
	nothing   = pattern(`(?i)^[\s:*_]*(?:none|no|nothing|n/a|0)\b`)
	approving = pattern(`(?i)\b(?:approved?|lgtm|looks (?:good|fine)|accept(?:ed)?|pass(?:ed)?|ok|okay|yes)\b`)
	// answerKey finds what is left of an answer or a finding that no repair could read.
	answerKey = pattern(`(?i)["'“‘](?:(?:verdict|quote|problem|severity)\\*["'”’]\s*:|findings\\*["'”’]\s*:\s*\[\s*[^\s\]])|` +
		`[{,]\s*(?:verdict|quote|problem|severity)\s*:\s*["'“‘]`)
)

// affirms reports whether any of the matches is not denied, as it is in "no changes needed" and "Blocking: none".
func affirms(text string, matches [][]int) bool {
	for _, at := range matches {
		before := text[max(0, at[0]-24):at[0]]
		after := cut(text[at[1]:], 24)
		if !denial().MatchString(before) && !nothing().MatchString(after) {
			return true
		}
	}
	return false
}

// refuses reports whether text says no in so many words.
func refuses(text string) bool {
	for _, field := range labelled().FindAllStringSubmatch(text, -1) {
		name, label := strings.ToLower(field[1]), field[2]
		switch {
		case name == "verdict" && gravity(verdictOf(label)) > gravity(record.Approve):
			return true
		case name == "severity" && among("blocking blocker critical major high", firstWord(label)):
			return true
		}
	}
	return affirms(text, refusing().FindAllStringIndex(text, -1))
}

// findsFault reports whether text has the words of an objection. An approval may have them too, as in "this mends the bug".
func findsFault(text string) bool { return affirms(text, faulting().FindAllStringIndex(text, -1)) }

// onlyApproves reports whether text says yes, with no condition and no fault.
func onlyApproves(text string) bool {
	return approving().MatchString(text) && !hedge().MatchString(strings.ToLower(text)) && !findsFault(text)
}

// ratesHigh reports whether text has a field that calls the risk high.
func ratesHigh(text string) bool {
	for _, field := range labelled().FindAllStringSubmatch(text, -1) {
		if strings.EqualFold(field[1], "risk") && riskOf(firstWord(field[2])) == record.High {
			return true
		}
	}
	return false
}

// tokenKey finds the token as a field of JSON, where prose would only mention it.
var tokenKey = pattern(`(?i)(?:token\\*["'”’]|\{\s*token)\s*:?\s*\\*["'“‘]?([\w-]+)`)

// attemptsAnswer reports whether text holds the remains of an answer or of a finding.
func attemptsAnswer(text, token string) bool {
	for _, field := range tokenKey().FindAllStringSubmatch(text, -1) {
		if field[1] == token {
			return true
		}
	}
	return answerKey().MatchString(text)
}
