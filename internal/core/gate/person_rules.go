package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"seconder/internal/core/objection"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

// NotShownGenerated is why a review names a generated file without showing it.
const NotShownGenerated = "generated"

// LongestPause is how long a pause can last, whatever its record says.
const LongestPause = 24 * time.Hour

// ActivePause returns the pause that is in force at a time, or nil.
func ActivePause(exceptions []*record.Exception, now time.Time) *record.Exception {
	for _, e := range slices.Backward(exceptions) {
		if e.Kind == record.Pause && isPersons(e) && now.Before(e.Until) && !now.Before(e.At) && now.Sub(e.At) < LongestPause {
			return e
		}
		if e.Kind == record.Pause || e.Kind == record.Resume {
			break
		}
	}
	return nil
}

func (j *judge) checkRewrite() {
	allows := func(e *record.Exception) bool {
		return isPersonsWaiver(e) && e.Rewrite != nil && *e.Rewrite == *j.Rewrite
	}
	if j.Rewrite == nil || j.waivedBy(allows) {
		return
	}
	branch := record.ShortRef(j.Change.Target)
	message := fmt.Sprintf("this push would drop commits from %s, which is at %.10s; "+
		"if you are only behind it, run git pull --rebase and push again", branch, j.Rewrite.Replaces)
	if j.Rewrite.Deletes {
		message = "this push would delete " + branch
	}
	j.hold(RewritesTarget, message, Step{Verb: DoWaive, On: j.candidate, Rewrite: true})
}

// holding returns one of the candidates that a hold is on, with the bonds by which that still holds the change.
func (j *judge) holding(hold *record.Exception) (string, objection.Tie) {
	if hold.Kind != record.Hold {
		return "", nil
	}
	isRelease := func(e *record.Exception) bool { return e.Kind == record.Release && isPersons(e) }
	for _, id := range hold.Candidates() {
		if tie := j.unanswered(raised{id, hold.Seq, j.Ties[id]}, isRelease); len(tie) > 0 {
			return id, tie
		}
	}
	return "", nil
}

func (j *judge) checkHolds() {
	// A change that is judged by its commits may have no id of its own. The commit that is held has one.
	heldCommit := slices.ContainsFunc(j.Steps, func(s CommitStep) bool { return s.Decision.Holds(PersonHold) })
	if j.candidate == "" && heldCommit {
		return
	}
	for _, e := range j.exceptions {
		held, tie := j.holding(e)
		if len(tie) == 0 {
			continue
		}
		j.hold(PersonHold, fmt.Sprintf("%s put a hold on this work: %s%s", e.By, e.Reason, j.origin(held, tie)), j.releaseStep())
	}
}

// releaseStep names this change, so that no more is released than it needs. One that was never submitted has no id yet.
func (j *judge) releaseStep() Step {
	if j.candidate == "" && len(j.Steps) == 0 {
		return askReview
	}
	return j.step(DoRelease)
}

func (j *judge) checkSize() {
	if j.TooLarge != "" && !j.waivedBy(isPersonsWaiver) {
		message := "the change is past the limit of " + j.TooLarge + ", so no reviewer can read it; split it, or a person can waive exactly this change"
		j.hold(TooLarge, message, j.step(DoWaive))
	}
}

func (j *judge) checkPolicy() {
	if j.PolicyFault != "" && !j.waivedBy(isPersonsWaiver) {
		j.hold(PolicyInvalid, "the target's policy cannot be read: "+j.PolicyFault+"; commit a repair, which a person must waive",
			j.step(DoWaive))
	}
	if j.BreaksPolicy == "" {
		return
	}
	for i, l := range slices.Backward(j.chain) {
		if slices.ContainsFunc(j.actsOn(i), isPersonsWaiver) {
			return
		}
		if slices.Contains(l.Paths, policy.File) {
			break
		}
	}
	j.hold(PolicyInvalid, "this change breaks the policy: "+j.BreaksPolicy, Step{Verb: DoCheckPolicy})
}

