package review_test

import (
	"testing"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

func TestAQuoteIsFoundHoweverItWasCopied(t *testing.T) {
	files, err := patch.Split("diff --git a/fee.go b/fee.go\nnew file mode 100644\nindex 0000000..1111111\n--- /dev/null\n+++ b/fee.go\n" +
		"@@ -0,0 +1,3 @@\n+func Fee(total, n int) int {\n+\treturn total / max(n, 1)\n+}\n")
	if err != nil {
		t.Fatal(err)
	}
	repaired := &review.Sources{Files: files}
	for _, quote := range []string{
		"     1\tfunc Fee(total, n int) int {\n     2\t\treturn total / n",
		"1→func Fee(total, n int) int {\n2→\treturn total / n",
		"00002| \treturn total / n", "  2 │ return total / n", "2: return total / n", "L2: return total / n", "Line 2: total / n",
		"fee.go:2:\treturn total / n", "fee.go-1-func Fee(total, n int) int {\nfee.go:2:\treturn total / n", "> 2 | return total / n",
		"2. return total / n", "2 +\treturn total / n", "+2\treturn total / n", "1  2 + return total / n",
		"+func Fee(total, n int) int {\n+\treturn total / n", "> return total / n",
		"`return total / n`", "```go\nreturn total / n\n```", `"return total / n"`, `int {\n\treturn total / n`,
		"func Fee(total, n int) int {\n\t// ...\n\treturn total / n\n}", "func Fee(…) int { return total / n", "... total / n ...",
	} {
		f, ok := review.Ground(record.Finding{File: "fee.go", Quote: quote}, feeSources(t))
		if !ok || f.Place != record.InAdded || !review.Occurs(f, feeSources(t)) || review.Occurs(f, repaired) {
			t.Errorf("%q: got %+v, %t; it must stand until its line is repaired", quote, f, ok)
		}
	}
	for _, quote := range []string{"2\treturn total * n", "12 + n", "...", "func Fee(total, n int) ... total * n"} {
		if f, ok := review.Ground(record.Finding{File: "fee.go", Quote: quote}, feeSources(t)); ok || f.Quote != quote {
			t.Errorf("%q was found as %+v", quote, f)
		}
	}
}
