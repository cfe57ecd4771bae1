package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"seconder/internal/policy"
	"seconder/internal/record"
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
		} else if e.Kind == record.Pause || e.Kind == record.Resume {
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
	message := fmt.Sprintf("this push would drop commits from %s, which is at %.10s; if you are only behind it, run git pull --rebase and push again", branch, j.Rewrite.Replaces)
	if j.Rewrite.Deletes {
		message = "this push would delete " + branch
	}
	j.hold(RewritesTarget, NeedsPerson, message, j.command("waive")+" --rewrite --reason REASON")
}

// standing reports whether a hold has a thread among the facts that no person has released since.
func (j *judge) standing(hold *record.Exception) bool {
	return hold.Kind == record.Hold && slices.ContainsFunc(record.All[*record.Candidate](j.Records), func(c *record.Candidate) bool {
		return slices.Contains(hold.Threads, c.Thread) && !slices.ContainsFunc(j.exceptions, func(e *record.Exception) bool {
			return e.Kind == record.Release && isPersons(e) && e.Seq > hold.Seq && slices.Contains(e.Threads, c.Thread)
		})
	})
}

func (j *judge) checkHolds() {
	for _, e := range j.exceptions {
		if j.standing(e) {
			j.hold(PersonHold, NeedsPerson, fmt.Sprintf("%s put a hold on this work: %s", e.By, e.Reason), "seconder release "+cmp.Or(j.candidate, e.Candidate))
		}
	}
}

func (j *judge) checkPolicy() {
	if j.PolicyFault != "" && !j.waivedBy(isPersonsWaiver) {
		j.hold(PolicyInvalid, NeedsAuthor, "the target's policy cannot be read: "+j.PolicyFault+"; commit a repair, which a person must waive",
			j.command("waive")+" --reason REASON")
	}
	if j.BreaksPolicy == "" {
		return
	}
	for i, l := range slices.Backward(j.chain) {
		if slices.ContainsFunc(j.actsOn(i), isPersonsWaiver) {
			return
		} else if slices.Contains(l.Paths, policy.File) {
			break
		}
	}
	j.hold(PolicyInvalid, NeedsAuthor, "this change breaks the policy: "+j.BreaksPolicy, "seconder policy check")
}

// cleared reports whether a person has seen an answer and let it pass. An answer on a link of the
// chain needs that for its link; an answer on a superseded candidate, anywhere in its thread.
func (j *judge) cleared(a answer) bool {
	inChain := false
	for i, l := range j.chain {
		if !covering(l.Covers, a.Candidate, true) {
			continue
		}
		inChain = true
		if slices.ContainsFunc(j.actsOn(i), func(e *record.Exception) bool { return isPersons(e) && (isWaiver(e) || e.Seq > a.Seq) }) {
			return true
		}
	}
	return !inChain && (j.waivedSince(a, isPersonsWaiver) || slices.ContainsFunc(j.exceptions, func(e *record.Exception) bool {
		return e.Kind == record.Clearance && isPersons(e) && e.Seq > a.Seq && slices.Contains(e.Threads, a.Thread) && !j.follows(a, e.Candidate)
	}))
}

// follows reports whether an answer is about work stacked on a candidate, and not about the candidate itself.
func (j *judge) follows(a answer, candidate string) bool {
	c := j.candidates[a.Candidate]
	return c != nil && c.StandsOn(candidate)
}

// checkRisk gives each rule once, from the latest answer that raises it.
func (j *judge) checkRisk() {
	for _, a := range slices.Backward(j.answers) {
		above := !j.inChain(a) && slices.ContainsFunc(j.last().Covers, func(c Cover) bool { return j.follows(a, c.Candidate) })
		if !a.Outcome.IsVerdict() || above || j.cleared(a) {
			continue
		}
		who := a.Reviewer
		if !j.inChain(a) {
			who += ", in an earlier round of this work (seconder show " + a.Candidate + "),"
		}
		raise := func(rule Rule, format, why string) {
			if !j.holds(rule) {
				j.hold(rule, NeedsPerson, fmt.Sprintf(format, who, cmp.Or(why, "it gave no reason")), j.command("clear"))
			}
		}
		switch {
		case j.policy.CallsPerson(a.Risk):
			raise(RiskHigh, "%s rated the risk "+string(a.Risk)+": %s", a.RiskReason)
		case a.Risk.Rank() == 0 && j.inChain(a) && len(j.slots(tally{a})) > 0:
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
		unseen = append(unseen, slices.DeleteFunc(j.unshown(l), j.policy.IsGenerated)...)
	}
	if len(guarded) > 0 {
		j.hold(PersonPath, NeedsPerson, "a person must see changes to "+list(distinct(guarded)), j.command("clear"))
	}
	if len(unseen) > 0 {
		j.hold(UnseenFiles, NeedsPerson, "no reviewer could be shown "+list(distinct(unseen)), j.command("clear"))
	}
}

// unshown returns the link's files that could not be shown, or that were left out as generated.
func (j *judge) unshown(l Link) []string {
	var paths []string
	for _, cover := range l.Covers {
		if c := j.candidates[cover.Candidate]; c != nil {
			for _, path := range c.Opaque {
				paths = append(paths, string(path))
			}
		}
	}
	for _, a := range j.slots(j.on(l.Covers, true)) {
		for _, named := range a.Named {
			if named.Why == NotShownGenerated {
				paths = append(paths, named.Path)
			}
		}
	}
	return paths
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
