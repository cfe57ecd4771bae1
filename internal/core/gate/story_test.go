package gate_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/objection"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

var (
	author   = record.Caller{Kind: record.CallerAgent, Agent: "claude", Vendor: "anthropic", Session: "author", Process: record.Process{PID: 7, Start: 1}}
	child    = record.Caller{Kind: record.CallerAgent, Agent: "gemini", Vendor: "google", Above: []record.Process{author.Process}}
	outsider = record.Caller{Kind: record.CallerAgent, Agent: "codex", Vendor: "openai", Session: "outsider"}
	person   = record.Caller{Kind: record.CallerPerson, User: "dev"}
	process  = record.Caller{Kind: record.CallerProcess}
)

// story builds the facts of a change step by step, in the shape that package coverage gives them.
// Candidates are c1, c2 and so on, and findings f1, f2 and so on.
type story struct {
	gate.Facts
	policy policy.Policy
	thread string
	// at is the candidate that the next step is about.
	at    string
	drawn map[string]int
}

// newStory starts with c1, a change to pay.go that the author has submitted.
func newStory() *story {
	s := &story{policy: policy.Default(), thread: "t1", drawn: map[string]int{}}
	s.Now, s.Gone, s.Since = time.Unix(1e9, 0), map[string]bool{}, map[string][]string{}
	s.Change = gate.Change{Target: "refs/heads/main", Files: []string{"pay.go"}}
	return s.edit()
}

func (s *story) decide() gate.Decision { return gate.Decide(s.policy, s.facts()) }

// facts ties each candidate to the change by one edit that all later versions have, unless the story has said otherwise.
func (s *story) facts() gate.Facts {
	f := s.Facts
	f.Ties = map[string]objection.Tie{}
	for _, c := range record.All[*record.Candidate](s.Records) {
		f.Threads = append(f.Threads, c.Thread)
		bond := objection.Bond{Path: "pay.go", Line: "+ pay(all)"}
		for _, e := range record.All[*record.Exception](s.Records) {
			if e.Showed(c) && s.seqOf(e.Candidate) >= c.Seq {
				bond.Answered = append(bond.Answered, e.ID)
			}
		}
		f.Ties[c.ID] = objection.Tie{bond}
	}
	maps.Copy(f.Ties, s.Ties)
	return f
}

func (s *story) seqOf(id string) int64 {
	return int64(slices.IndexFunc(s.Records, func(r record.Record) bool { return r.Header().ID == id }) + 1)
}

func (s *story) id(prefix string) string {
	s.drawn[prefix]++
	return fmt.Sprint(prefix, s.drawn[prefix])
}

func (s *story) add(prefix string, r record.Record) *story {
	*r.Header() = record.Meta{ID: s.id(prefix), Seq: int64(len(s.Records) + 1), At: s.Now}
	s.Records = append(s.Records, r)
	return s
}

func (s *story) candidate() *record.Candidate { return record.Last[*record.Candidate](s.Records) }

// link returns the link that was submitted last.
func (s *story) link() *gate.Link { return &s.Links[len(s.Links)-1] }

// submit stores a further candidate for the last link.
func (s *story) submit() *story {
	s.add("c", &record.Candidate{Thread: s.thread, By: author, Proposal: record.Proposal{Target: s.Change.Target}})
	s.link().Covers = append(s.link().Covers, gate.Cover{Candidate: s.candidate().ID})
	return s.on(s.candidate().ID)
}

func (s *story) on(candidate string) *story {
	s.at = candidate
	return s
}

// edit submits another change in place of all of this one.
func (s *story) edit() *story {
	s.Since[s.at] = []string{"pay.go"}
	s.Links, s.Alike = []gate.Link{{To: gate.Head, Paths: s.Change.Files}}, nil
	return s.submit()
}

// backTo makes the change an earlier candidate again.
func (s *story) backTo(candidate string) *story {
	s.Links, s.Alike = []gate.Link{{To: gate.Head, Paths: s.Change.Files, Covers: []gate.Cover{{Candidate: candidate}}}}, nil
	return s.on(candidate)
}

// followUp adds a commit to fee.go, and submits that alone.
func (s *story) followUp() *story {
	s.Links = slices.DeleteFunc(s.Links, func(l gate.Link) bool { return len(l.Covers) == 0 })
	point := gate.Head + 1
	for _, l := range s.Links {
		point = max(point, l.To+1)
	}
	for i, l := range s.Links {
		if l.To == gate.Head {
			s.Links[i].To = point
		}
	}
	s.Change.Files = slices.Concat(s.Change.Files, []string{"fee.go"})
	s.Links = append(s.Links, gate.Link{To: gate.Head, Paths: s.Change.Files},
		gate.Link{From: point, To: gate.Head, Commits: int(point - gate.Head), Paths: []string{"fee.go"}})
	s.Alike = []string{s.submit().at}
	return s
}

