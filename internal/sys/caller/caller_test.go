package caller

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"seconder/internal/core/record"
)

// viewOf returns the view from a terminal with env set, under ancestors that have the ids 1, 2 and
// so on. Each is written as its command line, or as "name|command line".
func viewOf(env string, ancestors ...string) view {
	v := view{self: process{terminal: true, args: []string{"/opt/gate"}}}
	v.getenv = func(name string) string {
		for _, variable := range strings.Fields(env) {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				return value
			}
		}
		return ""
	}
	for i, line := range ancestors {
		name, command, named := strings.Cut(line, "|")
		if !named {
			name, command = "", line
		}
		v.ancestors = append(v.ancestors, process{pid: i + 1, name: name, args: strings.Fields(command)})
	}
	return v
}

func TestAgentsAreKnownByTheirProcess(t *testing.T) {
	for line, want := range map[string]string{
		"claude|":                                   "claude",
		"2.1.358|claude --resume":                   "claude",
		"/lib/claude-code/bin/claude.exe -p":        "claude",
		"/vendor/bin/codex app-server":              "codex",
		"codex-x86_64-un|":                          "codex",
		"codex-linux-sandbox --sandbox-policy":      "codex",
		"node --max-old-space-size=9 /bin/gemini":   "gemini",
		"MainThread|/lib/copilot-linux-x64/copilot": "copilot",
		"/lib/bin/opencode.exe run":                 "opencode",

		"node /lib/node_modules/@google/gemini-cli/dist/index.js": "gemini",
		"node /lib/node_modules/@github/copilot-other/index.js":   "",

		"vim claude":                    "",
		"node build.js gemini":          "",
		"/home/claude/bin/tmux":         "",
		"Claude|/Applications/a/Claude": "",
		"codex-notes":                   "",
	} {
		got := viewOf("", "sh", line).caller()
		if got.Agent != want || got.IsPerson() != (want == "") {
			t.Errorf("under %q the caller is %+v, want the agent %q", line, got, want)
		}
	}
}

func TestSeatOfAnAgent(t *testing.T) {
	const claude, codex = "CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=a ", "CODEX_VERSION=1 CODEX_SESSION_ID=b CODEX_THREAD_ID=sub "
	pid := func(id int) record.Process { return record.Process{PID: id} }
	for name, c := range map[string]struct {
		view view
		want record.Caller
	}{
		"a session": {viewOf(claude, "sh", "claude", "zsh"),
			record.Caller{Agent: "claude", Vendor: "anthropic", Session: "a", Process: pid(2), Seen: "CLAUDECODE is set"}},
		"hidden ancestry": {viewOf(claude, "sh", "bwrap"),
			record.Caller{Agent: "claude", Vendor: "anthropic", Session: "a", Seen: "CLAUDECODE is set"}},
		"markers removed": {viewOf("", "sh", "claude"),
			record.Caller{Agent: "claude", Vendor: "anthropic", Process: pid(2), Seen: "it runs under claude (process 2)"}},
		"started by another agent": {viewOf(claude+codex, "codex exec", "sh", "claude"),
			record.Caller{Agent: "codex", Vendor: "openai", Session: "b", Above: []record.Process{pid(1), pid(3)}, OtherSessions: []string{"a"}, Seen: "CODEX_VERSION is set"}},
		"another agent's markers put on": {viewOf(codex, "claude"),
			record.Caller{Agent: "claude", Vendor: "anthropic", Process: pid(1), OtherSessions: []string{"b"}, Seen: "it runs under claude (process 1)"}},
		"codex with no session": {viewOf("", "codex"),
			record.Caller{Agent: "codex", Vendor: "openai", Process: pid(1), Seen: "it runs under codex (process 1)"}},
		"a CLI of many vendors": {viewOf("OPENCODE=1", "opencode"),
			record.Caller{Agent: "opencode", Process: pid(1), Seen: "OPENCODE is set"}},
	} {
		got := c.view.caller()
		if len(got.Above) == 0 {
			got.Above = nil
		}
		if c.want.Kind = record.CallerAgent; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s:\n got %#v\nwant %#v", name, got, c.want)
		}
	}
}

func TestDoubtIsNoPerson(t *testing.T) {
	hidden, detached := viewOf("", "sh"), viewOf("", "sh")
	hidden.unread, detached.self.terminal = errors.New("permission denied"), false
	for seen, v := range map[string]view{
		"ancestry cannot be read (permission denied)": hidden,
		"no controlling terminal":                     detached,
		"AI_AGENT is set":                             viewOf("AI_AGENT=other"),
		"SECONDER_REVIEWER is set":                    viewOf("SECONDER_REVIEWER=1"),
		"a reviewer that seconder launched":           viewOf("", "sh", "seconder runner"),
	} {
		if got := v.caller(); got.Kind != record.CallerProcess || !strings.Contains(got.Seen, seen) {
			t.Errorf("got %#v, want a plain process because of %q", got, seen)
		}
	}
}

func TestOnlyARunnerMakesAReviewer(t *testing.T) {
	for line, want := range map[string]bool{
		"/usr/bin/seconder runner a1": true,
		"seconder -C /shop runner":    true,
		"/opt/gate runner":            true, // the caller's own name
		"seconder review runner":      false,
		"seconder":                    false,
		"gitlab runner":               false,
	} {
		if got := viewOf("", "sh", line).reviewerSign() != ""; got != want {
			t.Errorf("under %q: inside a reviewer is %t", line, got)
		}
	}
}

func TestSandboxed(t *testing.T) {
	const offline = "CODEX_SANDBOX_NETWORK_DISABLED=1 "
	for name, c := range map[string]struct {
		view  view
		agent string
		yes   bool
		cure  string
	}{
		"codex on Linux":         {viewOf(offline, "sh", "codex|codex-linux-sandbox"), "codex", true, "prefix_rule"},
		"codex on macOS":         {viewOf(offline+"CODEX_SANDBOX=seatbelt", "codex"), "codex", true, "prefix_rule"},
		"let out by a rule":      {view: viewOf(offline, "sh", "codex")},
		"codex with the network": {view: viewOf("", "codex-linux-sandbox")},
		"claude":                 {viewOf("CLAUDECODE=1 SANDBOX_RUNTIME=1"), "claude", true, "excludedCommands"},
		"claude unconfined":      {view: viewOf("CLAUDECODE=1", "claude")},
		"the runtime alone":      {viewOf("SANDBOX_RUNTIME=1"), "", true, "outside the sandbox"},
	} {
		agent, yes := c.view.sandboxed()
		if agent != c.agent || yes != c.yes || !strings.Contains(SandboxCure(agent), c.cure) {
			t.Errorf("%s: got %q, %t, with the cure %q", name, agent, yes, SandboxCure(agent))
		}
	}
}
