package stats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/keys"
)

// abandonedAfter bounds how much of the target's history a decision has to search.
const abandonedAfter = 7 * day

// threadStats is how one thread went, by its records alone.
type threadStats struct {
	records    record.Set
	last       *record.Candidate
	exceptions []*record.Exception
	disposals  []*record.Disposal
	// verdicts leaves out first answers, which the reviewer's second answer repeats.
	verdicts []*record.Review
	// answers are the moments at which every part of a candidate had a verdict.
	answers []wholeAnswer

	landed bool
	// stands has the findings that hold a thread which has not landed, although it is approved.
	stands map[string]bool
}

// wholeAnswer is the verdict that completed a candidate's review.
type wholeAnswer struct {
	*record.Review
	// rounds counts the thread's rounds up to here.
	rounds   int
	approves bool
}

func roundOf(r *record.Review) string { return cmp.Or(r.Round, r.ID) }

func newThreadStats(records record.Set, landed bool) *threadStats {
	c := &threadStats{records: records, landed: landed, last: record.Last[*record.Candidate](records),
		exceptions: record.All[*record.Exception](records), disposals: record.All[*record.Disposal](records)}
	c.verdicts = slices.DeleteFunc(record.All[*record.Review](records), func(r *record.Review) bool {
		return r.Provisional || !r.Outcome.IsVerdict()
	})
	rounds := map[string]bool{}
	for i, r := range c.verdicts {
		rounds[roundOf(r)] = true
		parts := map[int]*record.Review{}
		for _, earlier := range c.verdicts[:i+1] {
			if earlier.Candidate == r.Candidate && earlier.Plan == r.Plan {
				parts[earlier.Part] = earlier
			}
		}
		if len(parts) < r.Parts {
			continue
		}
		a := wholeAnswer{Review: r, rounds: len(rounds), approves: true}
		for _, part := range parts {
			a.approves = a.approves && c.passes(part)
		}
		c.answers = append(c.answers, a)
	}
	return c
}

// passes reports whether a verdict is an approval, or a person has made one of it.
func (c *threadStats) passes(r *record.Review) bool {
	switch r.Outcome {
	case record.Approve:
		return true
	case record.Changes:
		return !slices.ContainsFunc(r.Findings, func(f record.Finding) bool {
			byPerson := func(d *record.Disposal) bool { return d.Finding == f.ID && d.By.IsPerson() }
			return f.Severity == record.Blocking && !slices.ContainsFunc(c.disposals, byPerson)
		})
	}
	return slices.ContainsFunc(c.exceptions, func(e *record.Exception) bool {
		if e.Kind != record.Clearance || e.Seq <= r.Seq {
			return false
		}
		return c.same(e.Candidate, r.Candidate) || slices.Contains(e.Earlier, r.Candidate)
	})
}

func (c *threadStats) candidate(id string) *record.Candidate {
	for _, rec := range c.records {
		if candidate, is := rec.(*record.Candidate); is && candidate.ID == id {
			return candidate
		}
	}
	return nil
}

func (c *threadStats) reviewed(id string) bool {
	return slices.ContainsFunc(record.All[*record.Review](c.records), func(r *record.Review) bool { return r.Candidate == id })
}

// same reports whether two of the thread's candidates are one version. A clean rebase can alter the
// patch id, but keeps the changed lines and is not reviewed again.
func (c *threadStats) same(one, other string) bool {
	a, b := c.candidate(one), c.candidate(other)
	if a == nil || b == nil {
		return false
	}
	if a.Seq > b.Seq {
		a, b = b, a
	}
	return a.PatchID == b.PatchID || (len(a.Sketch) > 0 && slices.Equal(a.Sketch, b.Sketch) && !c.reviewed(b.ID))
}

// approved reports whether the last whole answer on the latest version approves it.
func (c *threadStats) approved() bool {
	for _, a := range slices.Backward(c.answers) {
		if c.same(a.Candidate, c.last.ID) {
			return a.approves
		}
	}
	return false
}

