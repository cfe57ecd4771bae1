package review

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"seconder/internal/core/record"
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// These are used on each line of a reply, so they are made once, though not at every hook's start-up.
var (
	emphasis    = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("*", "", "_", "", "`", "", "\u00a0", " ") })
	riskLine    = pattern(`(?i)\brisk(?: \pL+)?\s*[:=]\s*(.*)`)
	riskOpening = pattern(`(?i)^(low|med|medium|moderate|high|critical|severe)(?:$|[^\pL-]|-to-)(.*)`)
	riskAlone   = pattern(`(?i)^risk\s*[:=]\s*(\pL+)\s*(?:$|[,.;:(—–]|- )`)
	riskTokens  = pattern(`[\pL-]+|[.,;]`)
	approval    = pattern(`^(?:approved?|root)(?:[.!]?$|[.!]\s|[,;]?\s+risk\s*:|(?:\s*[:—–]|\s+-\s)\s*(\pL.*))`)
	hedge       = pattern(`\b(if|unless|once|after|before|until|provided|assuming|long as|pending|subject|conditional|conditionally|but|except|when|` +
		`not|never|cannot|must|should|needs?|false|denied|rejected|withheld)\b|n['’]t\b|\?|^no\b\s*([^\pL\s]|$)`)
	verdictLabel  = pattern(`(?i)^(final |review )?verdict\s*([:=—–-]\s*|$)`)
	changesAsNoun = pattern(`^changes (look|seem|are|appear)\b`)
)

// ParseWritten reads a standing reviewer's reply: an answer object, a bare list of findings, or text
// that opens with a verdict. risk is a label given beside the reply; the higher of the two counts.
func ParseWritten(text, risk string, sources *Sources) (reply Reply, err error) {
	text = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff")))
	switch {
	case risk != "" && riskOf(risk) == "":
		err = fmt.Errorf("%.40q is not a risk; give low, med or high", risk)
	case len(text) > MaxReply:
		err = errTooLong
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		err = errors.New("the reply is not UTF-8 text; save it as UTF-8")
	case text == "":
		err = errors.New("the reply is empty; open it with approve, changes, bandage or unsure")
	default:
		reply, err = readWritten(plain(text), sources)
	}
	if given := riskOf(risk); given.Rank() > reply.Risk.Rank() {
		reply.Risk = besideWord(given, reply.RiskWord)
	}
	return reply, err
}

// readWritten takes a reply that opens with a verdict for prose, since any JSON in that may be quoted from the change.
func readWritten(text string, sources *Sources) (Reply, error) {
	if opening := thinkingTag().FindStringSubmatchIndex(text); opening != nil && opening[0] == 0 {
		for _, tag := range thinkingTag().FindAllStringSubmatchIndex(text, maxItems) {
			if tag[2] < 0 {
				text = strings.TrimSpace(text[tag[1]:])
				break
			}
		}
	}
	if fenced := regexp.MustCompile("(?s)^```\\w*\n(.*)\n```$").FindStringSubmatch(text); fenced != nil {
		text = strings.TrimSpace(fenced[1])
	}
	switch opening, _ := openingOf(text); {
	case strings.HasPrefix(text, "["):
		return readJSON(`{"verdict": "approve", "findings": ` + text + "}")
	case strings.HasPrefix(text, "{"), strings.HasPrefix(text, `"{`):
		return readJSON(text)
	case openingVerdict(opening) != "":
		return readProse(text, sources)
	}
	// Prose that leads up to an object may be a no that quotes an approval from the change, so only a no counts here.
	if reply, err := readJSON(text); err == nil && reply.Verdict != record.Approve {
		return reply, nil
	}
	return readProse(text, sources)
}

func readJSON(text string) (Reply, error) {
	reply, err := hearing{}.read(text)
	if err != nil {
		return Reply{}, fmt.Errorf("%w; give one JSON object with the verdict and all findings, or text that opens with the verdict", err)
	}
	return reply, nil
}

// undecorated drops colours, Markdown's emphasis, and the marks that open a heading or an item.
func undecorated(line string) string {
	return strings.TrimSpace(strings.TrimLeft(emphasis().Replace(ansi.Strip(line)), "#-+ \t"))
}

// openingOf returns the first words of a reply, without a label, and the lines after them.
func openingOf(text string) (opening string, lines []string) {
	lines = strings.Split(text, "\n")
	for opening == "" && len(lines) > 0 {
		opening, lines = verdictLabel().ReplaceAllString(undecorated(lines[0]), ""), lines[1:]
	}
	return opening, lines
}

func readProse(text string, sources *Sources) (Reply, error) {
	opening, lines := openingOf(text)
	reply := Reply{Verdict: openingVerdict(opening), Summary: cut(text, 4000)}
	if reply.Verdict == "" {
		return Reply{}, fmt.Errorf("the reply opens with %.60q, which is no verdict; open it with approve, changes, bandage or unsure, alone on its line", opening)
	}
	blocker := regexp.MustCompile(`(?i)^(\d+[.)] *)?[\[(]?(blocking|blocker|must fix)[\])]?\s*[:—–\]-]\s*(.*)`)
	for _, line := range ownLines(append([]string{opening}, lines...)) {
		other, blocks := verdictLabel().ReplaceAllString(line, ""), blocker.FindStringSubmatch(line)
		switch {
		case reply.Verdict != record.Approve:
		case other != line && other != "" && openingVerdict(other) != record.Approve:
			return Reply{}, errors.New("the reply gives two differing verdicts; leave one")
		case blocks != nil && !slices.Contains([]string{"none", "no", "0"}, word(blocks[3])):
			return Reply{}, errors.New("the reply approves, and names something as blocking; open it with changes, or call that a note")
		}
		if risk, reason := riskIn(line); risk.Rank() > reply.Risk.Rank() {
			reply.Risk, reply.RiskReason = risk, reason
		} else if named := riskAlone().FindStringSubmatch(line); named != nil && risk == "" {
			reply.RiskWord = cut(named[1], 100)
		}
	}
	reply.Risk = besideWord(reply.Risk, reply.RiskWord)
	listed := accountOf(text, "", false).Findings
	if reply.Verdict == record.Approve && quotesBlocker(listed) {
		return Reply{}, errors.New("the reply approves, and has a blocking finding in JSON; open it with changes, or call that a note")
	}
	if reply.Verdict == record.Changes {
		reply.Findings = quotedIn(text, sources)
	}
	if reply.Verdict == record.Changes && len(reply.Findings) == 0 {
		reply.Findings = listed
	}
	return reply, nil
}

