package council

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

// packet writes a valid packet. A later key replaces an earlier one, so more can change any field.
func packet(id, objective string, more ...string) string {
	text, _ := json.Marshal(objective)
	return fmt.Sprintf(`{"lane": %[1]q, "work": {"objective": %[2]s, "writeScope": [%[1]q], "base": "main", "branch": "w/%[1]s"},
"reporting": {"evidence": ["head sha"], "onBlocked": "stop"}%[3]s}`, id, text, strings.Join(append([]string{""}, more...), ", "))
}

func scoped(id string, scopes ...string) string {
	text, _ := json.Marshal(scopes)
	return packet(id, "", fmt.Sprintf(`"work": {"writeScope": %s, "base": "main", "branch": "w/%s"}`, text, id))
}

func set(packets ...string) string { return `{"lanes": [` + strings.Join(packets, ",\n") + "]}" }

func check(t testing.TB, plan string) Result {
	t.Helper()
	r, err := Check([]byte(plan), Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, plan)
	}
	return r
}

const (
	address  = `"address": {"threadId": "t-1", "hostId": "local:1"}`
	creation = `"creation": {"provisionalId": "p", "hostId": "h", "requestedAt": "2026-01-31T09:30:00Z"}`
)

func TestFieldRules(t *testing.T) {
	requested := func(at string) string {
		return `"mode": "pending", ` + strings.Replace(creation, "2026-01-31T09:30:00Z", at, 1)
	}
	// Each error is given by its start, and several are joined by a bar.
	for more, want := range map[string]string{
		`"unknown": 1, "Lane": 2`:                "",
		`"lane": "\u0085"`:                       "",
		`"lane": " \ufeff"`:                      "lane is blank",
		`"mode": null`:                           "mode is null",
		`"mode": "Bound"`:                        `mode is "Bound"`,
		`"mode": " bound ", ` + address:          "",
		`"mode": "bound"`:                        "address is missing",
		`"address": {}`:                          "address.threadId is missing|address.hostId is missing",
		`"address": "x"`:                         "",
		`"mode": "dispatch", "address": {}`:      "",
		`"mode": "dispatch", ` + address:         "address must hold no id",
		`"mode": "dispatch", ` + creation:        "creation must be absent",
		creation + ", " + address:                "creation needs a mode",
		`"mode": "pending"`:                      "creation is missing",
		`"mode": "bound", "creation": null`:      "creation is null|address is missing",
		requested("2024-02-29T23:59:59.123Z"):    "",
		requested("2026-02-29T00:00:00Z"):        "creation.requestedAt",
		requested("2026-01-31T09:30:00.12Z"):     "creation.requestedAt",
		requested("2026-01-31T09:30:00+00:00"):   "creation.requestedAt",
		requested(" 2026-01-31T09:30:00Z"):       "creation.requestedAt",
		`"work": [], "reporting": 1`:             "work is an empty array|reporting is a number",
		`"reporting": {"evidence": ["a", 1]}`:    "reporting.evidence[1] is a number|reporting.onBlocked is missing",
		`"authority": "all"`:                     `authority is "all"`,
		`"authority": {"push": null}`:            "authority.push is null",
		`"authority": {"loop": true}`:            "work.criteria is missing",
		`"authority": {"openPr": true}`:          "authority.openPr needs",
		`"authority": {"merge": true}`:           "authority.mergeTarget is missing|authority.merge needs",
		`"authority": {"mergeTarget": "w/a"}`:    "authority.mergeTarget needs",
		`"authority": {"mergeTarget": 1}`:        "",
		`"authority": {"outbound": []}`:          "",
		`"authority": {"outbound": null}`:        "authority.outbound is null",
		`"lanes": {}, "lane": 1`:                 "lane is a number|lanes is an object",
		`"work": {"write_scope": [], "base": 1}`: `work.writeScope is missing ("write_scope"|work.base|work.branch`,

		`"mode": "pending", "address": null, ` + creation:                                            "address must be absent",
		`"mode": "bound", "address": {"threadId": "p", "hostId": "h"}, ` + creation:                  "creation.provisionalId must differ",
		`"address": {"threadId": "a.b", "hostId": "h", "provisionalId": "a.b", "clientThreadId": 0}`: "address.threadId is|address.clientThreadId|address.provisionalId must differ",
		`"authority": {"merge": true, "push": true, "mergeTarget": "w/a"}`:                           "",
		`"authority": {"merge": true, "push": true, "mergeTarget": "main"}`:                          `authority.mergeTarget is "main"`,
		`"authority": {"outbound": ["pay", "pay", "pr", "fly"]}`:                                     `authority.outbound[1] repeats|authority.outbound[2] is "pr", which has|authority.outbound[3]`,
	} {
		r, starts := check(t, packet("a", "Tidy", more)), strings.FieldsFunc(want, func(r rune) bool { return r == '|' })
		matches := len(r.Errors) == len(starts) && r.OK == (want == "") && (r.Resolved != nil) == r.OK && (r.Council != nil) == r.OK
		for i := 0; matches && i < len(starts); i++ {
			matches = strings.HasPrefix(r.Errors[i], starts[i])
		}
		if !matches {
			t.Errorf("%s: want %q, got %q", more, starts, r.Errors)
		}
	}
}

