package review_test

import (
	"fmt"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

func TestAskingAgainTakesNothingBack(t *testing.T) {
	found := []record.Finding{{Quote: "total / n", Problem: "zero", Severity: record.Blocking}}
	yes := record.Review{Outcome: record.Approve, Risk: record.Low}
	no := record.Review{Outcome: record.Changes, Risk: record.Low, Findings: found}
	unclear := record.Review{Outcome: record.Unparsed, Cause: "cut off", Words: "hm"}
	refusing := record.Review{Outcome: record.Changes, Cause: "prose", Words: "it panics"}
	for name, c := range map[string]struct {
		first, second record.Review
		want, cause   string
	}{
		"unclear, then yes":     {unclear, yes, "approve low// 0 0", ""},
		"unclear, then no":      {unclear, no, "changes low// 1 0", ""},
		"unclear twice":         {unclear, unclear, "unsure //hm 0 0", "may object, and cannot be read (cut off); it wrote: hm"},
		"yes, then unclear":     {yes, unclear, "unsure low//hm 0 0", "may object"},
		"a no, then yes":        {refusing, yes, "unsure low//it panics 0 0", "said no in a reply that cannot be read (prose); it wrote: it panics"},
		"a no, then unclear":    {refusing, unclear, "unsure //it panics hm 0 0", "said no"},
		"a no, restated":        {refusing, no, "changes low// 1 0", ""},
		"a finding, then yes":   {no, yes, "changes low// 1 0", ""},
		"a bad quote, then yes": {record.Review{Outcome: record.Changes, Unplaced: found}, yes, "unsure low// 0 1", "it wrote: zero"},
		"a bad quote, mended":   {record.Review{Outcome: record.Changes, Unplaced: found}, no, "changes low// 1 0", ""},
		"a bandage, then yes":   {record.Review{Outcome: record.Bandage}, yes, "bandage low// 0 0", ""},
		"high, then low":        {record.Review{Outcome: record.Unparsed, Risk: record.High}, yes, "approve high// 0 0", ""},
		"a word, then low":      {record.Review{Outcome: record.Approve, RiskWord: "spicy"}, yes, "approve /spicy/ 0 0", ""},
		"low, then a word":      {yes, record.Review{Outcome: record.Approve, RiskWord: "spicy"}, "approve /spicy/ 0 0", ""},
	} {
		r := c.second
		r.Findings = append([]record.Finding{}, r.Findings...)
		review.Merge(&r, &c.first)
		review.Conclude(&r)
		got := fmt.Sprintf("%s %s/%s/%s %d %d", r.Outcome, r.Risk, r.RiskWord, strings.Join(strings.Fields(r.Words), " "), len(r.Findings), len(r.Unplaced))
		if got != c.want || !strings.Contains(r.Cause, c.cause) {
			t.Errorf("%s: got %q, with the cause %q", name, got, r.Cause)
		}
	}
}
