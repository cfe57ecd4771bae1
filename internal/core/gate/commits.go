package gate

import (
	"slices"

	"seconder/internal/core/record"
)

// With gate.commit, each commit is a change of its own: its tree and its message. The change that
// they make together is admitted when all of them are, and nothing holds it as a whole.

// CommitStep is the decision on one commit of a change.
type CommitStep struct {
	Commit   string
	Decision Decision
}

// byCommits reports whether the commits' own reviews stand in for a review of the whole. They do
// not if the whole was rejected, or if a merge has carried an edit to a path that no commit names.
func (j *judge) byCommits() bool {
	if len(j.Steps) == 0 {
		return false
	}
	named := map[string]bool{}
	for _, s := range j.Steps {
		j.rejected = j.rejected.where(func(a answer) bool {
			return !slices.ContainsFunc(s.Decision.Reviews, func(r Review) bool { return r.ID == a.ID && r.Counted })
		})
		for _, path := range s.Decision.Change.Files {
			named[path] = true
		}
	}
	return len(j.rejected) == 0 && !slices.ContainsFunc(j.Change.Files, func(path string) bool { return !named[path] })
}

// checkCommits holds the change for whatever holds one of its commits, or would but for a pause.
func (j *judge) checkCommits() {
	for _, s := range j.Steps {
		for _, r := range slices.Concat(s.Decision.Reasons, s.Decision.Lifted) {
			// One hold is tied to each commit by other lines, and one release answers for all of them.
			if r.Rule != PersonHold || !j.holds(PersonHold) {
				j.reasons = append(j.reasons, r)
			}
		}
	}
}

// checkLaterFindings holds commits whose code was faulted in the review of a later commit, which this change leaves out.
func (j *judge) checkLaterFindings() {
	j.checkFindings(slices.DeleteFunc(slices.Clone(j.findings), func(f finding) bool {
		knownToACommit := slices.ContainsFunc(j.Steps, func(s CommitStep) bool {
			return slices.ContainsFunc(s.Decision.Findings, func(known record.FindingStatus) bool { return known.ID == f.ID })
		})
		return f.Place != record.InFile || len(j.Ties[f.ID]) == 0 || knownToACommit
	}))
}

// says reports whether a reason is given already, for the whole or for a commit.
func (j *judge) says(r Reason) bool {
	return slices.ContainsFunc(j.reasons, func(o Reason) bool { return o.Rule == r.Rule && o.Message == r.Message })
}

// includeCommits adds the commits' records to the decision, and names the commit to turn to first.
func (j *judge) includeCommits(d *Decision, alone bool) {
	if alone {
		d.Reviews = []Review{}
		d.Findings = slices.DeleteFunc(d.Findings, func(f record.FindingStatus) bool { return f.Place != record.InFile || !f.State.Stands() })
	}
	if alone && j.PullRef != nil {
		// A pull request's own rules are cleared on the whole, which has been read if its commits have.
		d.Plan.Read = !slices.ContainsFunc(j.Steps, func(s CommitStep) bool { return !s.Decision.Plan.Read && s.Decision.State == Held })
	}
	var first *CommitStep
	for i, s := range j.Steps {
		step := s.Decision
		d.absorb(step)
		if step.State == Waived && d.State == Approved {
			d.State = Waived
		}
		if step.State != Empty && (first == nil || urgency(step) > urgency(first.Decision) || urgency(first.Decision) == 0) {
			first = &j.Steps[i]
		}
	}
	slices.SortStableFunc(d.Reviews, func(a, b Review) int { return a.At.Compare(b.At) })
	heldWhole := slices.ContainsFunc(d.Reasons, func(r Reason) bool { return r.Commit == "" })
	if first == nil || d.Holds(RewritesTarget) || (urgency(first.Decision) == 0 && (heldWhole || !alone)) {
		return
	}
	d.Candidate, d.Plan.Commit, d.Plan.Owed = first.Decision.Candidate, first.Commit, first.Decision.Plan.Owed
}

// urgency ranks a commit that a reviewer or its author has work on above one that waits for a person.
func urgency(d Decision) int {
	switch {
	case d.Plan.Owed, d.Needs == NeedsAuthor:
		return 2
	case d.State == Held:
		return 1
	}
	return 0
}

// earlierCommits follows the trees down from a staged change's base, and from the bases that it had before a rebase.
func (j *judge) earlierCommits() map[string]bool {
	below, bases := map[string]bool{}, map[string]bool{j.Change.BaseTree: true}
	for _, c := range slices.Backward(record.All[*record.Candidate](j.Records)) {
		if j.Staged && (j.same[c.ID] || (c.Proposal.Staged && bases[c.Tree])) {
			below[c.ID], bases[c.BaseTree] = !j.same[c.ID], true
		}
	}
	return below
}
