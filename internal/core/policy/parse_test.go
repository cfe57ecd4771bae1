package policy

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"
)

// everyKey sets each key to something other than its default.
const everyKey = `# Our rules.
mode: advise
branches: ["release/*", stable]
gate:
  push: all # even drafts
  wait: 90s
  commit: true
review:
  by:
    - codex
    - role:reviewer
  other_vendor: require
  approvals: 2
  timeout: 1h30m
  patience: 2h
  max_rounds: 3
  harsh: true
  guide: ./docs/Révision.md
  generated: [locks, "*.pb.go"]
risk:
  person_from: med
  person_paths:
    - "*.sql"
    # and all of billing
    - /billing/
  rubric: |
    Prices are high risk.
    So is #tax.
checks:
  - name: test
    run: go test ./...
  - {name: lint, run: "true"}
drive:
  merge: squash
  checks: [test]
  label: on hold
  forks: review
  sections: [{heading: Tests}]
  people: [owner]
  own_commands: true
  edited_commands: true
  stall: 1h
  expire: 2h
  remind: 3h
`

func mustParse(t *testing.T, text string) Policy {
	t.Helper()
	p, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return p
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestEveryKey(t *testing.T) {
	got, defaults := mustParse(t, everyKey), Default()
	equal(t, got, Policy{
		Mode: Advise, Branches: []string{"release/*", "stable"},
		Gate: Gate{Push: PushAll, Wait: 90 * time.Second, Commit: true},
		Review: Review{By: []string{"codex", "role:reviewer"}, OtherVendor: Require, Approvals: 2, Timeout: 90 * time.Minute,
			Patience: 2 * time.Hour, MaxRounds: 3, Harsh: true, Guide: "docs/Révision.md", Generated: []string{"locks", "*.pb.go"}},
		Risk:   Risk{PersonFrom: "med", PersonPaths: []string{"*.sql", "/billing/"}, Rubric: "Prices are high risk.\nSo is #tax.\n"},
		Checks: []Check{{"test", "go test ./..."}, {"lint", "true"}},
		Drive: Drive{Merge: "squash", Checks: []string{"test"}, Label: "on hold", Forks: "review", Sections: []Section{{"**", "Tests"}},
			People: []string{"owner"}, OwnCommands: true, EditedCommands: true, Stall: time.Hour, Expire: 2 * time.Hour, Remind: 3 * time.Hour},
	})
	for i, k := range got.keys() {
		if k.value.String() == defaults.keys()[i].value.String() {
			t.Errorf("everyKey does not set %s", k.name)
		}
	}
}

func TestDefaults(t *testing.T) {
	text, err := json.Marshal(Default())
	equal(t, err, nil)
	equal(t, string(text), `{"mode":"enforce","branches":[],"gate":{"push":"targets","commit":false,"wait":"5m"},`+
		`"review":{"by":["auto"],"other_vendor":"prefer","approvals":1,"max_rounds":5,"harsh":false,"guide":"REVIEW.md",`+
		`"generated":["locks"],"timeout":"10m","patience":"30m"},"risk":{"person_from":"high","person_paths":[],"rubric":""},"checks":[],`+
		`"drive":{"merge":"never","checks":[],"label":"hold-for-review","forks":"person","sections":[],"people":[],"own_commands":false,`+
		`"edited_commands":false,"stall":"30m","expire":"36h","remind":"6h"}}`)
	for _, text := range []string{"", "\n \n", "# nothing\n", "---\n", "{}", byteOrderMark, "review:\n  # by: [codex]\n", string(Template())} {
		equal(t, mustParse(t, text), Default())
	}
}

func TestAPolicySurvivesYAMLAndJSON(t *testing.T) {
	want := mustParse(t, everyKey)
	equal(t, mustParse(t, want.YAML()), want)
	text, err := json.Marshal(want)
	equal(t, err, nil)
	var got Policy
	equal(t, json.Unmarshal(text, &got), nil)
	equal(t, got, want)
	equal(t, mustParse(t, string(text)), want)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	crlf := strings.ReplaceAll(everyKey, "\n", "\r\n")
	for name, text := range map[string]string{
		"BOM":              byteOrderMark + everyKey,
		"CRLF":             crlf,
		"BOM and CRLF":     byteOrderMark + crlf,
		"CR":               strings.ReplaceAll(everyKey, "\n", "\r"),
		"no final newline": strings.TrimSuffix(everyKey, "\n"),
		"document marks":   "%YAML 1.2\n---\n" + everyKey + "...\n",
		"four spaces":      strings.ReplaceAll(strings.Replace(everyKey, "- name: test\n    run", "-\n    name: test\n    run", 1), "  ", "    "),
		"True":             strings.ReplaceAll(everyKey, ": true", ": True"),
		"trailing blanks":  strings.NewReplacer("advise\n", "advise \t\n", ": 2\n", ": 2\t\n", "true\n", "true \t\n", "gate:\n", "gate: \t\n").Replace(everyKey),
	} {
		t.Run(name, func(t *testing.T) { equal(t, mustParse(t, text), mustParse(t, everyKey)) })
	}
}

func TestAnErrorNamesItsLineAndCure(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		says string
	}{
		{"mode: strict", 1, "write enforce, advise or off"},
		{"mode: Enforce", 1, "did you mean enforce?"},
		{"mode:", 1, "write enforce"},
		{"Mode: off", 1, "did you mean mode?"},
		{"mode:off", 1, "a space after the colon"},
		{"mode: off\n\nmode: enforce", 3, "already set on line 1"},
		{"mode: off\n---\nmode: enforce", 3, "second YAML document"},
		{"mode: [off]", 1, "not a list"},
		{"colour: red", 1, "use mode, branches, gate, review, risk, checks or drive"},
		{"gate.push: all", 1, "under gate: write push: on an indented line"},
		{"gate:\npush: all", 2, "belongs under gate:"},
		{"gate:\n  mode: off", 2, "belongs at the top level"},
		{"gate: all", 1, "expected keys"},
		{"gate:\n\tpush: all", 2, "indent with spaces"},
		{"gate:\n  push: some", 2, "targets or all"},
		{"gate:\n  wait: 5", 2, "its unit"},
		{"gate:\n  wait: -1s", 2, "too short"},
		{"gate:\n  commit: yes", 2, "true or false"},
		{"branches: main", 1, "write it as [main]"},
		{"branches:\n  - main\n  - 'a['", 3, "not a valid glob"},
		{"branches: [refs/tags/v1]", 1, "not a branch"},
		{"branches: ['!main']", 1, "! does not work"},
		{"branches: [release/]", 1, "matches no branch"},
		{"review:\n  by: []", 2, "list is empty"},
		{"review:\n  by: [codex claude]", 2, "not a reviewer"},
		{"review:\n  by: ['role:']", 2, "not a reviewer"},
		{"review:\n  other_vendor: true", 2, "prefer or require"},
		{"review:\n  aprovals: 2", 2, "did you mean approvals?"},
		{"review:\n  approvals: 0.9", 2, "whole number"},
		{"review:\n  approvals: 0", 2, "1 or more"},
		{"review:\n  approvals: 99999999999999999999", 2, "whole number"},
		{"review:\n  max_rounds: 010", 2, "whole number"},
		{"review:\n  max-rounds: 3", 2, "did you mean max_rounds?"},
		{"review:\n  timeout: 0s", 2, "too short"},
		{"review:\n  patience: 1d", 2, "not a duration"},
		{"review:\n  harsh: 'true'", 2, "without quotes"},
		{"review:\n  guide: ../REVIEW.md", 2, "not a file in the repository"},
		{"review:\n  guide: /etc/passwd", 2, "not a file in the repository"},
		{"review:\n  generated: ['']", 2, "entry is empty"},
		{"risk:\n  person_from: medium", 2, "did you mean med?"},
		{"risk:\n  person_paths:\n    - *.sql", 3, "put the value in quotes"},
		{"risk:\n  person_paths: [./db]", 2, "leave out ./"},
		{"risk:\n  person_paths: ['db\\migrations']", 2, "separate folders with /"},
		{"risk:\n  person_paths: [“*.sql”]", 2, "straight quotes"},
		{"risk:\n  person_paths:\n    - db/\n      auth/", 3, "read as one entry"},
		{"risk:\n  person_paths:\n    - db/, auth/", 3, "read as one entry"},
		{"# pasted\nmode:\u00a0off\ngate: {}", 2, "special space (U+00A0)"},
		{"risk:\n  rubric: |\n    a\n\n    b\n  nope: 1", 6, "unknown key"},
		{"risk:\n  rubric: \"a\n    b\"\n  nope: 1", 4, "unknown key"},
		{"checks:\n  - go test", 2, "a name and a command"},
		{"checks:\n  - name: a\n    cmd: b", 3, "use name or run"},
		{"checks:\n  - {name: a, run: b}\n  - {name: a, run: c}", 3, "two checks are named"},
		{"mode: off\n<<<<<<< HEAD", 2, "merge conflict"},
		{"```yaml\nmode: off\n```", 1, "code fence"},
		{"mode: off\n# caf\xe9", 2, "save the file as UTF-8"},
		{"\xff\xfem\x00", 1, "UTF-16"},
		{"mode: off\n# \x1b[2J", 2, "control character"},
		{`"\e[2J": 1`, 1, `"\x1b[2J"`},
	} {
		for _, text := range []string{c.text, strings.ReplaceAll(c.text, "\n", "\r\n") + "\r\n"} {
			_, err := Parse([]byte(text))
			if fault, ok := errors.AsType[*Error](err); !ok || fault.Line != c.line || !strings.Contains(fault.Problem, c.says) {
				t.Errorf("%q: wanted line %d and %q, got %v", text, c.line, c.says, err)
			}
		}
	}
	_, err := Parse([]byte("\ngate: {wait: soon}"))
	equal(t, err.Error(), `.seconder.yml:2: gate.wait: "soon" is not a duration; write a number and its unit, such as 90s, 5m or 1h30m`)
}

func TestLimits(t *testing.T) {
	largest := "#" + strings.Repeat("x", MaxSize-1)
	equal(t, mustParse(t, largest), Default())
	for _, c := range [][2]string{
		{largest + "x", "limit of 8 MiB"},
		{"branches: " + strings.Repeat("[", 100_000), "nested more than 16"},
		{strings.Repeat("- ", 1000) + "a", "nested more than 16"},
		{"branches:\n" + strings.Repeat("- a\n", maxTokens), "limit of 20000"},
		{"%YAML " + strings.Repeat("[", 100_000), ".seconder.yml:1: "},
		{"a: &a [x, x]\nb: [*a, *a]", "special meaning"},
	} {
		if _, err := Parse([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.30q: wanted %q, got %v", c[0], c[1], err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyKey)
	f.Add(string(Template()))
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse([]byte(text))
		if err == nil {
			equal(t, mustParse(t, p.YAML()), p)
		} else if strings.ContainsAny(err.Error(), "\x1b\n") {
			t.Errorf("the error is not one plain line: %q", err)
		}
	})
}
