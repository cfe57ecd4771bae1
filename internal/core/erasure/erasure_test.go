package erasure_test

import (
	"encoding/json"
	"strings"
	"testing"

	"seconder/internal/core/erasure"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

func sources(t *testing.T, hunk, message string) *review.Sources {
	t.Helper()
	files, err := patch.Split("diff --git a/fee.go b/fee.go\n--- a/fee.go\n+++ b/fee.go\n@@ -1,9 +1,9 @@\n" + hunk)
	if err != nil {
		t.Fatal(err)
	}
	var content strings.Builder
	for line := range strings.Lines(hunk) {
		if line[0] != '-' {
			content.WriteString(line[1:])
		}
	}
	return &review.Sources{Files: files, Message: message, Read: func(path string) (string, bool) { return content.String(), path == "fee.go" }}
}

func TestAnErasedQuoteOccursWhereTheQuoteDid(t *testing.T) {
	const first = " func fee() {\n-\tcheck(total)\n+\trate := \"plum7\"\n+\t-offset + shift(total)\n \tlog(rate)\n+\treturn total / count\n"
	hunks := []string{
		first, "+other()\n", "+rate:=\n+  \"plum7\"\n", "-rate := \"plum7\"\n", " check(total)\n+rate := \"plum7\"\n", "-check(total)\n",
		strings.Replace(first, "plum7", "plum8", 1), strings.Replace(first, "count", "max(count, 1)", 1), "+x()\n func fee() {\n",
	}
	for _, quote := range []string{
		`"plum7"`, `rate := "plum7"`, "+\trate := \"plum7\"", "check(total)", "-\tcheck(total)\n+\trate := \"plum7\"", "\t-offset + shift(total)",
		"log(rate)\nreturn total / count", "rate := \"plum7\"\n...\nreturn total / count", "func fee() {", "Round the fee", "+++ b/fee.go",
		"@@ -1,9 +1,9 @@\n func fee() {\n-\tcheck(total)\n",
	} {
		plain, ok := review.Ground(record.Finding{File: "fee.go", Quote: quote, Problem: "It has plum7."}, sources(t, first, "Round the fee"))
		if !ok {
			t.Fatalf("%q is not in the change", quote)
		}
		erased := plain
		erasure.Finding(&erased)
		if stored, _ := json.Marshal(erased); strings.Contains(string(stored), "plum") {
			t.Errorf("%q is stored as %s", quote, stored)
		}
		if !review.Repeats(plain, erased) || !review.Overlaps(plain, erased) || plain.ProblemTrace() != erased.ProblemTrace() {
			t.Errorf("%q is another finding once it is erased", quote)
		}
		for i, hunk := range hunks {
			message := []string{"Round the fee", "Reworded"}[i%2]
			if got, want := review.Occurs(erased, sources(t, hunk, message)), review.Occurs(plain, sources(t, hunk, message)); got != want {
				t.Errorf("%q in %q: got %t, want %t", quote, hunk, got, want)
			}
		}
	}
}

func TestTwoErasedFindingsStayApart(t *testing.T) {
	a, b := record.Finding{File: "fee.go", Quote: "one()", Problem: "slow"}, record.Finding{File: "fee.go", Quote: "two()", Problem: "wrong"}
	erasure.Finding(&a)
	erasure.Finding(&b)
	if review.Repeats(a, b) || review.Overlaps(a, b) || a.ProblemTrace() == b.ProblemTrace() {
		t.Error("disposing of one would dispose of the other")
	}
}
