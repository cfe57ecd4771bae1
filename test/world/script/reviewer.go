package script

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/test/world"
	"seconder/test/world/scripted"
)

func (s *story) reviewer(args []string) {
	s.usage(len(args) > 0, "reviewer NAME[:VENDOR]...")
	for _, arg := range args {
		name, vendor, _ := strings.Cut(arg, ":")
		s.w.AddReviewer(name, vendor)
	}
}

func isAnswerWord(word string) bool {
	return strings.Contains(word, "=") || word == "settle" || record.Outcome(word).IsVerdict()
}

func (s *story) will(args []string) {
	s.usage(len(args) > 0, "will [REVIEWER] ANSWER [then ANSWER]...")
	var name string
	if !isAnswerWord(args[0]) {
		name, args = args[0], args[1:]
	}
	answers := make([]world.Answer, 1)
	for _, word := range args {
		switch a := &answers[len(answers)-1]; {
		case word == "then":
			answers = append(answers, world.Answer{})
		case word == "settle":
			a.Settle = true
		case record.Outcome(word).IsVerdict():
			a.Verdict = word
		default:
			key, value, ok := strings.Cut(word, "=")
			if !ok || !s.setAnswer(a, key, value) && !s.setFinding(a, key, unescape(value)) {
				s.Fatalf("%q is not part of an answer: see test/README.md", word)
			}
		}
	}
	s.w.Reviewer(name).Will(answers...)
}

func (s *story) setAnswer(a *world.Answer, key, value string) bool {
	switch key {
	case "verdict":
		a.Verdict = value
	case "risk":
		a.Risk = value
	case "summary":
		a.Summary = unescape(value)
	case "raw":
		a.Raw = new(unescape(value))
	case "reply":
		a.Raw = new(s.ts.ReadFile(s.w.Path(value)))
	case "stderr":
		a.Stderr = unescape(value)
	case "if":
		a.If = value
	case "run":
		a.Run = value
	case "wait":
		a.WaitFor = s.ts.MkAbs(value)
	case "sleep":
		var err error
		a.Sleep, err = time.ParseDuration(value)
		s.ts.Check(err)
	case "fault":
		a.Fault = scripted.Fault(value)
		return slices.Contains([]scripted.Fault{scripted.Exit, scripted.Echo, scripted.Unread, scripted.Write}, a.Fault)
	default:
		return false
	}
	return true
}

// setFinding adds a finding, or sets a field of the last one.
func (s *story) setFinding(a *world.Answer, key, value string) bool {
	if key == "finding" || key == "note" {
		file, quote, ok := strings.Cut(value, ":")
		f := world.Finding(file, quote)
		if key == "note" {
			f.Severity = record.Note
		}
		a.Findings = append(a.Findings, f)
		return ok
	}
	if len(a.Findings) == 0 {
		return false
	}
	switch f := &a.Findings[len(a.Findings)-1]; key {
	case "line":
		f.Line = s.number(value)
	case "problem":
		f.Problem = value
	case "require":
		f.Require = value
	default:
		return false
	}
	return true
}

func (s *story) number(text string) int {
	n, err := strconv.Atoi(text)
	s.ts.Check(err)
	return n
}

// count reads the arguments [REVIEWER] N.
func (s *story) count(args []string) (*world.Reviewer, int) {
	s.usage(len(args) == 1 || len(args) == 2, "calls [REVIEWER] N")
	last := len(args) - 1
	return s.w.Reviewer(strings.Join(args[:last], "")), s.number(args[last])
}

func (s *story) calls(args []string) {
	r, n := s.count(args)
	r.WasCalled(n)
}

// pick reads the arguments [REVIEWER] [N]: a reviewer's Nth call, or its last.
func (s *story) pick(args []string) scripted.Call {
	var name string
	var n int
	for _, arg := range args {
		if number, err := strconv.Atoi(arg); err == nil {
			n = number
		} else {
			name = arg
		}
	}
	r := s.w.Reviewer(name)
	calls := r.Calls()
	if n == 0 {
		n = len(calls)
	}
	if n < 1 || n > len(calls) {
		s.Fatalf("%s was called %d times", r.Name, len(calls))
	}
	return calls[n-1]
}

func (s *story) prompt(not bool, args []string) {
	s.usage(len(args) >= 1 && len(args) <= 3, "prompt [REVIEWER] [N] REGEXP")
	last := len(args) - 1
	s.match(not, args[last], "the prompt", s.pick(args[:last]).Prompt())
}

func (s *story) call(args []string) {
	last := len(args) - 1
	s.usage(last >= 0 && slices.Contains([]string{"prompt", "packet", "env", "dir", "pid", "output"}, args[last]),
		"call [REVIEWER] [N] prompt|packet|env|dir|pid|output")
	s.show(s.pick(args[:last]).Read(args[last]), "")
}
