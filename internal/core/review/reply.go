package review

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// A reply is read generously toward a no and strictly toward an approval. scan.go finds the JSON in it,
// with repair.go's help; account.go adds up all that this says; signs.go judges the rest. A reply then
// is one of three things:
//
//   - an answer. It approves only if nothing else in the reply objects, and no part of it is lost.
//   - a Doubt, which cannot be read and may object. again.go says what asking once more can change.
//   - a failure, which objects to nothing, so that another reviewer may be asked.

const (
	// MaxReply is the length in bytes of the largest reply that is read.
	MaxReply = 8 << 20
	// maxItems bounds the findings of one answer, since each costs a search of the patch.
	maxItems = 1000
	// maxWords bounds what a review keeps of a reply that cannot be read. The whole reply is stored beside it.
	maxWords = 6000
)

const noAnswer = "the reply holds no JSON object with a verdict and this run's token"

var errTooLong = errors.New("the reply is past the limit of 8 MiB")

// Reply is a reviewer's answer. Its text is as the reviewer wrote it, and needs patch.Escape to be shown.
type Reply struct {
	// Verdict may be Changes with no blocking finding. That is still a no, and the caller asks again.
	Verdict record.Outcome
	// Risk is empty when the reviewer gave none, or only RiskWord, which is no known label.
	Risk       record.Risk
	RiskWord   string
	RiskReason string
	Summary    string
	// Findings have no ID and no Place, and are not yet grounded.
	Findings []record.Finding
	Settled  []record.Settlement
}

// Doubt is the error for a reply that cannot be read and may object. No other reviewer may be asked in its place.
type Doubt struct {
	Why string
	// Words is the reply, for the reviewer to restate and for a person to read.
	Words string
	// Legible is what could be read. Its verdict is Unparsed, unless the reply recognisably says no.
	Legible Reply
}

func (d *Doubt) Error() string { return d.Why }

// Read returns the answer of a launched reviewer. A run that failed can still say no, but it cannot
// approve, or settle a finding. The error is a *Doubt, or else says in one line why the review failed.
func Read(run record.Run, r Request) (Reply, error) {
	if run.Withheld {
		return Reply{}, &Doubt{Why: run.Cause, Legible: Reply{Verdict: record.Unparsed}}
	}
	prompt, err := Prompt(r)
	if err != nil {
		return Reply{}, err
	}
	h := hearing{token: r.Token, shown: r.Part.Paths(), prompt: prompt}
	if run.Failure != "" {
		h.failure = cmp.Or(run.Cause, string(run.Failure))
	}
	return h.read(run.Reply)
}

// Parse is Read for the text of a run that ended well, whose reviewer was given token and shown these paths.
func Parse(text, token string, shown []string) (Reply, error) {
	if token == "" {
		return Reply{}, errNoToken
	}
	return hearing{token: token, shown: shown}.read(text)
}

// hearing is what a reply is read against.
type hearing struct {
	// token is empty for a standing reviewer.
	token, prompt string
	shown         []string
	// failure is why the run cannot approve, whatever it says.
	failure string
}

func (h hearing) read(text string) (Reply, error) {
	if len(text) > MaxReply {
		text = cut(text, MaxReply)
		h.failure = errTooLong.Error()
	}
	text = strings.TrimSpace(plain(text))
	if text == "" {
		return Reply{}, errors.New(cmp.Or(h.failure, "the reply is empty"))
	}
	if !strings.Contains(text, h.token) {
		return Reply{}, errors.New(cmp.Or(h.failure, noAnswer))
	}
	own := withoutEcho(text, h.prompt)
	a := accountOf(own, h.token, false)
	// The prose is judged without the thinking, which weighs faults that it then rules out.
	said := a.prose
	if a.answers == 0 {
		a = accountOf(own, h.token, true)
	}
	approvesDespiteBlocker := a.Verdict == record.Approve && quotesBlocker(a.Findings)
	if Blocks(a.Findings) && (a.Verdict == "" || approvesDespiteBlocker) {
		a.Verdict = record.Changes
	}
	flaw := h.flaw(a)
	if flaw == "" {
		if h.failure != "" {
			a.Settled = nil
		}
		return a.Reply, nil
	}
	why := cmp.Or(h.failure, flaw)
	legible := a.Reply
	legible.Verdict = h.leaning(a, own, said)
	legible.Settled = nil
	if ratesHigh(a.prose) {
		legible.Risk = record.High
	}
	// A risk that calls a person is an objection too.
	if legible.Verdict == "" && legible.Risk != record.High && legible.RiskWord == "" {
		return Reply{}, errors.New(why)
	}
	legible.Verdict = cmp.Or(legible.Verdict, record.Unparsed)
	return Reply{}, &Doubt{Why: why, Words: h.words(a, own), Legible: legible}
}

