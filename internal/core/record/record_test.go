package record_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"seconder/internal/core/record"
)

// Ledgers outlive releases, so each of these must keep its fields for good.
func TestTheStoredFormat(t *testing.T) {
	const (
		seat = `{"kind":"agent","user":"u","agent":"claude","vendor":"anthropic","session":"s","process":{"pid":2,"start":3,"space":"b"},
			"above":[{"pid":1,"start":1}],"other_sessions":["o"],"seen":"CLAUDECODE is set"}`
		proposal = `{"target":"refs/heads/main","tip":"1","trunk":"2","head":"3","start":"4","staged":true,"dirty":true,
			"rewrite":{"replaces":"5","deletes":true},"whole":true,"branch":"work","issue":"PAY-1","summary":"s","evidence":"e"}`
		span = `"base":"1","head":"2","base_tree":"3","tree":"4","files":[{"path":"a","old":{"mode":"100644","id":"5"}}],"passing":[{"path":"b","new":{"id":"6"}}]`
	)
	for kind, fields := range map[string]string{
		"target": `"remote":"origin","branch":"refs/heads/main","baseline":"1","published":true,"previous":"","by":` + seat,
		"candidate": `"thread":"t","proposal":` + proposal + `,` + span + `,"onto":{` + span + `},"follows":[["c"]],"message":"m","patch_id":"p",
			"patch":"d","opaque":["a"],"sketch":[7],"by":` + seat + `,"authors":[` + seat + `],"vendors":["openai"]`,
		"submission": `"thread":"t","candidate":"c","by":` + seat,
		"commit":     `"commit":"1","sketch":[7],"by":` + seat,
		"landed":     `"thread":"t","candidate":"c"`,
		"assignment": `"thread":"t","candidate":"c","proposal":` + proposal,
		"claim": `"thread":"t","assignment":"a","holder":{"pid":1,"start":1},"until":"2026-01-02T00:00:00Z",
			"reviewer":{"name":"rev","vendor":"acme","unavailable":"u","blind":true},"round":"n","parts":1`,
		"checks":  `"commit":"1","tree":"2","commands":"3","results":[{"name":"test","exit_code":1,"elapsed_ms":9}],"by":` + seat,
		"history": `"kind":"close","body":{"id":"y"},"by":` + seat,
		"close":   `"thread":"t","assignment":"a"`,
		"review": `"thread":"t","candidate":"c","assignment":"a","round":"n","part":0,"parts":1,"plan":"p","provisional":true,"reviewer":"rev",
			"vendor":"acme","model":"m","session":"s","seat":` + seat + `,"outcome":"changes","cause":"c","quota":true,"risk":"med","risk_reason":"r",
			"summary":"s","findings":[{"id":"f","file":"a","line":1,"quote":"q","problem":"p","require":"r","severity":"blocking","place":"added"}],
			"dropped":1,"settled":[{"finding":"e","how":"h"}],"named":[{"path":"go.sum","why":"generated"}],"prompt":"1","reply":"2",
			"usage":{"input_tokens":1,"output_tokens":2,"cost_usd":0.5},"elapsed_ms":9`,
		"disposal": `"thread":"t","finding":"f","defect":"d","wrong":"w","by":` + seat,
		"defect":   `"title":"t","detail":"d","by":` + seat,
		"exception": `"kind":"waiver","by":` + seat + `,"reason":"r","candidate":"c","earlier":["b"],"threads":["t"],"rewrite":{"replaces":"1"},
			"until":"2026-01-02T00:00:00Z"`,
	} {
		t.Run(kind, func(t *testing.T) {
			stored, r := []byte(`{"id":"x","at":"2026-01-01T00:00:00Z",`+fields+`}`), record.New(kind)
			if err := json.Unmarshal(stored, r); err != nil {
				t.Fatal(err)
			}
			written, err := json.Marshal(r)
			var got, want map[string]any
			if err != nil || json.Unmarshal(written, &got) != nil || json.Unmarshal(stored, &want) != nil {
				t.Fatalf("written back as %s, %v", written, err)
			}
			for name, value := range want {
				if !reflect.DeepEqual(got[name], value) {
					t.Errorf("%s was written back as %v", name, got[name])
				}
			}
		})
	}
	if r := record.New("veto"); r != nil {
		t.Errorf("an unknown kind gave %T", r)
	}
}

func FuzzAPathSurvivesJSON(f *testing.F) {
	for _, name := range []string{"", "pay.go", "café", "caf\xe9", `"a"`, `"`, `a\n`, "a\n\x1b\x00", "\uFFFD"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		var back record.Path
		text, err := json.Marshal(record.Path(name))
		if err != nil || json.Unmarshal(text, &back) != nil || string(back) != name {
			t.Fatalf("%q was stored as %s and read as %q, %v", name, text, back, err)
		}
	})
}

func TestWhoActsForAnAuthor(t *testing.T) {
	process := record.Process{PID: 7, Start: 100, Space: "boot"}
	author := record.Caller{Kind: record.CallerAgent, Agent: "claude", Session: "one", Process: process}
	codex := func(session string) record.Caller {
		return record.Caller{Kind: record.CallerAgent, Agent: "codex", Session: session}
	}
	person := func(user string) record.Caller { return record.Caller{Kind: record.CallerPerson, User: user} }
	for name, c := range map[string]struct {
		seat, author record.Caller
		want         bool
	}{
		"its session, resumed":         {record.Caller{Session: "one"}, author, true},
		"a new session in its process": {record.Caller{Session: "two", Process: process}, author, true},
		"its child, by ancestry":       {record.Caller{Above: []record.Process{process}}, author, true},
		"its child, by markers":        {record.Caller{OtherSessions: []string{"one"}}, author, true},
		"a reused process id":          {record.Caller{Process: record.Process{PID: 7, Start: 200, Space: "boot"}}, author, false},
		"another Codex session":        {codex("two"), codex("one"), false},
		"nothing tells them apart":     {codex(""), codex(""), true},
		"the same person":              {person("dev"), person("dev"), true},
		"another person":               {person("ops"), person("dev"), false},
	} {
		if got := c.seat.ActsFor(c.author); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAnAssignmentIsOpenUntilItIsClosed(t *testing.T) {
	a, b := &record.Assignment{Meta: record.Meta{ID: "a"}}, &record.Assignment{Meta: record.Meta{ID: "b"}}
	set := record.Set{a, b, &record.Claim{Assignment: "b"}, &record.Close{Assignment: "a"}}
	if open := record.OpenAssignments(set); !slices.Equal(open, []*record.Assignment{b}) {
		t.Errorf("open: %v", open)
	}
	if record.Last[*record.Assignment](set) != b || record.Last[*record.Review](set) != nil || set[0] != a {
		t.Errorf("the set reads as %v", set)
	}
}

func TestAServersStaleSessionDoesNotTellItFromASandboxedShell(t *testing.T) {
	server := record.Caller{Kind: record.CallerAgent, Agent: "claude", Session: "old", Process: record.Process{PID: 7}, SessionLags: true}
	shell := record.Caller{Kind: record.CallerAgent, Agent: "claude", Session: "new"}
	if !server.ActsFor(shell) || !shell.ActsFor(server) {
		t.Error("they count as two")
	}
	if shell.Process.PID = 8; server.ActsFor(shell) {
		t.Error("another process counts as the same")
	}
}
