package stats

import (
	"testing"
	"time"

	"seconder/internal/core/record"
)

func TestPartsMakeOneRoundAndOnlyTheTimeCounts(t *testing.T) {
	monday := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	var records record.Set
	meta := func(id string, after time.Duration) record.Meta {
		return record.Meta{ID: id, Seq: int64(len(records) + 1), At: monday.Add(after)}
	}
	part := func(id, candidate string, part int, outcome record.Outcome, after time.Duration, usage record.Usage) {
		records = append(records, &record.Review{Meta: meta(id, after), Candidate: candidate, Round: "on " + candidate, Reviewer: "rev", Part: part, Parts: 2, Outcome: outcome, Usage: usage})
	}
	records = append(records, &record.Candidate{Meta: meta("c1", 0), PatchID: "1"})
	part("r1", "c1", 0, record.Approve, time.Minute, record.Usage{InputTokens: 100, OutputTokens: 10, CostUSD: 0.5})
	part("r2", "c1", 1, record.Unsure, 2*time.Minute, record.Usage{InputTokens: 200})
	records = append(records, &record.Candidate{Meta: meta("c2", 8*day), PatchID: "2"})
	part("r3", "c2", 0, record.Approve, 8*day+time.Minute, record.Usage{})
	part("r4", "c2", 1, record.Approve, 8*day+5*time.Minute, record.Usage{CostUSD: 0.25})
	records = append(records, &record.Exception{Meta: meta("x1", 8*day+time.Hour), Kind: record.Waiver, Candidate: "c2", By: record.Caller{Kind: record.CallerAgent}})
	count := func(since time.Time, days time.Duration) Stats {
		s := newSums(since, monday.Add(days*day))
		newThreadStats(records, true).count(s)
		s.exception(record.Last[*record.Exception](records))
		return s.result()
	}

	all := count(time.Time{}, 70)
	equal(t, all.Rounds, 2)
	equal(t, all.RoundsToApproval, [5]int{0, 1})
	equal(t, all.Usage, Usage{Runs: 4, InputTokens: 300, OutputTokens: 10, CostUSD: 0.75, WithoutTokens: 2, WithoutCost: 2})
	equal(t, all.ReviewWait, Wait{Count: 2, MedianMS: 120_000, P90MS: 300_000, LongestMS: 300_000})
	equal(t, all.PersonWait, Wait{})
	equal(t, all.Landed, Landed{Total: 1, Waived: 1})
	equal(t, all.Exceptions, Exceptions{LeadWaivers: 1})
	equal(t, all.Step, "week")
	equal(t, len(all.Series), 11)
	equal(t, all.Series[1].Start, time.Date(2026, 3, 9, 0, 0, 0, 0, time.UTC))
	equal(t, all.Series[1].Landed.Waived, 1)

	since, err := Since("3d", monday.Add(9*day))
	equal(t, err, nil)
	equal(t, since, all.Series[1].Start)
	late := count(since, 9)
	equal(t, late.Rounds, 1)
	equal(t, late.RoundsToApproval, [5]int{0, 1})
	equal(t, late.Usage.CostUSD, 0.25)
	equal(t, late.Step, "day")
	equal(t, len(late.Series), 2)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