// quotesBlocker tells a rejection under the wrong verdict from an approval with remarks, which have no quote.
func quotesBlocker(findings []record.Finding) bool {
	return slices.ContainsFunc(findings, func(f record.Finding) bool { return f.Severity == record.Blocking && f.Quote != "" })
}

// flaw says why the account is no answer, or returns "".
func (h hearing) flaw(a *account) string {
	switch {
	case a.gap != "":
		return a.gap
	case attemptsAnswer(a.prose, h.token):
		return "the reply holds an answer that is cut off, is not valid JSON or lacks this run's token"
	case a.answers == 0:
		return noAnswer
	case a.withThinking:
		return "the reply has an answer only in its thinking"
	case gravity(a.Verdict) > gravity(record.Approve):
		return ""
	case a.Verdict == "" || a.oddVerdict != "":
		return fmt.Sprintf("the verdict %.40q is none of approve, changes, bandage and unsure", a.oddVerdict)
	case a.doubt != "":
		return a.doubt
	case Blocks(a.Findings):
		return "the reply approves, and has a finding that is no note"
	case refuses(a.prose):
		return "the reply approves, and says no beside that"
	}
	if err := checkRead(a.filesRead, h.shown); err != nil {
		return err.Error()
	}
	return h.failure
}

// leaning returns the no that an unreadable reply recognisably says, Unparsed if it only may object,
// and "" if it objects to nothing. said is the reply's prose without the thinking.
func (h hearing) leaning(a *account, text, said string) record.Outcome {
	prose := a.prose
	remarks := a.oddVerdict
	for _, f := range a.Findings {
		if f.Severity == record.Blocking {
			remarks += "\n" + f.Problem
		}
	}
	hasOddVerdict := a.oddVerdict != "" || (a.answers > 0 && a.Verdict == "")
	switch {
	case gravity(a.Verdict) > gravity(record.Approve):
		return a.Verdict
	case refuses(prose), refuses(remarks), findsFault(remarks):
		return record.Changes
	case !strings.Contains(text, h.token):
		// The token was only in an echo of the prompt, and the rest is a program's chatter.
		return ""
	case a.gap != "", a.doubt != "", Blocks(a.Findings), attemptsAnswer(prose, h.token):
		return record.Unparsed
	case hasOddVerdict && !onlyApproves(a.oddVerdict):
		return record.Unparsed
	case a.Verdict == record.Approve && a.withThinking && findsFault(said):
		return record.Changes
	case a.answers > 0:
		return ""
	case findsFault(said):
		return record.Changes
	case findsFault(prose), a.signed:
		return record.Unparsed
	case h.failure != "", onlyApproves(prose), h.saysOnlyToken(prose):
		return ""
	}
	return record.Unparsed
}

// saysOnlyToken reports whether prose has nothing to say beside the run's token.
func (h hearing) saysOnlyToken(prose string) bool {
	return isNothing(strings.NewReplacer(h.token, "", "Token", "", "token", "").Replace(prose))
}

// words returns the start and the end of what the reviewer wrote. The token is left out, or a restatement
// might repeat the old token.
func (h hearing) words(a *account, text string) string {
	if a.decoded != nil && isEnvelope(text) {
		text = strings.Join(a.decoded, "\n\n")
	}
	if h.token != "" {
		text = strings.ReplaceAll(text, h.token, "(token)")
	}
	return ends(strings.TrimSpace(text), maxWords)
}

// ends keeps limit bytes of text, half from its start and half from its end.
func ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := strings.ToValidUTF8(text[len(text)-limit/2:], "")
	return fmt.Sprintf("%s\n[%d bytes are left out]\n%s", cut(text, limit/2), len(text)-limit, end)
}

// isEnvelope reports whether text is one JSON value that has no part of an answer outside its strings.
func isEnvelope(text string) bool {
	v, ok := decode(text)
	return ok && !v.has(tokenKeys) && countKeys(v) == 0
}

// checkRead refuses an approval whose files_read leaves out a path that the reviewer was shown.
func checkRead(read, shown []string) error {
	paths, seen := pathSet{}, map[string]bool{}
	for _, path := range shown {
		paths.add(path)
	}
	for _, name := range read {
		if path, ok := paths.resolve(name); ok {
			seen[oneLine(path)] = true
		}
	}
	for _, path := range shown {
		if !seen[oneLine(path)] {
			return fmt.Errorf("the approval's files_read leaves out %.200q, which the reviewer was shown", path)
		}
	}
	return nil
}
