package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

// checkPull applies the rules that rest on the ledger alone, so that inbox, clear and pages see them too.
func (j *judge) checkPull() {
	if j.PullRef == nil {
		return
	}
	drive, began := j.policy.Drive, time.Unix(j.PullRef.Began, 0)
	if j.PullRef.Fork && drive.Forks != "review" && !j.personSawAll() {
		j.hold(Fork, "this pull request comes from a fork", j.step(DoClear))
	}
	if j.PullRef.Began == 0 {
		return
	}
	// What an author or a person does begins each wait anew.
	asked := began
	for _, e := range j.exceptions {
		if isPersons(e) && len(e.Threads) > 0 && e.At.After(began) {
			began, asked = e.At, e.At
		}
	}
	for _, d := range record.All[*record.Disposal](j.Records) {
		if d.At.After(asked) {
			asked = d.At
		}
	}
	if j.holds(NoReview, ReviewFailed) && !j.holds(ReviewerSilent) && j.Now.Sub(asked) >= drive.Stall {
		message := fmt.Sprintf("no verdict within drive.stall, %s, which reads as high risk", drive.Stall)
		j.hold(ReviewerSilent, message, j.step(DoWaive))
	}
	if end := began.Add(drive.Expire); !j.Now.Before(end) && (drive.Merges() || len(j.reasons) > 0) {
		message := fmt.Sprintf("not merged within drive.expire, %s, so the drive has stopped; "+
			"a person can start it again, as does a new push", drive.Expire)
		reason := reasonFor(DriveExpired, message, j.step(DoClear))
		reason.PageAt = end.Add(drive.Remind).UTC()
		j.reasons = append(j.reasons, reason)
	}
}

// personSawAll reports whether a person has acted on each link, since a cleared change can be put on top of one that nobody has seen.
func (j *judge) personSawAll() bool {
	for i := range j.chain {
		if !slices.ContainsFunc(j.actsOn(i), isPersons) {
			return false
		}
	}
	return true
}

// Pull is what only the forge knows of a pull request.
type Pull struct {
	Branch, Body string
	// HeldBy names the person who has applied the hold label. Unknown says why that cannot be told.
	HeldBy, Unknown string
}

// DecidePull adds to the decision on a change what holds its pull request. No waiver lifts these.
func DecidePull(p policy.Policy, d Decision, pull Pull) Decision {
	if p.Mode == policy.Off {
		return d
	}
	var reasons []Reason
	if missing := MissingSections(p, pull); len(missing) > 0 {
		message := "the description needs a heading with text under it for: " + strings.Join(missing, ", ")
		reasons = append(reasons, reasonWithAdvice(MissingSection, message, "edit the description"))
	}
	if pull.HeldBy != "" {
		message := fmt.Sprintf("%s applied the label %s", pull.HeldBy, p.Drive.Label)
		reasons = append(reasons, reasonWithAdvice(PersonHold, message, "remove the label"))
	}
	if pull.Unknown != "" {
		message := fmt.Sprintf("it cannot be told who applied %s: %s", p.Drive.Label, pull.Unknown)
		reasons = append(reasons, reasonWithAdvice(LabelUnknown, message, "wait for the next poll"))
	}
	d = d.with(reasons...)
	if p.Mode == policy.Advise {
		d.Admitted = true
	}
	return d
}

// Mergeable reports whether the drive is to merge. Neither a pause nor a mode ever makes it.
func Mergeable(p policy.Policy, d Decision) bool {
	return p.Mode == policy.Enforce && p.Drive.Merges() && (d.State == Approved || d.State == Waived)
}

// Merge is what the merge of an admitted pull request rests on.
type Merge struct {
	// These name the forge's checks. One name can be in several.
	Passed, Pending, Failed []string
	// Obstacle says why the merge would not be the admitted change, or why the forge refused it.
	Obstacle string
}

// DecideMerge holds an admitted pull request until each named check has passed.
func DecideMerge(p policy.Policy, d Decision, m Merge) Decision {
	var failed, pending []string
	for _, name := range p.Drive.Checks {
		named := func(other string) bool { return strings.EqualFold(name, other) }
		if slices.ContainsFunc(m.Failed, named) {
			failed = append(failed, name)
		} else if !slices.ContainsFunc(m.Passed, named) || slices.ContainsFunc(m.Pending, named) {
			pending = append(pending, name)
		}
	}
	switch {
	case len(failed) > 0:
		return d.with(reasonWithAdvice(ChecksFailed, "failed: "+list(failed), "fix the cause, or run the check again"))
	case m.Obstacle != "":
		return d.with(reasonWithAdvice(CannotMerge, m.Obstacle, "mend that, or merge it by hand"))
	case len(pending) > 0:
		return d.with(reasonWithAdvice(ChecksPending, "waiting for "+list(pending), "wait for the checks"))
	}
	return d
}
