package policy

import (
	"slices"
	"strings"
	"testing"
)

func TestSetChangesOnlyTheValue(t *testing.T) {
	for _, c := range []struct{ before, key, value, after string }{
		{"", "mode", "advise", "mode: advise\n"},
		{"", "mode", "off", "mode: \"off\"\n"},
		{"# ours\n", "gate.push", "all", "# ours\ngate:\n  push: all\n"},
		{"# a\nmode: enforce # b\n\n# c\n", "mode", "advise", "# a\nmode: advise # b\n\n# c\n"},
		{"mode: strict", "mode", "advise", "mode: advise"},
		{"gate:\n    wait: 1m # a\n# b\nmode: off\n", "gate.push", "all", "gate:\n    wait: 1m # a\n    push: all\n# b\nmode: off\n"},
		{"gate: # a\nmode: off\n", "gate.push", "all", "gate: # a\n  push: all\nmode: off\n"},
		{"gate: {wait: 1m} # a\n", "gate.push", "all", "gate: {wait: 1m, push: all} # a\n"},
		{"{mode: off}\n", "gate.push", "all", "{mode: off, gate: {push: all}}\n"},
		{"branches:\n  - a # one\n  # two\n  - b\nmode: off\n", "branches", "c", "branches: [c]\n  # one\n  # two\nmode: off\n"},
		{"risk:\n  rubric: |\n    # text\n    more\n# a\n", "risk.rubric", "no: #1", "risk:\n  rubric: \"no: #1\"\n# a\n"},
		{"branches: []\n", "branches", "v{1,2}/*, b", "branches: [\"v{1,2}/*\", b]\n"},
		{"branches: [a]\n", "branches", "", "branches: []\n"},
		{"", "risk.person_paths", "*.sql, db/", "risk:\n  person_paths: [\"*.sql\", db/]\n"},
		{"", "checks", "[{name: t, run: go test}]", "checks: [{name: t, run: \"go test\"}]\n"},
		{byteOrderMark + "# é\r\nmode: off\r\n", "gate.push", "all", byteOrderMark + "# é\r\nmode: off\r\ngate:\r\n  push: all\r\n"},
		{"# a\r\nmode: off\n# b\r\n", "mode", "advise", "# a\r\nmode: advise\n# b\r\n"},
	} {
		got, err := Set([]byte(c.before), c.key, c.value)
		if err != nil || string(got) != c.after {
			t.Errorf("%s=%s in %q:\ngot  %q, %v\nwant %q", c.key, c.value, c.before, got, err, c.after)
		}
	}
}

func comments(text string) (found []string) {
	for line := range strings.Lines(text) {
		if _, comment, ok := strings.Cut(line, "# "); ok {
			found = append(found, comment)
		}
	}
	return found
}

func TestSetEveryKeyAndKeepEveryComment(t *testing.T) {
	for _, c := range []struct {
		text string
		want Policy
	}{{"", mustParse(t, everyKey)}, {string(Template()), mustParse(t, everyKey)}, {everyKey, Default()}} {
		text := []byte(c.text)
		for _, k := range slices.Backward(c.want.keys()) {
			typed := k.value.String()
			if p, ok := k.value.(prose); ok {
				typed = *p.to
			}
			var err error
			if text, err = Set(text, k.name, typed); err != nil {
				t.Fatal(err)
			}
		}
		equal(t, mustParse(t, string(text)), c.want)
		equal(t, comments(string(text)), comments(c.text))
	}
}

func TestSetRefuses(t *testing.T) {
	for _, c := range []struct{ text, key, value, says string }{
		{"", "push", "all", "did you mean gate.push?"},
		{"", "Gate.Push", "all", "did you mean gate.push?"},
		{"", "gate", "all", "gate.push or gate.wait or gate.commit"},
		{"", "colour", "red", "seconder policy show"},
		{"", "mode", "", "value is empty"},
		{"", "mode", "off\nbranches: [a]", "mode: "},
		{"", "review.approvals", "two", "whole number"},
		{"", "risk.rubric", "caf\xe9", "not UTF-8"},
		{"", "review.by", "", "list is empty"},
		{"gate:\n  wait: soon\n", "mode", "off", ".seconder.yml:2: gate.wait"},
		{"mode: off\nmode: off\n", "mode", "advise", "already set"},
		{"branches: [a\n", "mode", "off", "not valid YAML"},
	} {
		if got, err := Set([]byte(c.text), c.key, c.value); got != nil || err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s=%q in %q: wanted %q, got %q, %v", c.key, c.value, c.text, c.says, got, err)
		}
	}
}

// Whatever the layout and the text, Set changes the one key or refuses.
func FuzzSet(f *testing.F) {
	f.Add(everyKey, "a\"b\\c\n\t# d: e\x1b\u2028")
	f.Add(string(Template()), "*a")
	f.Add("{risk: {rubric: 'a''b', # c\n person_from: low}}", "")
	f.Fuzz(func(t *testing.T, text, rubric string) {
		edited, err := Set([]byte(text), "risk.rubric", rubric)
		want, broken := Parse([]byte(text))
		if err == nil && broken == nil {
			want.Risk.Rubric = rubric
			equal(t, mustParse(t, string(edited)), want)
		}
	})
}