// threadOf reads a thread again in full where its abridged records cannot tell how it went.
func (s Source) threadOf(ctx context.Context, records record.Set) (*threadStats, error) {
	landed := !s.Unlanded[record.Last[*record.Candidate](records).ID]
	c := newThreadStats(records, landed)
	carried := c.last != records[0] && !c.reviewed(c.last.ID)
	if !carried && !c.inDoubt() {
		return c, nil
	}
	end := records[len(records)-1].Header()
	full, err := s.Ledger.Find(ctx, end.Seq, keys.Thread(c.last.Thread))
	if err != nil {
		return nil, err
	}
	if record.Last[*record.Candidate](full) == nil {
		return c, nil
	}
	c = newThreadStats(full, landed)
	if !c.inDoubt() {
		return c, nil
	}
	// The findings of a change that is abandoned, or cannot be decided on, count as open.
	var d gate.Decision
	if time.Since(end.At) < abandonedAfter {
		d, _ = s.Pending(ctx, c.last, full)
	}
	c.stands = map[string]bool{}
	for _, o := range c.objections() {
		stands := func(f record.FindingStatus) bool { return f.State.Stands() && slices.Contains(o.ids, f.ID) }
		c.stands[o.ids[0]] = d.State == "" || slices.ContainsFunc(d.Findings, stands)
	}
	return c, ctx.Err()
}

// inDoubt reports whether the gate must be asked: an approval does not show that the findings before it are gone.
func (c *threadStats) inDoubt() bool { return !c.landed && c.approved() && len(c.objections()) > 0 }

// objection is a blocking finding, with its id in each round that raised it.
type objection struct {
	first       *record.Review
	file, quote string
	ids         []string
}

func (c *threadStats) objections() []objection {
	var all []objection
	for _, r := range c.verdicts {
		for _, f := range r.Findings {
			if f.Severity != record.Blocking {
				continue
			}
			quote := review.QuoteTrace(f).Hash
			i := slices.IndexFunc(all, func(o objection) bool { return o.file == f.File && o.quote == quote && o.first.ID != r.ID })
			if i >= 0 {
				all[i].ids = append(all[i].ids, f.ID)
			} else {
				all = append(all, objection{first: r, file: f.File, quote: quote, ids: []string{f.ID}})
			}
		}
	}
	return all
}

func (c *threadStats) fateOf(o objection) Findings {
	for _, d := range slices.Backward(c.disposals) {
		if slices.Contains(o.ids, d.Finding) {
			return Findings{Contested: one(d.Defect == ""), Defects: one(d.Defect != "")}
		}
	}
	reworked := c.last.ID != o.first.Candidate && c.approved() && !c.stands[o.ids[0]]
	return Findings{Repaired: one(reworked), Open: one(!reworked)}
}

// passage says what let the change land. A waiver or a pause outweighs an approval of the same version.
func (c *threadStats) passage() Landed {
	approved := c.approved()
	for _, e := range slices.Backward(c.exceptions) {
		own := c.same(e.Candidate, c.last.ID) || (c.last.StandsOn(e.Candidate) && c.candidate(e.Candidate) != nil)
		applies := own || (!approved && slices.Contains(e.Earlier, c.last.ID))
		if applies && (e.Kind == record.Waiver || e.Kind == record.PausedPush) {
			return Landed{Waived: one(e.Kind == record.Waiver), Paused: one(e.Kind == record.PausedPush)}
		}
	}
	person := slices.ContainsFunc(c.records, isPersonsAct)
	return Landed{NoPerson: one(approved && !person), WithPerson: one(approved && person), Unapproved: one(!approved)}
}

func isPersonsAct(rec record.Record) bool {
	switch r := rec.(type) {
	case *record.Exception:
		return r.Kind != record.PausedPush && r.By.IsPerson()
	case *record.Disposal:
		return r.By.IsPerson()
	case *record.Review:
		return r.Seat != nil && r.Seat.IsPerson()
	}
	return false
}
