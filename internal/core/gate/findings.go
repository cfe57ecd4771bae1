package gate

import (
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

// finding is a finding's status with the answer that raised it.
type finding struct {
	record.FindingStatus
	raised answer
	// overruled is set once a person has disposed of it, whatever becomes of it later.
	overruled bool
}

func (f finding) blocks() bool { return f.Severity == record.Blocking && f.State.Stands() }

// twins are one objection, raised in two rounds.
func twins(a, b record.Finding) bool {
	return a.ID == b.ID || review.Repeats(a, b)
}

// weighFindings works out what has become of each finding, oldest first.
func (j *judge) weighFindings() {
	byID := map[string]record.Finding{}
	for _, a := range j.answers {
		for _, f := range a.Findings {
			byID[f.ID] = f
			status := record.FindingStatus{Finding: f, State: record.Open, Review: a.ID, Reviewer: a.Reviewer}
			j.findings = append(j.findings, finding{FindingStatus: status, raised: a})
		}
	}
	disposals := record.All[*record.Disposal](j.Records)
	for i := range j.findings {
		f := &j.findings[i]
		for _, d := range disposals {
			if disposed, ok := byID[d.Finding]; ok {
				j.dispose(f, d, disposed)
			}
		}
		if j.Gone[f.ID] {
			f.State = record.Repaired
		} else if how := j.settlement(*f, byID); how != "" && f.State.Stands() {
			f.State, f.How = record.Settled, how
		}
	}
}

// dispose applies one disposal, which was of another finding unless the two are twins. A quote that only
// overlaps may hold code that was never disposed of, so even after a person's disposal it is a dispute.
// So is the same quote with a new problem on another change, which that person never saw.
func (j *judge) dispose(f *finding, d *record.Disposal, disposed record.Finding) {
	byPerson := d.By.IsPerson()
	cameBack := d.Seq < f.raised.began && f.Severity == record.Blocking && review.Overlaps(f.Finding, disposed)
	original := j.findings[slices.IndexFunc(j.findings, func(o finding) bool { return o.ID == disposed.ID })]
	was := original.raised.Candidate
	sameChange := f.raised.Candidate == was || (j.same[f.raised.Candidate] && j.same[was])
	seen := f.raised.Seq < d.Seq || f.ProblemTrace() == disposed.ProblemTrace() || sameChange
	switch {
	case byPerson && twins(f.Finding, disposed) && !seen:
		if !f.overruled && f.Severity == record.Blocking {
			f.State, f.Disposal = record.Disputed, d
		}
	case byPerson && twins(f.Finding, disposed):
		f.State, f.Disposal, f.overruled = record.Disposed, d, true
	case f.overruled, !byPerson && j.policy.Review.Harsh && d.Defect == "":
	case !byPerson && f.Place == record.InHistory && d.Defect != "":
		// What is published cannot be left for later.
	case cameBack:
		f.State, f.Disposal = record.Disputed, d
	case f.State != record.Disputed && twins(f.Finding, disposed):
		f.State, f.Disposal = record.Disposed, d
	}
}

// settlement returns a later reviewer's account of the fix, or "". Nothing is settled for the very
// change that the finding was raised on, or for one that leaves the fix out. No later commit can fix what is in history.
func (j *judge) settlement(f finding, byID map[string]record.Finding) string {
	if j.policy.Review.Harsh || j.same[f.raised.Candidate] || f.Place == record.InHistory {
		return ""
	}
	for _, a := range j.answers.after(f.raised.Seq) {
		names := func(s record.Settlement) bool { return s.How != "" && twins(f.Finding, byID[s.Finding]) }
		hasFix := !slices.Contains(j.Lacks, Fix{Raised: f.raised.Candidate, Settled: a.Candidate})
		counts := a.Outcome.IsVerdict() && a.Candidate != f.raised.Candidate && j.discount(a) == "" && hasFix
		if i := slices.IndexFunc(a.Settled, names); i >= 0 && counts {
			return a.Settled[i].How
		}
	}
	return ""
}

// blockingIn returns the blocking findings of one answer.
func (j *judge) blockingIn(a answer) []finding {
	return slices.DeleteFunc(slices.Clone(j.findings), func(f finding) bool { return f.Review != a.ID || f.Severity != record.Blocking })
}

// overruled reports whether a person disposed of every blocking finding of a rejection.
func (j *judge) overruled(a answer) bool {
	found := j.blockingIn(a)
	return a.Outcome == record.Changes && !a.Provisional && len(found) > 0 && !slices.ContainsFunc(found, func(f finding) bool { return !f.overruled })
}

// reopens returns the question that lifts a rejection once none of its findings stands.
func (j *judge) reopens(a answer) question {
	q := question{a.Plan, a.Part, a.Seq}
	for _, f := range j.blockingIn(a) {
		if f.State == record.Disposed && !f.overruled {
			q.after = max(q.after, f.Disposal.Seq)
		}
	}
	return q
}
