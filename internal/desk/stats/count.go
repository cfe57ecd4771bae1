package stats

import (
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
)

// count adds the thread to the sums.
func (c *threadStats) count(s *sums) {
	end := c.records[len(c.records)-1].Header().At
	if c.landed {
		s.landing(end, c.passage())
	} else if s.covers(end) {
		s.NotLanded++
	}
	c.countRuns(s)
	c.countRounds(s)
	for _, o := range c.objections() {
		s.work(o.first, Work{Findings: c.fateOf(o)})
	}
	i := slices.IndexFunc(c.answers, func(a wholeAnswer) bool { return a.approves })
	if i >= 0 && s.covers(c.answers[i].At) {
		s.RoundsToApproval[min(c.answers[i].rounds, len(s.RoundsToApproval))-1]++
	}
	c.countWaits(s)
}

func (c *threadStats) countRuns(s *sums) {
	var before *record.Review
	for _, r := range record.All[*record.Review](c.records) {
		w := Work{Failures: failureOf(r.Outcome)}
		if r.Outcome != record.Skipped && !isCopy(r, before) {
			w.Usage = usageOf(r.Usage)
		}
		s.work(r, w)
		before = r
	}
}

func (c *threadStats) countRounds(s *sums) {
	authors := gate.ThreadAuthors(c.records, c.last.Thread)
	begun, rejected := map[string]bool{}, map[string]bool{}
	for _, r := range c.verdicts {
		rejected[roundOf(r)] = rejected[roundOf(r)] || r.Outcome == record.Changes
	}
	for _, r := range c.verdicts {
		if round := roundOf(r); !begun[round] {
			begun[round] = true
			sameVendor := r.Reviewer != "" && authors.SameVendor(r.Reviewer, r.Vendor)
			s.work(r, Work{Rounds: 1, Rejections: one(rejected[round]), SameVendor: one(sameVendor)})
		}
	}
}

func (c *threadStats) countWaits(s *sums) {
	answered := map[string]bool{}
	for _, a := range c.answers {
		submitted := c.candidate(a.Candidate)
		if submitted != nil && !answered[a.Candidate] && s.covers(a.At) {
			s.reviewWaits = append(s.reviewWaits, a.At.Sub(submitted.At))
		}
		answered[a.Candidate] = true
	}
	var waiting *record.Review
	for _, rec := range c.records {
		// An act is filed in every thread that the person was shown, and counts in one.
		ends := isPersonsAct(rec)
		switch r := rec.(type) {
		case *record.Candidate:
			if waiting != nil && !c.same(waiting.Candidate, r.ID) {
				waiting = nil
			}
		case *record.Review:
			waiting = r
			ends = false
		case *record.Exception:
			ends = ends && r.Kind != record.Hold && r.Kind != record.Release && c.candidate(r.Candidate) != nil
		}
		if ends && waiting != nil {
			at := rec.Header().At
			if s.covers(at) {
				s.personWaits = append(s.personWaits, at.Sub(waiting.At))
			}
			waiting = nil
		}
	}
}

// isCopy reports whether a review repeats an earlier one. When the second asking fails, the first answer
// is stored again right after that failure.
func isCopy(r, before *record.Review) bool {
	if before == nil || before.Outcome.IsVerdict() {
		return false
	}
	return before.Seq == r.Seq-1 && roundOf(before) == roundOf(r) && before.Part == r.Part
}
