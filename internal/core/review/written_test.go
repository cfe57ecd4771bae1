package review_test

import (
	"fmt"
	"strings"
	"testing"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

func feeSources(t testing.TB) *review.Sources {
	files, err := patch.Split("diff --git a/fee.go b/fee.go\nnew file mode 100644\nindex 0000000..1111111\n--- /dev/null\n+++ b/fee.go\n" +
		"@@ -0,0 +1,3 @@\n+func Fee(total, n int) int {\n+\treturn total / n\n+}\n")
	if err != nil {
		t.Fatal(err)
	}
	return &review.Sources{Files: files, Message: "Add the fee"}
}

func TestWrittenReplies(t *testing.T) {
	for text, want := range map[string]string{
		"approve\nRisk: low, one function":                                                             "approve low",
		"\ufeff**Verdict: ROOT**\r\n**Risk:** Medium — money":                                          "approve med",
		"## Verdict\n\nApproved.\n\n- Risk: `high`":                                                    "approve high",
		"APPROVE. No issues found. Risk: low":                                                          "approve low",
		"ROOT — fixes the cause\nRisk: low-to-medium":                                                  "approve med",
		"\x1b[32mapprove\x1b[0m\n\x1b[1mRisk: \x1b[31mhigh\x1b[0m":                                     "approve high",
		"approve\nRisk: low\nRisk: high, on second thoughts":                                           "approve high",
		"approve\n> Risk: low\n```\nRisk: low\n```":                                                    "approve ",
		"approve\nRisk: not high":                                                                      "approve ",
		"Bandage: it hides the race\nRisk: low":                                                        "bandage low",
		"unsure":                                                                                       "unsure ",
		"changes\nRisk: med\n\n`total / n` panics; use `max()`":                                        "changes med total / n",
		"CHANGES: `fee.go:2` divides by `n`\n> return total / n":                                       "changes  return total / n",
		"Request changes\n1. ```go\n   total / n\n   ```\n2. \"Add the fee\" says too little":          "changes  total / n|Add the fee",
		"changes\nUse `max(n, 1)`.":                                                                    "changes ",
		`[{'file': 'fee.go', 'quote': 'total / n',},]`:                                                 "changes  total / n",
		"Mine:\n" + `{"verdict": "rejected", "risk": "critical", "issues": [{"quote": "total / n"}],}`: "changes high total / n",
		"<think>approve?</think>\nchanges\n`2\treturn total / n` panics":                               "changes  return total / n",
		"approve\nRisk: critical, it is money":                                                         "approve high",
		"approve\nRisk: low\nRisk: spicy":                                                              "approve ",
		"[]":                                                                                           "approve ",
		`[{"file": "fee.go", "quote": "total / n"}]`:                                                   "changes  total / n",
		"```json\n{\"verdict\": \"approve\", \"risk\": \"low\"}\n```":                                  "approve low",

		"Approve: only touches docs\nRisk: low, nothing high-risk": "approve low",
		"approve\nRisk: low for the docs, high for the fee":        "approve high",
		"approve\nRisk: low\nOverall risk: very high":              "approve high",
		"approve\nRisk: low-level change":                          "approve ",
		"Verdict:\u00a0approve\nRisk:\u00a0low":                    "approve low",
		"approve\nBlocking: none":                                  "approve ",

		"approve\n- Blocking: `total / n` panics":    "names something as blocking",
		"Approve: No. It divides by zero.":           "no verdict",
		"Approve,\nonce it has a guard":              "no verdict",
		"Approve: [ ]":                               "no verdict",
		"Root: n can be zero, so this must be fixed": "no verdict",
		"":                                                  "empty",
		"This is not APPROVED yet. Risk: low":               "no verdict",
		"Root cause is not fixed\nRisk: low":                "no verdict",
		"Root-cause analysis\nRisk: low":                    "no verdict",
		"Approve, once the test passes":                     "no verdict",
		"approve if it builds":                              "no verdict",
		"Approve? No.":                                      "no verdict",
		"Approved: no":                                      "no verdict",
		"> approve":                                         "no verdict",
		"Changes look good":                                 "no verdict",
		"approve\n\nVerdict: changes":                       "two differing",
		`{"verdict": "approve"} {"findings": ["n"]}`:        "is no note",
		`{"verdict": "approve", "findings": [`:              "cut off",
		`[{"quote": "q", "severity": "note"}, {"file": "fe`: "cut off",
		`I cannot agree with {"verdict": "approve", "risk": "low"}`: "no verdict",
		"approve\n" + `[{"quote": "total / n", "problem": "zero"}]`: "blocking finding in JSON",
		`{"verdict": "approve", "verdict": "changes"}`:              "changes ",
		`["approve"]`:   "is no note",
		"\xff\xfea\x00": "not UTF-8",
	} {
		reply, err := review.ParseWritten(text, "", feeSources(t))
		got := fmt.Sprint(reply.Verdict, " ", reply.Risk)
		for i, f := range reply.Findings {
			got += map[bool]string{true: " ", false: "|"}[i == 0] + f.Quote
		}
		if (err == nil && got != want) || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAGivenRiskNeverLowersTheWrittenOne(t *testing.T) {
	reply, err := review.ParseWritten("approve\nRisk: high", "low", feeSources(t))
	if err != nil || reply.Risk != record.High {
		t.Errorf("got %q, %v", reply.Risk, err)
	}
	if _, err := review.ParseWritten("[]", "tiny", feeSources(t)); err == nil {
		t.Error("tiny was taken for a risk")
	}
}

// Compiling a pattern for each line would make a long reply take minutes.
func TestALineOfProseCostsLittle(t *testing.T) {
	const lines = 1000
	text, sources := "approve\n"+strings.Repeat("Risk: low\n", lines), feeSources(t)
	allocations := testing.AllocsPerRun(1, func() { _, _ = review.ParseWritten(text, "", sources) })
	if allocations > 40*lines {
		t.Errorf("%.0f allocations for each line", allocations/lines)
	}
}

func FuzzWrittenReply(f *testing.F) {
	f.Add("**Verdict: ROOT**\nRisk: low")
	f.Add("changes\n- `total / n`\n> x\n```\n")
	f.Fuzz(func(t *testing.T, text string) {
		reply, err := review.ParseWritten(text, "", feeSources(t))
		if err == nil && !reply.Verdict.IsVerdict() {
			t.Errorf("%q gave neither a verdict nor an error", text)
		}
	})
}
