package gate

import (
	"slices"

	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

// judge is one decision in the making.
type judge struct {
	Facts
	policy     policy.Policy
	candidates map[string]*record.Candidate
	authors    Authors
	exceptions []*record.Exception
	answers    tally
	findings   []finding
	// same holds the candidates that are this very change.
	same map[string]bool
	// below holds the candidates of the commits that a staged change is made on.
	below map[string]bool

	// chain leads from the base to the head. All of its links but the last are approved or waived.
	chain []Link
	// ends has every candidate whose rejection is a rejection of this change, and rejected those rejections that stand.
	ends     []Cover
	rejected tally
	// mustRewrite is set when a finding stands against lines that only earlier commits have.
	mustRewrite bool

	candidate string
	plan      Plan
	reasons   []Reason
}

// Decide returns the decision on a change.
func Decide(p policy.Policy, f Facts) Decision {
	j := newJudge(p, f)
	j.weighFindings()
	j.chooseChain()
	last := j.last()
	j.candidate = j.newest(last.Covers)
	j.plan = Plan{Before: j.chain[:len(j.chain)-1], Link: last, wanted: j.wanted(), slots: j.slots(j.on(last.Covers, true))}

	byCommits := j.byCommits()
	j.check(byCommits)

	d := j.conclude()
	if len(f.Steps) > 0 {
		j.includeCommits(&d, byCommits)
	}
	d.Owed = d.Plan.Owed
	d.Follows = len(d.Plan.Before) > 0
	return f.Secrets.judge(p, d)
}

// check applies the rules, in the order in which their reasons are shown.
func (j *judge) check(byCommits bool) {
	if j.policy.Mode != policy.Off {
		j.checkRewrite()
	}
	if j.policy.Mode == policy.Off || j.Empty {
		j.checkCommits()
		return
	}
	j.checkHolds()
	j.checkCommits()
	j.checkPolicy()
	j.checkSize()
	if byCommits {
		j.checkLaterFindings()
	} else {
		j.checkRejections()
		j.checkFindings(j.findings)
		j.checkRounds()
		j.checkApprovals()
		j.checkRunning()
		j.checkRisk()
		j.checkPaths()
		j.redirect()
	}
	j.checkPull()
}

func newJudge(p policy.Policy, f Facts) *judge {
	j := &judge{Facts: f, policy: p, candidates: map[string]*record.Candidate{}, authors: f.Authors(), same: map[string]bool{},
		exceptions: record.All[*record.Exception](f.Records), answers: answersIn(f.Records)}
	for _, c := range record.All[*record.Candidate](f.Records) {
		j.candidates[c.ID] = c
	}
	for _, id := range f.Same() {
		j.same[id] = true
	}
	j.below = j.earlierCommits()
	return j
}

// Same returns the candidates that are this very change, or that were with the part they followed.
func (f Facts) Same() []string {
	same := slices.Clone(f.Alike)
	for _, l := range f.Links {
		for _, c := range l.Covers {
			if l.From == Base && l.To == Head {
				same = append(same, c.Candidate)
			}
		}
	}
	return same
}

// Covering returns the candidates that are the change, or a link of it.
func (f Facts) Covering() []string {
	ids := slices.Clone(f.Alike)
	for _, link := range f.Links {
		for _, cover := range link.Covers {
			ids = append(ids, cover.Candidate)
		}
	}
	return ids
}

func (j *judge) last() Link { return j.chain[len(j.chain)-1] }

// newest returns the candidate that stands for the change: the latest that is still live, or else
// one whose rejection holds it.
func (j *judge) newest(covers []Cover) string {
	id := ""
	for _, a := range j.rejected {
		// A command that names a candidate acts on that candidate's own target.
		if c := j.candidates[a.Candidate]; c != nil && c.Proposal.Target == j.Change.Target {
			id = c.ID
		}
	}
	for _, c := range record.All[*record.Candidate](j.Records) {
		if covering(covers, c.ID, true) {
			id = c.ID
		}
	}
	return id
}

// hold adds a reason, unless the same one is given already.
func (j *judge) hold(rule Rule, message string, next Step) {
	reason := reasonFor(rule, message, next)
	reason.Commit = j.Commit
	if !j.says(reason) {
		j.reasons = append(j.reasons, reason)
	}
}

func (j *judge) holds(rules ...Rule) bool {
	return slices.ContainsFunc(j.reasons, func(r Reason) bool { return slices.Contains(rules, r.Rule) })
}

// step names a command on this change's candidate, if it has one.
func (j *judge) step(verb Verb) Step { return Step{Verb: verb, On: j.candidate} }

// pause returns the pause that is in force, or nil.
func (j *judge) pause() *record.Exception { return ActivePause(j.exceptions, j.Now) }

func (j *judge) conclude() Decision {
	d := Decision{State: Held, Candidate: j.candidate, Change: j.Change, Reasons: append([]Reason{}, j.reasons...), Plan: j.plan,
		Harsh: j.policy.Review.Harsh}
	if j.pause() != nil {
		d.Lifted = slices.DeleteFunc(slices.Clone(d.Reasons), func(r Reason) bool { return !r.Rule.LiftedBy(ByWaiver) })
		d.Reasons = slices.DeleteFunc(d.Reasons, func(r Reason) bool { return r.Rule.LiftedBy(ByWaiver) })
	}
	switch {
	case j.policy.Mode == policy.Off:
		d.State = Off
	case len(d.Reasons) > 0:
		d.Needs = needs(d.Reasons)
	case len(d.Lifted) > 0:
		d.State = Paused
	case slices.ContainsFunc(j.chain, j.waived):
		d.State = Waived
	case j.Empty:
		d.State = Empty
	default:
		d.State = Approved
	}
	d.Admitted = d.State != Held || j.policy.Mode == policy.Advise
	j.explain(&d)
	return d
}
