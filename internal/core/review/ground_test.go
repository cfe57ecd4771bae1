package review_test

import (
	"fmt"
	"testing"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

// edit returns a file's patch of one hunk that starts at line 10.
func edit(path, hunk string) patch.File {
	return patch.File{Path: path, Text: fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -10 +10 @@\n%s", path, hunk)}
}

func reading(files map[string]string) func(string) (string, bool) {
	return func(path string) (string, bool) {
		text, ok := files[path]
		return text, ok
	}
}

const feeHunk = " func Fee() {\n-\tcheck(n)\n+\tlog()\n+\treturn total /\r\n+\t\tn\n }\n+\tlog()\n+-x\n+rlo \u202e @admin\n"

func sources() *review.Sources {
	return &review.Sources{
		Files:     []patch.File{edit("fee.go", feeHunk), edit("b/copy.go", "+\tlog()\n"), {Path: "run", Text: "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n"}},
		Transient: []patch.File{edit(".env", "+KEY=made-up\n")},
		Message:   "Add fees\n\nAll tests pass. It calls log()",
		Read:      reading(map[string]string{"fee.go": "package shop\nfunc Fee() {\n", "caller.go": "\n\nFee(0)\n", "../outside": "secret"}),
	}
}

func TestGround(t *testing.T) {
	for name, c := range map[string]struct {
		file  string
		line  int
		quote string
		want  string
	}{
		"added, wrapped otherwise":  {"fee.go", 0, "return total/n", "added fee.go:12"},
		"with the patch's marks":    {"fee.go", 0, "+\treturn total /\\x0d\n+\t\tn", "added fee.go:12"},
		"with context":              {"./fee.go", 0, "func Fee() {\n\tlog()", "added fee.go:11"},
		"the nearest of two":        {"fee.go", 14, "log()", "added fee.go:15"},
		"the named file first":      {"b/copy.go", 14, "log()", "added b/copy.go:10"},
		"the wrong file named":      {"nosuch.go", 1, "total / n", "added fee.go:12"},
		"code that starts with -":   {"fee.go", 0, "-x", "added fee.go:16"},
		"as the prompt escapes it":  {"fee.go", 0, `rlo \u202e \@admin`, "added fee.go:17"},
		"removed":                   {"/cache/1/fee.go", 0, "-check(n)", "removed fee.go:11"},
		"both sides":                {"fee.go", 0, "-\tcheck(n)\n+\tlog()", "patch fee.go:11"},
		"a header":                  {"run", 0, "new mode 100755", "patch run:0"},
		"context alone":             {"fee.go", 0, "func Fee() {", "file fee.go:2"},
		"a file that is unchanged":  {"caller.go", 0, "Fee(0)", "file caller.go:3"},
		"the message":               {"", 0, "All tests pass.", "message :3"},
		"the message, a file named": {"fee.go", 0, "All tests pass.", "message :3"},
		"added and then removed":    {".env", 0, "KEY=made-up", "history .env:10"},

		"invented":                  {"fee.go", 12, "total * n", ""},
		"only in the prompt":        {"fee.go", 0, "Does it fix the root cause?", ""},
		"blank":                     {"fee.go", 0, " \n", ""},
		"shortened":                 {"fee.go", 0, "return ... n", ""},
		"in a file that is unnamed": {"fee.go", 0, "Fee(0)", ""},
		"outside the repository":    {"../outside", 0, "secret", ""},
	} {
		f, ok := review.Ground(record.Finding{File: c.file, Line: c.line, Quote: c.quote}, sources())
		if got := fmt.Sprintf("%s %s:%d", f.Place, f.File, f.Line); ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%s: got %s, %t, want %q", name, got, ok, c.want)
		}
		if ok && !review.Occurs(f, sources()) {
			t.Errorf("%s: the finding counts as repaired in the very change that it is about", name)
		}
	}
}

func TestAHarshQuoteIsInThePatchOrTheMessage(t *testing.T) {
	for quote, want := range map[string]bool{"package shop": false, "func Fee() {": true, "Add fees": true} {
		s := sources()
		s.Read = nil
		if f, ok := review.Ground(record.Finding{File: "fee.go", Quote: quote}, s); ok != want || ok && !review.Occurs(f, s) {
			t.Errorf("%q: got %+v, %t", quote, f, ok)
		}
	}
}

func TestOccurs(t *testing.T) {
	type change = review.Sources
	one := func(path, hunk string) []patch.File { return []patch.File{edit(path, hunk)} }
	for name, c := range map[string]struct {
		file, quote string
		next        change
		want        bool
	}{
		"fixed":                      {"fee.go", "total / n", change{Files: one("fee.go", "+return total / max(n, 1)\n")}, false},
		"only reformatted":           {"fee.go", "total / n", change{Files: one("fee.go", "+return total/n\n")}, true},
		"moved to another file":      {"fee.go", "total / n", change{Files: one("new.go", "+return total / n\n")}, true},
		"now being removed":          {"fee.go", "total / n", change{Files: one("fee.go", "-return total / n\n")}, false},
		"a guard put back":           {"fee.go", "check(n)", change{Files: one("fee.go", " check(n)\n+log()\n")}, false},
		"a guard still removed":      {"fee.go", "check(n)", change{Files: one("fee.go", "-check(n)\n+other()\n")}, true},
		"both sides, now apart":      {"fee.go", "-check(n)\n+log()", change{Files: append(one("fee.go", "-check(n)\n"), edit("new.go", "+log()\n"))}, true},
		"both sides, one undone":     {"fee.go", "-check(n)\n+log()", change{Files: one("fee.go", " check(n)\n+log()\n")}, false},
		"reworded":                   {"", "All tests pass.", change{Message: "Add fees"}, false},
		"code, the message reworded": {"fee.go", "log()", change{Files: one("fee.go", feeHunk)}, true},
		"the message, quoting code":  {"", "log()", change{Files: one("fee.go", feeHunk)}, false},
		"a caller mended":            {"caller.go", "Fee(0)", change{Read: reading(map[string]string{"caller.go": "Fee(1)"})}, false},
		"a caller deleted":           {"caller.go", "Fee(0)", change{Files: one("caller.go", "-Fee(0)\n"), Read: reading(nil)}, false},
		"a caller renamed":           {"caller.go", "Fee(0)", change{Files: append(one("caller.go", "-Fee(0)\n"), edit("new.go", "+Fee(0)\n")), Read: reading(nil)}, true},
		"a caller moved upstream":    {"caller.go", "Fee(0)", change{Read: reading(nil)}, true},
		"history rewritten":          {".env", "KEY=made-up", change{Files: one("fee.go", feeHunk)}, false},
		"history now in the result":  {".env", "KEY=made-up", change{Files: one(".env", "+KEY=made-up\n")}, true},
	} {
		f, ok := review.Ground(record.Finding{File: c.file, Quote: c.quote}, sources())
		if got := review.Occurs(f, &c.next); !ok || got != c.want {
			t.Errorf("%s: grounded %t as %+v, occurs %t", name, ok, f, got)
		}
	}
}

func FuzzAGroundedQuoteOccurs(f *testing.F) {
	f.Add("fee.go", feeHunk, "-\tcheck(n)\n+\tlog()")
	f.Add("", feeHunk, "@@ -10 +10 @@\n func Fee() {")
	f.Fuzz(func(t *testing.T, file, hunk, quote string) {
		s := sources()
		s.Files[0] = edit("fee.go", hunk)
		if found, ok := review.Ground(record.Finding{File: file, Quote: quote}, s); ok && !review.Occurs(found, s) {
			t.Errorf("%+v counts as repaired in the very change that it is about", found)
		}
	})
}

func TestOverlaps(t *testing.T) {
	disposed := record.Finding{File: "fee.go", Line: 12, Quote: "if n > 0 {\n\treturn total / n\n}"}
	for quote, want := range map[string]bool{
		"total/n": true, "+\treturn total / n\n+}\n+next()": true, "before()\nif n > 0 {\nreturn total": true,
		"}\nother()": false, "return total * n": false, "": false,
	} {
		again := record.Finding{File: "fee.go", Line: 22, Quote: quote}
		if review.Overlaps(disposed, again) != want || review.Overlaps(again, disposed) != want {
			t.Errorf("%q: want %t", quote, want)
		}
	}
	if review.Overlaps(disposed, record.Finding{File: "other.go", Quote: disposed.Quote}) {
		t.Error("findings in two files overlap")
	}
}

func TestGravest(t *testing.T) {
	status := func(id string, severity record.Severity, state record.FindingState) record.FindingStatus {
		return record.FindingStatus{Finding: record.Finding{ID: id, Severity: severity}, State: state}
	}
	var got string
	for _, f := range review.Gravest([]record.FindingStatus{status("d", record.Blocking, record.Repaired),
		status("c", record.Note, record.Open), status("a", record.Blocking, record.Disputed), status("b", record.Blocking, record.Open)}) {
		got += f.ID
	}
	if got != "abcd" {
		t.Errorf("got the order %s", got)
	}
}

func TestARepeatHasTheSameFileSeverityAndQuote(t *testing.T) {
	first := record.Finding{File: "pay.go", Severity: record.Blocking, Quote: "total / n"}
	for other, want := range map[record.Finding]bool{
		{File: "pay.go", Severity: record.Blocking, Quote: "total/n", Line: 9}: true,
		{File: "fee.go", Severity: record.Blocking, Quote: "total / n"}:        false,
		{File: "pay.go", Severity: record.Note, Quote: "total / n"}:            false,
		{File: "pay.go", Severity: record.Blocking, Quote: "total / m"}:        false,
	} {
		if review.Repeats(first, other) != want {
			t.Errorf("%+v: wanted %t", other, want)
		}
	}
}
