// Package stats counts what the gate caught and what that cost. It reads the ledger's records and not the
// code, so its figures describe what happened, and nothing is admitted by them.
package stats

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"seconder/internal/core/record"
)

// Stats says what the gate did and what that cost. docs/reference/stats.md defines each figure. Its lists are never null.
type Stats struct {
	// Since is unset for the whole ledger.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until"`

	Landed    Landed `json:"landed"`
	NotLanded int    `json:"not_landed"`
	// Work is the sum over Reviewers, with the reviews that nobody could be asked for.
	Work
	Reviewers []ReviewerStats `json:"reviewers"`
	// RoundsToApproval counts the changes that took 1, 2, 3, 4, and 5 or more rounds.
	RoundsToApproval [5]int     `json:"rounds_to_approval"`
	ReviewWait       Wait       `json:"review_wait"`
	PersonWait       Wait       `json:"person_wait"`
	Exceptions       Exceptions `json:"exceptions"`
	// Forgotten counts the candidates that a person had erased. They count in the other figures as before.
	Forgotten int `json:"forgotten,omitempty"`

	// Step is the length of each period of Series: "day" or "week".
	Step   string   `json:"step"`
	Series []Period `json:"series"`
}

// Empty reports whether nothing happened in the time.
func (s Stats) Empty() bool {
	return s.Landed.Total+s.NotLanded == 0 && s.Exceptions == Exceptions{}
}

// Landed counts changes by what let them land. Total is the sum of the others.
type Landed struct {
	Total      int `json:"total"`
	NoPerson   int `json:"no_person"`
	WithPerson int `json:"with_person"`
	Waived     int `json:"waived"`
	Paused     int `json:"paused"`
	Unapproved int `json:"unapproved"`
}

// Work is what reviewers did.
type Work struct {
	Rounds     int      `json:"rounds"`
	Rejections int      `json:"rejections"`
	SameVendor int      `json:"same_vendor"`
	Findings   Findings `json:"findings"`
	Failures   Failures `json:"failures"`
	Usage      Usage    `json:"usage"`
}

// ReviewerStats is the work of the reviewers with one name and vendor.
type ReviewerStats struct {
	Name   string `json:"name"`
	Vendor string `json:"vendor"`
	Work
}

// Findings counts blocking findings by what became of them. Total is the sum of the others.
type Findings struct {
	Total     int `json:"total"`
	Repaired  int `json:"repaired"`
	Contested int `json:"contested"`
	Defects   int `json:"defects"`
	Open      int `json:"open"`
}

// Failures counts the reviews that gave no verdict. Total is the sum of the others.
type Failures struct {
	Total    int `json:"total"`
	Unparsed int `json:"unparsed"`
	Invalid  int `json:"invalid"`
	Timeout  int `json:"timeout"`
	Error    int `json:"error"`
	Skipped  int `json:"skipped"`
}

// Usage is what the runs reported, and how many did not.
type Usage struct {
	Runs          int     `json:"runs"`
	InputTokens   int64   `json:"input_tokens"`
	OutputTokens  int64   `json:"output_tokens"`
	CostUSD       float64 `json:"cost_usd"`
	WithoutTokens int     `json:"runs_without_tokens"`
	WithoutCost   int     `json:"runs_without_cost"`
}

// Wait sums up waits that have ended. Each time is one that occurred, or 0 if there was none.
type Wait struct {
	Count     int   `json:"count"`
	MedianMS  int64 `json:"median_ms"`
	P90MS     int64 `json:"p90_ms"`
	LongestMS int64 `json:"longest_ms"`
}

// Exceptions counts the acts, whether or not the change landed.
type Exceptions struct {
	PersonWaivers int `json:"person_waivers"`
	LeadWaivers   int `json:"lead_waivers"`
	Pauses        int `json:"pauses"`
	Passages      int `json:"passages"`
	Clearances    int `json:"clearances"`
	Holds         int `json:"holds"`
}

// Period is a day or a week of the series.
type Period struct {
	Start  time.Time `json:"start"`
	Landed Landed    `json:"landed"`
	Work
}

// DefaultSince is how far back stats look unless told otherwise.
const DefaultSince = "30d"

const day = 24 * time.Hour

// Since reads "30d", a date or "all". The answer is a midnight in UTC, or the zero time for all.
func Since(text string, now time.Time) (time.Time, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	if word == "all" {
		return time.Time{}, nil
	}
	if days := daysIn(word); days > 0 {
		return now.UTC().Truncate(day).AddDate(0, 0, 1-days), nil
	}
	date, err := time.Parse(time.DateOnly, word)
	if err != nil {
		today := now.UTC().Format(time.DateOnly)
		return date, fmt.Errorf("cannot count since %.40q; give a number of days such as 30d, a date such as %s, or all", text, today)
	}
	if date.After(now) {
		return date, fmt.Errorf("%s has not begun in UTC; give an earlier date", word)
	}
	return date, nil
}

// daysIn reads a word such as "30d", and returns 0 for any other.
func daysIn(word string) int {
	digits, inDays := strings.CutSuffix(word, "d")
	if !inDays {
		return 0
	}
	days, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return 0
	}
	return int(days)
}

func (l *Landed) add(o Landed) {
	l.NoPerson += o.NoPerson
	l.WithPerson += o.WithPerson
	l.Waived += o.Waived
	l.Paused += o.Paused
	l.Unapproved += o.Unapproved
	l.Total = l.NoPerson + l.WithPerson + l.Waived + l.Paused + l.Unapproved
}

func (w *Work) add(o Work) {
	w.Rounds += o.Rounds
	w.Rejections += o.Rejections
	w.SameVendor += o.SameVendor
	w.Findings.add(o.Findings)
	w.Failures.add(o.Failures)
	w.Usage.add(o.Usage)
}

func (f *Findings) add(o Findings) {
	f.Repaired += o.Repaired
	f.Contested += o.Contested
	f.Defects += o.Defects
	f.Open += o.Open
	f.Total = f.Repaired + f.Contested + f.Defects + f.Open
}

func (f *Failures) add(o Failures) {
	f.Unparsed += o.Unparsed
	f.Invalid += o.Invalid
	f.Timeout += o.Timeout
	f.Error += o.Error
	f.Skipped += o.Skipped
	f.Total = f.Unparsed + f.Invalid + f.Timeout + f.Error + f.Skipped
}

func (u *Usage) add(o Usage) {
	u.Runs += o.Runs
	u.InputTokens += o.InputTokens
	u.OutputTokens += o.OutputTokens
	u.CostUSD += o.CostUSD
	u.WithoutTokens += o.WithoutTokens
	u.WithoutCost += o.WithoutCost
}

func failureOf(o record.Outcome) Failures {
	return Failures{Unparsed: one(o == record.Unparsed), Invalid: one(o == record.Invalid), Timeout: one(o == record.Timeout),
		Error: one(o == record.Error), Skipped: one(o == record.Skipped)}
}

func usageOf(u record.Usage) Usage {
	return Usage{Runs: 1, InputTokens: u.InputTokens, OutputTokens: u.OutputTokens, CostUSD: u.CostUSD,
		WithoutTokens: one(u.InputTokens+u.OutputTokens == 0), WithoutCost: one(u.CostUSD == 0)}
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}