// uncleared reports whether a risk or a doubt in an answer still calls a person, and says where it comes from. An answer on a link
// of the chain is one of the change's approvals, and needs an act on that link. Any other stands by its bonds.
func (j *judge) uncleared(a answer) (origin string, stands bool) {
	if !j.inChain(a) {
		accepts := func(e *record.Exception) bool { return isPersons(e) && (e.Kind == record.Clearance || isWaiver(e)) }
		tie := j.unanswered(j.raisedBy(a), accepts)
		return j.origin(a.Candidate, tie), len(tie) > 0
	}
	clears := func(e *record.Exception) bool { return isPersons(e) && (isWaiver(e) || e.Seq > a.Seq) }
	for i, l := range j.chain {
		if covering(l.Covers, a.Candidate, true) && slices.ContainsFunc(j.actsOn(i), clears) {
			return "", false
		}
	}
	return "", true
}

// callsPerson reports whether an answer has a risk or a doubt that only a person can accept.
func (j *judge) callsPerson(a answer) bool {
	risky := j.policy.CallsPerson(a.Risk) || (a.RiskWord != "" && j.policy.CallsPerson(record.High))
	return a.Outcome == record.Bandage || a.Outcome == record.Unsure || (a.Outcome.IsVerdict() && risky)
}

// checkRisk gives each risk and doubt that stands, the latest first. A clear lifts them all, so a person must be shown them all.
func (j *judge) checkRisk() {
	given := map[string]bool{}
	for _, a := range slices.Backward(j.answers) {
		unrated := a.Risk.Rank() == 0 && j.inChain(a) && len(j.slots(tally{a})) > 0
		if !j.callsPerson(a) && !unrated {
			continue
		}
		origin, stands := j.uncleared(a)
		if !stands {
			continue
		}
		raise := func(rule Rule, format, why string) {
			if key := fmt.Sprint(rule, a.Thread, why); !given[key] {
				given[key] = true
				j.hold(rule, fmt.Sprintf(format, a.Reviewer, cmp.Or(why, "it gave no reason"))+origin, j.step(DoClear))
			}
		}
		switch {
		case j.policy.CallsPerson(a.Risk):
			raise(RiskHigh, "%s rated the risk "+string(a.Risk)+": %s", a.RiskReason)
		case a.RiskWord != "" && (unrated || j.policy.CallsPerson(record.High)):
			raise(RiskUnknown, "%s called the risk %.40q, which is no known label and is taken for high", a.RiskWord)
		case unrated:
			raise(RiskUnknown, "%s gave no readable risk, %s", "which is never taken for low")
		}
		switch a.Outcome {
		case record.Bandage:
			raise(Bandage, "%s found that this treats a symptom: %s", a.Summary)
		case record.Unsure:
			raise(Unsure, "%s was unsure: %s", cmp.Or(a.Cause, a.Summary))
		}
	}
}

func (j *judge) inChain(a answer) bool {
	return slices.ContainsFunc(j.chain, func(l Link) bool { return covering(l.Covers, a.Candidate, true) })
}

func (j *judge) checkPaths() {
	var guarded, unseen []string
	for i, l := range j.chain {
		if slices.ContainsFunc(j.actsOn(i), isPersons) {
			continue
		}
		guarded = append(guarded, slices.DeleteFunc(slices.Clone(l.Paths), func(path string) bool {
			return !j.policy.NeedsPerson(path) && path != j.GuideLink
		})...)
		unseen = append(unseen, j.unshown(l)...)
	}
	if len(guarded) > 0 {
		j.hold(PersonPath, "a person must see changes to "+list(distinct(guarded)), j.step(DoClear))
	}
	if len(unseen) > 0 {
		j.hold(UnseenFiles, "no reviewer could be shown "+list(distinct(unseen)), j.step(DoClear))
	}
}

// unshown returns the link's files that could not be shown, or were left out as generated, and that the policy does not excuse.
func (j *judge) unshown(l Link) []string {
	var paths []string
	for _, cover := range l.Covers {
		if c := j.candidates[cover.Candidate]; c != nil {
			for _, path := range c.Opaque {
				// A lock file is text, so the name of one excuses no binary content.
				if !j.policy.NamesGenerated(string(path)) {
					paths = append(paths, string(path))
				}
			}
		}
	}
	for _, a := range j.slots(j.on(l.Covers, true)) {
		for _, named := range a.Named {
			if named.Why == NotShownGenerated && !j.policy.IsGenerated(named.Path) {
				paths = append(paths, named.Path)
			}
		}
	}
	return paths
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
