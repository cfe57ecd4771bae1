package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/patch"
	"seconder/internal/core/review"
)

func created(path, content string) review.File {
	var text strings.Builder
	fmt.Fprintf(&text, "diff --git a/%s b/%[1]s\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n", path, strings.Count(content, "\n"))
	for line := range strings.Lines(content) {
		text.WriteString("+" + line)
	}
	return review.File{Path: path, Text: text.String()}
}

func lines(kB int) string { return strings.Repeat(strings.Repeat("x", 98)+"\n", kB*10) }

func TestSplitLosesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		files []review.File
		want  string
	}{
		"no file":                {nil, "[[]]"},
		"small files":            {[]review.File{created("a", lines(1)), created("b", lines(1))}, "[[a b]]"},
		"a file that fits alone": {[]review.File{created("a", lines(120)), created("b", lines(120)), created("c", lines(1))}, "[[a] [b c]]"},
		"a large file":           {[]review.File{created("a", lines(1)), created("b", lines(450)), created("c", lines(1))}, "[[a b] [b] [b c]]"},
		"one long line":          {[]review.File{created("a", strings.Repeat("é", 150_000)+"\n")}, "[[a] [a]]"},
		"escapes count":          {[]review.File{created("a", strings.Repeat("\x01", 60_000)+"\n")}, "[[a] [a]]"},
	} {
		parts, err := review.Split(c.files)
		var paths [][]string
		whole := map[string]string{}
		for _, part := range parts {
			paths = append(paths, part.Paths())
			shown := blocks(prompt(t, review.Request{Token: token, Part: part}))["UNTRUSTED PATCH"]
			for _, f := range part.Files {
				whole[f.Path] += f.Text
				if len(shown) > 201_000 || !strings.Contains(shown, patch.Escape(f.Text)) {
					t.Errorf("%s: a prompt with %d bytes of patch is too long or lacks some of %s", name, len(shown), f.Path)
				}
			}
		}
		if got := fmt.Sprint(paths); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
		if slices.ContainsFunc(c.files, func(f review.File) bool { return whole[f.Path] != f.Text }) {
			t.Errorf("%s: the pieces do not add up", name)
		}
	}
}

func TestAPieceSaysWhereItStarts(t *testing.T) {
	var numbered strings.Builder
	for n := 1; n <= 50_000; n++ {
		fmt.Fprintln(&numbered, n)
	}
	second := func(content string) patch.Line {
		parts, err := review.Split([]review.File{created("a", content)})
		if err != nil {
			t.Fatal(err)
		}
		piece := parts[1].Files[0]
		return patch.File{Text: piece.Resume + piece.Text}.Hunks()[0].Lines[0]
	}
	if line := second(numbered.String()); line.Text != fmt.Sprint(line.New) {
		t.Errorf("the second piece starts with %+v", line)
	}
	if line := second(strings.Repeat("-", 300_000) + "\n"); line.Op != '+' || line.New != 1 {
		t.Errorf("the rest of an added line is marked %q, at line %d", line.Op, line.New)
	}
}

func TestSplitStopsAtFortyParts(t *testing.T) {
	files := slices.Repeat([]review.File{created("a", lines(101))}, 41)
	if parts, err := review.Split(files[:40]); err != nil || len(parts) != 40 {
		t.Errorf("got %d parts, %v", len(parts), err)
	}
	if _, err := review.Split(files); err == nil || !strings.Contains(err.Error(), "limit of 40 review parts") {
		t.Errorf("got %v", err)
	}
}
