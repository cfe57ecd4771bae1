package gate

import (
	"slices"

	"seconder/internal/core/objection"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

// Authors are those who made or submitted some candidates.
type Authors struct {
	Seats   []record.Caller
	Vendors []string
}

// AuthorsOf collects the authors of those candidates among the records that match.
func AuthorsOf(records record.Set, match func(*record.Candidate) bool) Authors {
	var a Authors
	matched := map[string]bool{}
	for _, c := range record.All[*record.Candidate](records) {
		matched[c.ID] = match(c)
		if matched[c.ID] {
			a.Seats = append(a.Seats, c.By)
			a.Seats = append(a.Seats, c.Authors...)
			a.Vendors = append(a.Vendors, c.Vendors...)
		}
	}
	for _, s := range record.All[*record.Submission](records) {
		if matched[s.Candidate] {
			a.Seats = append(a.Seats, s.By)
		}
	}
	return a
}

// ThreadAuthors returns those who have worked on a thread. It is for telling people whose work that is.
func ThreadAuthors(records record.Set, thread string) Authors {
	return AuthorsOf(records, func(c *record.Candidate) bool { return c.Thread == thread })
}

// Authors returns those who wrote the change: the authors of each candidate that it is, contains or reworks.
func (f Facts) Authors() Authors {
	covering := f.Covering()
	return AuthorsOf(f.Records, func(c *record.Candidate) bool {
		tie := f.Ties[c.ID]
		// Whoever once worked at the same place has not written the change, unless it is a later version of their work.
		if !slices.Contains(f.Threads, c.Thread) {
			tie = tie.Only(objection.Contains)
		}
		return len(tie) > 0 || slices.Contains(covering, c.ID)
	})
}

// Cover reports whether some other authors are all among these.
func (a Authors) Cover(others Authors) bool {
	newSeat := func(s record.Caller) bool { return !slices.ContainsFunc(a.Seats, s.Same) }
	newVendor := func(vendor string) bool { return !slices.Contains(a.Vendors, vendor) }
	return !slices.ContainsFunc(others.Seats, newSeat) && !slices.ContainsFunc(others.Vendors, newVendor)
}

// Include reports whether the caller is an author, or was started by one.
func (a Authors) Include(s record.Caller) bool { return slices.ContainsFunc(a.Seats, s.ActsFor) }

// SameVendor reports whether a reviewer shares an author's vendor. Where an author's CLI runs many
// makers' models, that same CLI does.
func (a Authors) SameVendor(reviewer, vendor string) bool {
	return slices.Contains(a.Vendors, vendor) || slices.ContainsFunc(a.Seats, func(s record.Caller) bool {
		return (s.Vendor != "" && s.Vendor == vendor) || (s.Vendor == "" && s.Agent == reviewer)
	})
}

// Bars says why the policy passes a reviewer over for these authors, or returns "".
func (a Authors) Bars(p policy.Policy, reviewer, vendor string) string {
	byAgent := len(a.Vendors) > 0 || slices.ContainsFunc(a.Seats, func(s record.Caller) bool { return s.Kind == record.CallerAgent })
	switch {
	case p.Review.OtherVendor != policy.Require || !byAgent:
		return ""
	case vendor == "":
		return reviewer + "'s vendor is unknown"
	case a.SameVendor(reviewer, vendor):
		return reviewer + " has an author's vendor, " + vendor
	}
	return ""
}

// discount says why an answer can never be an approval, or returns "".
func (j *judge) discount(a answer) string {
	authors := j.authors
	switch {
	case a.Seat != nil && a.Seat.Kind != record.CallerAgent && !a.Seat.IsPerson():
		return "it came from a plain process"
	case a.Seat != nil && authors.Include(*a.Seat):
		return "the reviewer is an author"
	case a.Provisional && a.Outcome != record.Changes:
		return "the reviewer had not finished"
	case a.Seat != nil && a.Seat.IsPerson():
		return ""
	}
	return authors.Bars(j.policy, a.Reviewer, a.Vendor)
}