func TestScopes(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{".", "src", "overlaps"}, {"src/**", "src/x.go", "overlaps"}, {`src\a\`, "./src//b/../a/x", "overlaps"},
		{"**/*.md", "src", "overlaps"}, {"src/*/x.go", "src/a", "overlaps"}, {"src/a*", "src/*b", "overlaps"},
		{"src", "src2", ""}, {"src", "Src", ""}, {"*.md", "src", ""}, {"src/*.go", "src/*.md", ""}, {"app/[id]", "app/i", ""},
		{"../../src", "src", "outside"}, {"a/../..", "b", "outside"}, {"/etc", "b", "absolute"}, {`C:\src`, "b", "absolute"},
		{"src/{a,b}", "b", "braces"},
	} {
		for _, plan := range []string{set(scoped("a", c.a), scoped("b", c.b)), set(scoped("a", c.b), scoped("b", c.a))} {
			if r := check(t, plan); r.OK != (c.want == "") || !strings.Contains(strings.Join(r.Errors, ""), c.want) {
				t.Errorf("%s and %s: want %q, got %q", c.a, c.b, c.want, r.Errors)
			}
		}
	}
}

func TestCrossChecks(t *testing.T) {
	r := check(t, set(scoped("a", "x", "x/y"), scoped("bad", "x", ""), scoped("a", "z"), scoped("b", "x"), scoped("c", "z/1")))
	want := []string{"lanes[1]: work.writeScope[1]", `lanes[2]: lane "a" is a duplicate`, "lanes[2]: work.branch", "lanes[4]: work.writeScope[0]"}
	for i, start := range want {
		if len(r.Errors) != len(want) || !strings.HasPrefix(r.Errors[i], start) {
			t.Fatalf("want %q, got %q", want, r.Errors)
		}
	}
}

func TestAWideFolderKeepsEveryClaim(t *testing.T) {
	var files []string
	for i := range 90 {
		files = append(files, fmt.Sprint("src/", i))
	}
	if r := check(t, set(scoped("a", files...), scoped("b", files...), scoped("c", "src/90"))); len(r.Errors) != len(files) {
		t.Errorf("want an overlap for each file, got %q", r.Errors)
	}
}

func TestLimits(t *testing.T) {
	colliding := make([]string, MaxLanes)
	for i := range colliding {
		colliding[i] = scoped(fmt.Sprint("l", i), ".")
	}
	if r := check(t, set(colliding...)); len(r.Errors) != maxErrors+1 || !strings.Contains(r.Errors[maxErrors], "more errors") {
		t.Errorf("got %d errors", len(r.Errors))
	}
	one := packet("a", "Tidy")
	check(t, one+strings.Repeat(" ", MaxBytes-len(one)))
	for plan, want := range map[string]string{set(append(colliding, "1")...): "10000 lanes", one + strings.Repeat(" ", MaxBytes): "8 MiB"} {
		if _, err := Check([]byte(plan), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestBrokenJSONHasAPlace(t *testing.T) {
	for plan, want := range map[string]string{
		"{\n \"한\": 1,}": "line 2, column 9:", "{\n \"a\": [\n": "line 2, column 8:", "{} {}": "line 1, column 4:",
		"{\n\"caf\xe9\"": "line 2, column 5: the byte 0xE9", " \n": "the plan is empty",
	} {
		for _, saved := range []string{plan, "\ufeff" + strings.ReplaceAll(plan, "\n", "\r\n")} {
			if _, err := Check([]byte(saved), Options{}); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%q: want %q, got %v", saved, want, err)
			}
		}
	}
}

func TestHowAPlanIsSavedChangesNothing(t *testing.T) {
	plan := set(packet("a", "캐시 테스트 고치기"), packet("b", "캐시 테스트 고치기!"))
	windows, wide := "\ufeff"+strings.ReplaceAll(plan, "\n", "\r\n"), []byte{}
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{windows, string(wide)} {
		if got, want := check(t, saved), check(t, plan); !reflect.DeepEqual(got, want) {
			t.Errorf("want %+v, got %+v", want, got)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(set(packet("a", "Fix #12 in C++ v1.2"), packet("b", "Deploy PROJ-7", address), scoped("c", "src/**", `x\*.go`)))
	f.Add(packet("a", "배포", `"mode": "pending"`, creation, `"authority": {"loop": true, "outbound": ["pay"]}`))
	f.Add("\xff\xfe[\x00]\x00")
	f.Fuzz(func(t *testing.T, plan string) {
		r, err := Check([]byte(plan), Options{})
		if err != nil {
			return
		}
		if again := check(t, plan); !reflect.DeepEqual(r, again) {
			t.Fatalf("two runs differ: %+v, %+v", r, again)
		}
		if _, err := json.Marshal(r); err != nil || r.OK != (len(r.Errors) == 0) || r.OK != (r.Council != nil) || len(r.Errors) > maxErrors+1 {
			t.Fatalf("%+v, %v", r, err)
		}
		if c := r.Council; c != nil && (len(c.Verdicts) != len(c.Pass)+len(c.Hold)+len(c.Reject)+len(c.NotEvaluated) || r.Lanes != nil && *r.Lanes != len(c.Verdicts)) {
			t.Fatalf("a lane has no verdict: %+v", c)
		}
	})
}
