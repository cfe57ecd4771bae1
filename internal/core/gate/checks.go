package gate

import (
	"fmt"
	"slices"

	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

// Landing is all that the decision on a composition of branches rests on.
type Landing struct {
	// Whole is the decision on the composition, and Steps those on its branches, if it has several.
	Whole Decision
	Steps []BranchStep
	// Tree is what would land, and Checks the run that is offered for it, if any.
	Tree   string
	Checks *record.Checks
}

// BranchStep is the decision on what one branch adds to those before it.
type BranchStep struct {
	Branch   string
	Decision Decision
	// Written is the decision on a stacked branch before its merge. A hold on any of its links holds the step.
	Written *Decision
}

// Commands returns the digest of what the checks run. Their names are no part of it.
func Commands(checks []policy.Check) record.Digest {
	var text []byte
	for _, check := range checks {
		text = fmt.Appendf(text, "%d:%s", len(check.Run), check.Run)
	}
	return record.DigestOf(text)
}

// Green reports whether a run passed all of the checks on the tree.
func Green(checks []policy.Check, tree string, run *record.Checks) bool {
	return ranOn(checks, tree, run) && len(run.Results) == len(checks) && !slices.ContainsFunc(run.Results, failed)
}

func ranOn(checks []policy.Check, tree string, run *record.Checks) bool {
	return run != nil && run.Tree == tree && run.Commands == Commands(checks)
}

func failed(r record.CheckResult) bool { return r.ExitCode != 0 }

// DecideLanding admits a composition when each of its branches is admitted, and the whole of it,
// and its checks are green.
func DecideLanding(p policy.Policy, l Landing) Decision {
	d := l.reviewed()
	if len(p.Checks) == 0 || Green(p.Checks, l.Tree, l.Checks) {
		return d
	}
	reason := reasonFor(ChecksPending, "the policy's checks have not run on what would land", Step{Verb: DoLand})
	if ranOn(p.Checks, l.Tree, l.Checks) {
		if i := slices.IndexFunc(l.Checks.Results, failed); i >= 0 {
			r := l.Checks.Results[i]
			message := fmt.Sprintf("the check %s exited with %d on %.12s; fix the cause, and commit", r.Name, r.ExitCode, l.Checks.Commit)
			reason = reasonFor(ChecksFailed, message, Step{Verb: DoLand})
		}
	}
	return d.with(reason)
}

// reviewed explains a hold by the branches that are held, since those are what an author can fix
// and a person can clear.
func (l Landing) reviewed() Decision {
	d, held := l.Whole, false
	for _, step := range l.Steps {
		s := step.Decision
		if step.Written != nil && step.Written.State == Held {
			s = *step.Written
		}
		if s.State == Paused && d.State != Held && d.State != Paused {
			d.State, d.Lifted = Paused, s.Lifted
		}
		if s.State != Held {
			continue
		}
		if !held {
			d, held = s, true
			d.Reasons = nil
		}
		for _, r := range s.Reasons {
			r.Message = step.Branch + ": " + r.Message
			d.Reasons = append(d.Reasons, r)
		}
		d.absorb(s)
		d.Needs = needs(d.Reasons)
	}
	return d
}
