package patch

import (
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// internal/git's tests also give Split what the real git prints for odd names and each kind of change.
const (
	edited = "diff --git a/pay.go b/pay.go\nindex 1..2 100644\n--- a/pay.go\n+++ b/pay.go\n" +
		"@@ -10,3 +10,3 @@ func Pay() { // @@ -1 +1 @@\n keep\n--- a/old\n+++ b/new\r\n \n" +
		"@@ -40 +40,2 @@\n-last\n\\ No newline at end of file\n+diff --git a/x b/x\n+Binary files a/x and b/x differ\n"
	binary   = "diff --git a/logo b/logo\nindex 1..2 100644\nBinary files a/logo and b/logo differ\n"
	mode     = "diff --git \"a/caf\\351\\n\" \"b/caf\\351\\n\"\nold mode 100644\nnew mode 100755\n"
	relinked = "diff --git a/a b/c b/a b/c\ndeleted file mode 100644\n--- a/a b/c\t\n+++ /dev/null\n@@ -1 +0,0 @@\n-text\n" +
		"diff --git a/a b/c b/a b/c\nnew file mode 120000\n--- /dev/null\n+++ b/a b/c\t\n@@ -0,0 +1 @@\n+target\n"
)

func TestSplit(t *testing.T) {
	want := []File{{Path: "pay.go", Text: edited}, {Path: "logo", Text: binary, Binary: true},
		{Path: "caf\xe9\n", Text: mode}, {Path: "a b/c", Text: relinked}}
	if got, err := Split(edited + binary + mode + relinked); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := Split(""); got != nil || err != nil {
		t.Errorf("an empty patch gives %v, %v", got, err)
	}
	for _, text := range []string{"prose\n" + edited, "diff --git a/old b/new\n", "diff --git \n", "diff --git a/ b/\n", `diff --git "a/\q" "b/\q"`} {
		if got, err := Split(text); err == nil {
			t.Errorf("%q is read as %+v", text, got)
		}
	}
}

func TestHunks(t *testing.T) {
	for text, want := range map[string][]Hunk{
		edited: {
			{Heading: "func Pay() { // @@ -1 +1 @@", Lines: []Line{{' ', "keep", 10, 10}, {'-', "-- a/old", 11, 0}, {'+', "++ b/new\r", 0, 11}, {' ', "", 12, 12}}},
			{Lines: []Line{{'-', "last", 40, 0}, {'+', "diff --git a/x b/x", 0, 40}, {'+', "Binary files a/x and b/x differ", 0, 41}}},
		},
		relinked: {{Lines: []Line{{'-', "text", 1, 0}}}, {Lines: []Line{{'+', "target", 0, 1}}}},
		binary:   nil,
		mode:     nil,
	} {
		if got := (File{Text: text}).Hunks(); !reflect.DeepEqual(got, want) {
			t.Errorf("the hunks of %q are %+v", text, got)
		}
	}
}

func TestChangedLeavesOutHeadersAndContext(t *testing.T) {
	var got []string
	for op, text := range (File{Text: relinked + edited}).Changed() {
		if got = append(got, string(op)+text); len(got) == 4 {
			break
		}
	}
	if want := []string{"-text", "+target", "--- a/old", "+++ b/new\r"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"a\tb\n\\n é 日本 \ufffd \u2764\ufe0f": "a\tb\n\\n é 日本 \ufffd \u2764\ufe0f",
		"\x1b[2J\r\x00\x7f":                  `\x1b[2J\x0d\x00\x7f`,
		"caf\xe9 \xe2\x80":                   `caf\xe9 \xe2\x80`,
		"\u009b\u202e\u200b\ufeff\u2028":     `\u009b\u202e\u200b\ufeff\u2028`,
		"\U000e0041\u3164\ufe00":             `\U000e0041\u3164\ufe00`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("%q is escaped as %q, want %q", text, got, want)
		}
	}
}

func TestSqueeze(t *testing.T) {
	for text, want := range map[string]string{" a\tb\r\n\u00a0c\xff ": "abc\xff", "word": "word", " \n": ""} {
		if got := Squeeze(text); got != want {
			t.Errorf("%q is squeezed to %q", text, got)
		}
	}
}

func FuzzSplitLosesNothing(f *testing.F) {
	f.Add(edited + binary + mode + relinked)
	f.Fuzz(func(t *testing.T, text string) {
		files, err := Split(text)
		var whole strings.Builder
		for _, file := range files {
			whole.WriteString(file.Text)
			file.Hunks()
		}
		if err == nil && whole.String() != text {
			t.Errorf("the files add up to %q", whole.String())
		}
	})
}

func FuzzEscapedTextIsPlain(f *testing.F) {
	f.Add("\x1b]0;title\a \xc2\x9b \xff \u202e")
	f.Fuzz(func(t *testing.T, text string) {
		got := Escape(text)
		steers := strings.ContainsFunc(got, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) && r != '\n' && r != '\t' })
		if steers || !utf8.ValidString(got) || Escape(got) != got {
			t.Errorf("got %q", got)
		}
	})
}
