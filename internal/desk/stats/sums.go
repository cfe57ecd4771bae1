package stats

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"seconder/internal/core/record"
)

// mostDays is the longest series that goes by days.
const mostDays = 62

// sums adds up what falls in the time.
type sums struct {
	Stats
	days                     map[time.Time]*Period
	reviewers                map[record.Reviewer]*ReviewerStats
	reviewWaits, personWaits []time.Duration
}

func newSums(since, now time.Time) *sums {
	return &sums{
		Stats:     Stats{Since: since.UTC(), Until: now.UTC().Truncate(time.Second)},
		days:      map[time.Time]*Period{},
		reviewers: map[record.Reviewer]*ReviewerStats{},
	}
}

func (s *sums) covers(at time.Time) bool { return !at.Before(s.Since) }

// dayOf takes a time that is still to come, from a clock that was wrong, for today.
func (s *sums) dayOf(at time.Time) *Period {
	if at.After(s.Until) {
		at = s.Until
	}
	start := at.UTC().Truncate(day)
	if s.days[start] == nil {
		s.days[start] = &Period{Start: start}
	}
	return s.days[start]
}

func (s *sums) landing(at time.Time, l Landed) {
	if s.covers(at) {
		s.dayOf(at).Landed.add(l)
	}
}

func (s *sums) work(r *record.Review, w Work) {
	if !s.covers(r.At) {
		return
	}
	s.dayOf(r.At).add(w)
	if r.Reviewer == "" {
		return
	}
	who := record.Reviewer{Name: r.Reviewer, Vendor: r.Vendor}
	if s.reviewers[who] == nil {
		s.reviewers[who] = &ReviewerStats{Name: who.Name, Vendor: who.Vendor}
	}
	s.reviewers[who].add(w)
}

func (s *sums) exception(e *record.Exception) {
	if !s.covers(e.At) {
		return
	}
	x := &s.Exceptions
	x.PersonWaivers += one(e.Kind == record.Waiver && e.By.IsPerson())
	x.LeadWaivers += one(e.Kind == record.Waiver && !e.By.IsPerson())
	x.Pauses += one(e.Kind == record.Pause)
	x.Passages += one(e.Kind == record.PausedPush)
	x.Clearances += one(e.Kind == record.Clearance)
	x.Holds += one(e.Kind == record.Hold)
}

func (s *sums) result() Stats {
	figures := s.Stats
	figures.ReviewWait = waitOf(s.reviewWaits)
	figures.PersonWait = waitOf(s.personWaits)
	figures.Reviewers = []ReviewerStats{}
	for _, r := range s.reviewers {
		figures.Reviewers = append(figures.Reviewers, *r)
	}
	slices.SortFunc(figures.Reviewers, func(a, b ReviewerStats) int {
		return cmp.Or(b.Rounds-a.Rounds, cmp.Compare(a.Name, b.Name), cmp.Compare(a.Vendor, b.Vendor))
	})
	figures.Step, figures.Series = s.series()
	for _, p := range figures.Series {
		figures.Landed.add(p.Landed)
		figures.add(p.Work)
	}
	return figures
}

// series has every period from the first in which anything was counted to the present one.
func (s *sums) series() (name string, series []Period) {
	days := slices.SortedFunc(maps.Keys(s.days), time.Time.Compare)
	if len(days) == 0 {
		return "day", []Period{}
	}
	name, step := "day", day
	if s.Until.Sub(days[0]) >= mostDays*day {
		name, step = "week", 7*day
	}
	// Truncate counts from the zero time, which is a Monday.
	for start := days[0].Truncate(step); !start.After(s.Until); start = start.Add(step) {
		p := Period{Start: start}
		for ; len(days) > 0 && days[0].Before(start.Add(step)); days = days[1:] {
			p.Landed.add(s.days[days[0]].Landed)
			p.add(s.days[days[0]].Work)
		}
		series = append(series, p)
	}
	return name, series
}

func waitOf(waits []time.Duration) Wait {
	if len(waits) == 0 {
		return Wait{}
	}
	slices.Sort(waits)
	within := func(percent int) int64 { return max(0, waits[(len(waits)*percent+99)/100-1].Milliseconds()) }
	return Wait{Count: len(waits), MedianMS: within(50), P90MS: within(90), LongestMS: within(100)}
}
