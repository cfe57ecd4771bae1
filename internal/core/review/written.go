package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"seconder/internal/core/record"
)

// These are used on each line of a reply, so they are made once, though not at every hook's start-up.
var (
	emphasis = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("*", "", "_", "", "`", "", "\u00a0", " ")
	})
	riskLine    = pattern(`(?i)\brisk(?: \pL+)?\s*[:=]\s*(.*)`)
	riskOpening = pattern(`(?i)^(low|med|medium|moderate|high|critical|severe)(?:$|[^\pL-]|-to-)(.*)`)
	riskAlone   = pattern(`(?i)^risk\s*[:=]\s*(\pL+)\s*(?:$|[,.;:(—–]|- )`)
	riskTokens  = pattern(`[\pL-]+|[.,;]`)
	approval    = pattern(`^(?:approved?|root)(?:[.!]?$|[.!]\s|[,;]?\s+risk\s*:|(?:\s*[:—–]|\s+-\s)\s*(\pL.*))`)
	hedge       = pattern(`\b(if|unless|once|after|before|until|provided|assuming|long as|pending|subject|` +
		`conditional|conditionally|but|except|when|` +
		`not|never|cannot|must|should|needs?|false|denied|rejected|withheld)\b|n['’]t\b|\?|^no\b\s*([^\pL\s]|$)`)
	verdictLabel  = pattern(`(?i)^(final |review )?verdict\s*([:=—–-]\s*|$)`)
	changesAsNoun = pattern(`^changes (look|seem|are|appear)\b`)
	blockerLine   = pattern(`(?i)^(\d+[.)] *)?[\[(]?(blocking|blocker|must fix)[\])]?\s*[:—–\]-]\s*(.*)`)
	wholeFence    = pattern("(?s)^```\\w*\n(.*)\n```$")
)

// ParseWritten reads a standing reviewer's reply: an answer object, a bare list of findings, or text
// that opens with a verdict. risk is a label given beside the reply; the higher of the two counts.
func ParseWritten(text, risk string, sources *Sources) (Reply, error) {
	given := riskOf(risk)
	if risk != "" && given == "" {
		return Reply{}, fmt.Errorf("%.40q is not a risk; give low, med or high", risk)
	}
	text = strings.TrimPrefix(text, "\ufeff")
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	text = strings.TrimSpace(text)
	if err := checkWritten(text); err != nil {
		return Reply{Risk: given}, err
	}
	reply, err := readWritten(plain(text), sources)
	if err != nil {
		return Reply{Risk: given}, err
	}
	if given.Rank() > reply.Risk.Rank() {
		reply.Risk = besideWord(given, reply.RiskWord)
	}
	return reply, nil
}

// checkWritten refuses a reply that is no text to read.
func checkWritten(text string) error {
	switch {
	case len(text) > MaxReply:
		return errTooLong
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return errors.New("the reply is not UTF-8 text; save it as UTF-8")
	case text == "":
		return errors.New("the reply is empty; open it with approve, changes, bandage or unsure")
	}
	return nil
}

// withoutOpeningThought drops the thinking that text opens with, if that is ever closed.
func withoutOpeningThought(text string) string {
	opening := thinkingTag().FindStringSubmatchIndex(text)
	if opening == nil || opening[0] != 0 {
		return text
	}
	for _, tag := range thinkingTag().FindAllStringSubmatchIndex(text, maxItems) {
		// Only an opening tag matches the group.
		if tag[2] < 0 {
			return strings.TrimSpace(text[tag[1]:])
		}
	}
	return text
}

// readWritten takes a reply that opens with a verdict for prose, since any JSON in that may be quoted from the change.
func readWritten(text string, sources *Sources) (Reply, error) {
	text = withoutOpeningThought(text)
	if fenced := wholeFence().FindStringSubmatch(text); fenced != nil {
		text = strings.TrimSpace(fenced[1])
	}
	opening, _ := openingOf(text)
	switch {
	case strings.HasPrefix(text, "["):
		return readJSON(`{"verdict": "approve", "findings": ` + text + "}")
	case strings.HasPrefix(text, "{"), strings.HasPrefix(text, `"{`):
		return readJSON(text)
	case openingVerdict(opening) != "":
		return readProse(text, sources)
	}
	reply, err := readJSON(text)
	if err != nil {
		return readProse(text, sources)
	}
	// Prose that leads up to an object may be a no that quotes an approval from the change, so only a no counts here.
	if reply.Verdict == record.Approve {
		return readProse(text, sources)
	}
	return reply, nil
}

func readJSON(text string) (Reply, error) {
	reply, err := hearing{}.read(text)
	if err != nil {
		const cure = "give one JSON object with the verdict and all findings, or text that opens with the verdict"
		return Reply{}, fmt.Errorf("%w; %s", err, cure)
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
		opening = verdictLabel().ReplaceAllString(undecorated(lines[0]), "")
		lines = lines[1:]
	}
	return opening, lines
}

// readProse reads a reply that must open with its verdict.
func readProse(text string, sources *Sources) (Reply, error) {
	opening, lines := openingOf(text)
	reply := Reply{Verdict: openingVerdict(opening), Summary: cut(text, 4000)}
	if reply.Verdict == "" {
		const cure = "open it with approve, changes, bandage or unsure, alone on its line"
		return Reply{}, fmt.Errorf("the reply opens with %.60q, which is no verdict; %s", opening, cure)
	}
	for _, line := range ownLines(append([]string{opening}, lines...)) {
		if reply.Verdict == record.Approve {
			if err := checkApproving(line); err != nil {
				return Reply{}, err
			}
		}
		reply.noteRisk(line)
	}
	reply.Risk = besideWord(reply.Risk, reply.RiskWord)
	listed := accountOf(text, "", false).Findings
	if reply.Verdict == record.Approve && quotesBlocker(listed) {
		return Reply{}, errors.New("the reply approves, and has a blocking finding in JSON; " +
			"open it with changes, or call that a note")
	}
	if reply.Verdict == record.Changes {
		reply.Findings = quotedIn(text, sources)
		if len(reply.Findings) == 0 {
			reply.Findings = listed
		}
	}
	return reply, nil
}

// checkApproving refuses a line of an approval that gives another verdict, or names something as blocking.
func checkApproving(line string) error {
	other := verdictLabel().ReplaceAllString(line, "")
	if other != line && other != "" && openingVerdict(other) != record.Approve {
		return errors.New("the reply gives two differing verdicts; leave one")
	}
	blocks := blockerLine().FindStringSubmatch(line)
	if blocks != nil && !slices.Contains([]string{"none", "no", "0"}, word(blocks[3])) {
		return errors.New("the reply approves, and names something as blocking; open it with changes, or call that a note")
	}
	return nil
}

// noteRisk takes the risk that a line gives, if that is higher than the reply has or is no known label.
func (r *Reply) noteRisk(line string) {
	risk, reason := riskIn(line)
	if risk.Rank() > r.Risk.Rank() {
		r.Risk = risk
		r.RiskReason = reason
		return
	}
	if named := riskAlone().FindStringSubmatch(line); named != nil && risk == "" {
		r.RiskWord = cut(named[1], 100)
	}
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

// ownLines returns the reviewer's own words. It leaves out what the reviewer quotes, which the author may have written.
func ownLines(lines []string) []string {
	var own []string
	fenced := false
	for _, line := range lines {
		line = strings.TrimSpace(ansi.Strip(line))
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case !fenced && !strings.HasPrefix(line, ">"):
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