// whole submits all of a change that has several links.
func (s *story) whole() *story {
	return s.submitFrom(gate.Base)
}

// submitFrom submits what follows a point.
func (s *story) submitFrom(point gate.Point) *story {
	i := slices.IndexFunc(s.Links, func(l gate.Link) bool { return l.From == point && l.To == gate.Head })
	s.Links[i], *s.link() = *s.link(), s.Links[i]
	return s.submit()
}

func (s *story) touch(path string) *story {
	s.Change.Files, s.link().Paths = []string{path}, []string{path}
	return s
}

func (s *story) set(yaml string) *story {
	var err error
	if s.policy, err = policy.Parse([]byte(yaml)); err != nil {
		panic(err)
	}
	return s
}

// with makes a change that has no step of its own.
func (s *story) with(change func(*story)) *story {
	change(s)
	return s
}

// detail sets part of a review. Without any, the launched reviewer rev reads it all and sees low risk.
type detail func(*record.Review)

func by(name string) detail        { return func(r *record.Review) { r.Reviewer = name } }
func vendor(v string) detail       { return func(r *record.Review) { r.Vendor = v } }
func risk(k record.Risk) detail    { return func(r *record.Review) { r.Risk = k } }
func round(id string) detail       { return func(r *record.Review) { r.Round = id } }
func provisional(r *record.Review) { r.Provisional = true }

func from(seat record.Caller) detail {
	return func(r *record.Review) { r.Seat, r.Reviewer, r.Vendor = &seat, seat.Agent+seat.User, seat.Vendor }
}

func part(n, of int) detail {
	return func(r *record.Review) { r.Part, r.Parts, r.Plan = n-1, of, fmt.Sprint("in ", of) }
}

func finds(severity record.Severity, quote string) detail {
	return func(r *record.Review) {
		r.Findings = append(r.Findings, record.Finding{File: "pay.go", Quote: quote, Severity: severity})
	}
}

func settles(finding, how string) detail {
	return func(r *record.Review) { r.Settled = append(r.Settled, record.Settlement{Finding: finding, How: how}) }
}

func (s *story) review(outcome record.Outcome, details ...detail) *story {
	r := &record.Review{Thread: s.thread, Candidate: s.at, Round: s.id("round"), Parts: 1, Reviewer: "rev", Vendor: "acme", Outcome: outcome, Risk: record.Low}
	for _, set := range details {
		set(r)
	}
	for i := range r.Findings {
		r.Findings[i].ID = s.id("f")
	}
	return s.add("r", r)
}

func (s *story) approve(details ...detail) *story { return s.review(record.Approve, details...) }

func (s *story) reject(quote string, details ...detail) *story {
	return s.review(record.Changes, append(details, finds(record.Blocking, quote))...)
}

func (s *story) repair(finding string) *story {
	s.Gone[finding] = true
	return s
}

func (s *story) contest(finding string, by record.Caller) *story {
	return s.add("d", &record.Disposal{Thread: s.thread, Finding: finding, Wrong: "it cannot happen", By: by})
}

func (s *story) file(finding string) *story {
	return s.add("d", &record.Disposal{Thread: s.thread, Finding: finding, Defect: "PAY-1", By: author})
}

// act records an exception by someone who was shown the earlier links too.
func (s *story) act(kind record.ExceptionKind, by record.Caller, earlier ...string) *story {
	return s.add("e", &record.Exception{Kind: kind, By: by, Reason: "urgent", Candidate: s.at, Earlier: earlier, Threads: []string{s.thread}})
}

func (s *story) exception() *record.Exception { return record.Last[*record.Exception](s.Records) }

func (s *story) clear() *story   { return s.act(record.Clearance, person) }
func (s *story) waive() *story   { return s.act(record.Waiver, person) }
func (s *story) hold() *story    { return s.act(record.Hold, person) }
func (s *story) release() *story { return s.act(record.Release, person) }

func (s *story) pause(by record.Caller, length time.Duration) *story {
	return s.add("e", &record.Exception{Kind: record.Pause, By: by, Reason: "outage", Until: s.Now.Add(length)})
}

func (s *story) wait(length time.Duration) *story {
	s.Now = s.Now.Add(length)
	return s
}

// gist gives a decision as "approved", or as who is needed and by which rules.
func gist(d gate.Decision) string {
	if d.State != gate.Held {
		return string(d.State)
	}
	var rules []string
	for _, r := range d.Reasons {
		rules = append(rules, string(r.Rule))
	}
	slices.Sort(rules)
	return string(d.Needs) + ": " + strings.Join(slices.Compact(rules), " ")
}
