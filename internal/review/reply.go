package review

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"seconder/internal/record"
)

const (
	// MaxReply is the length in bytes of the largest reply that is read.
	MaxReply = 8 << 20
	// maxItems bounds the findings of one answer, since each costs a search of the patch.
	maxItems = 1000
)

var errTooLong = errors.New("the reply is past the limit of 8 MiB")

// Reply is a reviewer's answer. Its text is as the reviewer wrote it, and needs patch.Escape to be shown.
type Reply struct {
	// Verdict may be Changes with no blocking finding. That is still a no, and the caller asks again.
	Verdict record.Outcome
	// Risk is empty when the reviewer gave none that can be read.
	Risk       record.Risk
	RiskReason string
	Summary    string
	// Findings have no ID and no Place, and are not yet grounded.
	Findings []record.Finding
	Settled  []record.Settlement
}

// Parse reads the answer of a launched reviewer that was given token and shown these paths.
// Any error means that the reply is unparsed, and says why in one line.
func Parse(text, token string, shown []string) (Reply, error) {
	switch {
	case token == "":
		return Reply{}, errNoToken
	case len(text) > MaxReply:
		return Reply{}, errTooLong
	case strings.TrimSpace(text) == "":
		return Reply{}, errors.New("the reply is empty")
	}
	found, err := answers(text, token)
	if err != nil {
		return Reply{}, err
	}
	if len(found) == 0 {
		return Reply{}, errors.New("the reply holds no JSON object with a verdict and this run's token")
	}
	var first Reply
	for i, answer := range found {
		reply, err := readReply(answer, shown)
		switch {
		case err != nil:
			return Reply{}, err
		case i == 0:
			first = reply
		case !reflect.DeepEqual(first, reply):
			return Reply{}, errors.New("the reply holds two differing answers")
		}
	}
	return first, nil
}

func readReply(o *object, shown []string) (Reply, error) {
	verdict := o.text("verdict")
	reply := Reply{Verdict: verdictOf(verdict), Risk: riskOf(o.loose("risk")),
		RiskReason: o.loose("risk_reason"), Summary: o.loose("summary")}
	if reply.Verdict == "" {
		o.fail(fmt.Errorf("the verdict %.40q is none of approve, changes, bandage and unsure", verdict))
	}
	o.each("findings", func(f *object) { reply.Findings = append(reply.Findings, readFinding(f)) })
	o.each("settled", func(s *object) {
		// To name a finding without saying how it was fixed settles nothing.
		if id, how := strings.TrimSpace(s.text("finding")), strings.TrimSpace(s.text("how")); id != "" && how != "" {
			reply.Settled = append(reply.Settled, record.Settlement{Finding: id, How: how})
		}
	})
	blocks := slices.ContainsFunc(reply.Findings, func(f record.Finding) bool { return f.Severity == record.Blocking })
	if reply.Verdict == record.Approve && blocks {
		reply.Verdict = record.Changes
	}
	if reply.Verdict == record.Approve {
		var read []string
		o.decode("files_read", "a list of paths", &read)
		o.fail(checkRead(read, shown))
	}
	return reply, o.err
}

func readFinding(o *object) record.Finding {
	f := record.Finding{File: o.loose("file"), Quote: o.loose("quote"), Problem: o.loose("problem"),
		Require: o.loose("require"), Severity: record.Blocking}
	if word(o.loose("severity")) == string(record.Note) {
		f.Severity = record.Note
	}
	// The line is only a hint for Ground, so one that cannot be read is 0.
	start, _, _ := strings.Cut(o.loose("line"), "-")
	if line, err := strconv.ParseInt(start, 10, 32); err == nil {
		f.Line = int(line)
	}
	return f
}

// word drops the letter case and the Markdown around a label.
func word(text string) string { return strings.ToLower(strings.Trim(text, " \t\r\n*_`#.")) }

// verdictOf takes an approval only when it stands alone, since "approve if…" is none. The other
// verdicts hold the change, and may be followed by anything.
func verdictOf(text string) record.Outcome {
	text = word(text)
	switch text {
	case "approve", "approved", "root":
		return record.Approve
	case "request changes", "request_changes", "reject", "rejected":
		return record.Changes
	}
	if end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
		text = text[:end]
	}
	if verdict := record.Outcome(text); verdict.IsVerdict() && verdict != record.Approve {
		return verdict
	}
	return ""
}

func riskOf(text string) record.Risk {
	risk := record.Risk(word(text))
	switch {
	case risk == "medium":
		return record.Med
	case risk.Rank() == 0:
		return ""
	}
	return risk
}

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