// riskIn reads a "Risk:" line. Low counts only as its first word; a higher label counts anywhere, unless it is denied.
func riskIn(line string) (risk record.Risk, reason string) {
	found := riskLine().FindStringSubmatch(line)
	if found == nil {
		return "", ""
	}
	reason = found[1]
	if opening := riskOpening().FindStringSubmatch(reason); opening != nil {
		risk, reason = riskOf(opening[1]), opening[2]
	}
	denied := false
	for _, token := range riskTokens().FindAllString(strings.ToLower(reason), -1) {
		switch label := riskOf(strings.TrimSuffix(token, "-risk")); {
		case slices.Contains([]string{"no", "not", "nothing", "none", "never", "without"}, token):
			denied = true
		case strings.Contains(".,;", token) || token == "but":
			denied = false
		case !denied && label != record.Low && label.Rank() > risk.Rank():
			risk = label
		}
	}
	return risk, strings.Trim(reason, " ,.:;—–-()")
}

// ownLines returns the reviewer's own words, without what it quotes: that may be the author's.
func ownLines(lines []string) (own []string) {
	fenced := false
	for _, line := range lines {
		if line = strings.TrimSpace(ansi.Strip(line)); strings.HasPrefix(line, "```") {
			fenced = !fenced
		} else if !fenced && !strings.HasPrefix(line, ">") {
			own = append(own, undecorated(line))
		}
	}
	return own
}

// openingVerdict takes an approval only where the word stands by itself. "Root cause not fixed" and
// "approve, once the test passes" are none.
func openingVerdict(line string) record.Outcome {
	line = strings.ToLower(line)
	found := approval().FindStringSubmatch(line)
	if found != nil && !hedge().MatchString(found[1]) {
		return record.Approve
	}
	if changesAsNoun().MatchString(line) {
		return ""
	}
	if verdict := verdictOf(line); verdict != record.Approve {
		return verdict
	}
	return ""
}

// quotedIn makes a finding of each paragraph or list item that quotes the change in a code span, a
// fence or a block quote. Other code, such as a suggested fix, stays a part of the problem.
func quotedIn(text string, sources *Sources) (findings []record.Finding) {
	quotes := regexp.MustCompile("(?s:```[^\n]*\n(.*?)```)|`([^`\n]+)`|(?m:((?:^[ \t]*>.*\n?)+))|\"([^\"\n]{8,})\"")
	marks := regexp.MustCompile(`(?m)^[ \t]*> ?`)
	sources.prepare()
	for _, item := range items(text) {
		var best record.Finding
		file := ""
		for _, word := range strings.FieldsFunc(item, func(r rune) bool { return strings.ContainsRune(" \t\n`*:,()", r) }) {
			if path, ok := sources.paths.resolve(strings.TrimRight(word, ".")); ok && file == "" {
				file = path
			}
		}
		for _, m := range quotes.FindAllStringSubmatch(item, 50) {
			quote := strings.TrimSpace(m[1] + m[2] + marks.ReplaceAllString(m[3], "") + m[4])
			path, _, _ := strings.Cut(quote, ":")
			if _, names := sources.paths.resolve(path); names || len(quote) <= len(best.Quote) {
				continue
			}
			if f, ok := Ground(record.Finding{File: file, Quote: quote, Problem: cut(item, 4000), Severity: record.Blocking}, sources); ok {
				best = f
			}
		}
		if best.Quote != "" && len(findings) < maxItems && !slices.ContainsFunc(findings, func(f record.Finding) bool { return f.Quote == best.Quote }) {
			findings = append(findings, best)
		}
	}
	return findings
}

// items splits text at each list item, heading and new paragraph. A quote stays with the words around it.
func items(text string) (found []string) {
	opens := regexp.MustCompile(`^([-*+]|\d+[.)]|#+)[\s\x{A0}]`)
	skipped := regexp.MustCompile(`(?i)^(risk|verdict)\s*:[^.]*\.?$`)
	fenced, blank, quoted := false, true, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		fence := strings.Count(trimmed, "```")%2 == 1
		quotes := fenced || strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, ">")
		if !quotes && skipped.MatchString(undecorated(trimmed)) && !strings.Contains(trimmed, "`") {
			continue
		}
		if len(found) == 0 || (!quotes && trimmed != "" && (opens.MatchString(line) || (blank && !quoted && line[0] != ' '))) {
			found = append(found, "")
		}
		found[len(found)-1] += line
		if blank = trimmed == ""; !blank {
			quoted = quotes
		}
		fenced = fenced != fence
	}
	for i := range found {
		found[i] = strings.TrimSpace(found[i])
	}
	return found
}
