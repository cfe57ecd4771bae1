package agents

import (
	"strings"
	"testing"
)

func jsonEdits() []edit {
	call := handler{Type: "command", Command: "/bin/seconder hook stop --agent claude"}
	return []edit{
		jsonServer{under: "mcpServers", entry: serverEntry{Command: "/bin/seconder", Args: []string{"mcp"}}},
		jsonHook{event: "Stop", call: " hook stop --agent claude", handler: call},
		jsonItem{"instructions", "/seconder.md"},
	}
}

func jsonSettings() []string {
	return []string{
		"{}", "{}\n", `{"z":1,"a":[]}`, `{ "z": 1 }`, "{\n\t\"z\": 1e3,\n\t\"a\": \"\\u00e9<\"\n}\n",
		"{\r\n    \"z\": 1 // why\r\n}\r\n", "// top\n{\n  \"z\": 1, /* why */\n  // more\n} // end", "{\n  // only this\n}\n", "{\"z\": 1 // why\n}",
		`{"mcpServers": {"mine": {"command": "x"}}, "instructions": ["a", "b",], "hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}`,
		"{\n  \"hooks\": {\n    \"Stop\": [\n      // none yet\n    ]\n  }\n}",
	}
}

// undone checks that an edit changes a text, once, and that drop gives every byte back.
func undone(t *testing.T, e edit, text string) {
	t.Helper()
	edited, err := e.put(text)
	if err != nil || edited == text {
		t.Fatalf("%q was not edited: %v", text, err)
	}
	if strings.Contains(text, "\r\n") && strings.Count(edited, "\n") != strings.Count(edited, "\r\n") {
		t.Errorf("line endings were mixed: %q", edited)
	}
	if again, err := e.put(edited); err != nil || again != edited {
		t.Errorf("a second edit of %q gave %q, %v", edited, again, err)
	}
	if back, err := e.drop(edited); err != nil || back != text {
		t.Errorf("%q became %q and then %q, %v", text, edited, back, err)
	}
}

func TestAnEditIsUndoneToTheByte(t *testing.T) {
	for _, e := range jsonEdits() {
		for _, text := range jsonSettings() {
			undone(t, e, text)
		}
	}
	for _, text := range []string{"", "\n", "mine", "mine\n", "mine\n\n", "# Mine\r\n\r\ntext\r\n"} {
		undone(t, block("ours\n"), text)
	}
	for _, text := range []string{"", "a = 1", "# mine\r\n[mcp_servers.mine]\r\ncommand = 'x' # why\r\n", "a = '''\n[mcp_servers.seconder]\n'''\n"} {
		undone(t, tomlServer(`/my "tools"/seconder`), text)
	}
}

func TestWhatTheUserAddedSinceStays(t *testing.T) {
	server, hook := jsonEdits()[0], jsonEdits()[1]
	const table = "[mcp_servers.seconder] # ours\ncommand = \"/old\"\nargs = [\n  \"mcp\",\n]\ntool_timeout_sec = 9\n\n[mcp_servers.seconder.env]\nA = \"1\"\n"
	for _, c := range []struct {
		change     func(string) (string, error)
		text, want string
	}{
		{server.put, `{"mcpServers":{"seconder":{"command":"/old","args":["mcp"],"trust":true}}}`,
			`{"mcpServers":{"seconder":{"command":"/bin/seconder","args":["mcp"],"trust":true}}}`},
		{hook.put, `{"hooks":{"Stop":[{"hooks":[{"command":"/old hook stop --agent claude","timeout":9}]}]}}`,
			`{"hooks":{"Stop":[{"hooks":[{"command":"/bin/seconder hook stop --agent claude","timeout":9}]}]}}`},
		{hook.drop, `{"hooks":{"Stop":[{"hooks":[{"command":"/old hook stop --agent claude"},{"command":"mine"}]}]}}`,
			`{"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]}}`},
		{server.drop, "{\"a\": 1, // why\n\"mcpServers\": {\"seconder\": {}}, \"b\": 2}", "{\"a\": 1, // why\n \"b\": 2}"},
		{tomlServer("/new").put, table, strings.Replace(table, "/old", "/new", 1)},
		{tomlServer("/new").drop, "a = 1\n\n" + table + "\n# mine\n[b]\n", "a = 1\n\n# mine\n[b]\n"},
		{block("new\n").drop, "a\n\n" + blockStart + "\nold\n" + blockEnd + "\n\nb\n", "a\n\nb\n"},
	} {
		if got, err := c.change(c.text); err != nil || got != c.want {
			t.Errorf("%q\n got %q, %v\nwant %q", c.text, got, err, c.want)
		}
	}
}

func TestAFileOfAnotherShapeIsRefused(t *testing.T) {
	for _, c := range []struct {
		edit
		text, want string
	}{
		{jsonEdits()[0], "{\n\"a\": }", "line 2"},
		{jsonEdits()[0], "[]", "no JSON object"},
		{jsonEdits()[0], `{"mcpServers": null}`, `"mcpServers" is not`},
		{jsonEdits()[1], `{"hooks": {"Stop": {}}}`, `"Stop" is not`},
		{tomlServer("/x"), "a = 1\nb = \n", "line 2"},
		{tomlServer("/x"), "mcp_servers = {mine = {command = 'x'}}\n", "[mcp_servers.NAME]"},
		{block("x\n"), blockStart + "\nmine\n", "only one of"},
		{pluginFile("/x", "stop"), "// mine", "not seconder's"},
	} {
		if _, err := c.put(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

// FuzzJSON checks that an edit leaves a file that parses, and takes nothing of the user's out of it.
func FuzzJSON(f *testing.F) {
	for _, text := range jsonSettings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, e := range jsonEdits() {
			edited, err := e.put(text)
			if err != nil || strings.Contains(text, server) || strings.Contains(text, "--agent") {
				continue
			}
			rest := edited
			for _, b := range []byte(strings.Join(strings.Fields(text), "")) {
				at := strings.IndexByte(rest, b)
				if at < 0 {
					t.Fatalf("%q lost something in %q", text, edited)
				}
				rest = rest[at+1:]
			}
			back, err := e.drop(edited)
			if _, broken := e.put(back); err != nil || broken != nil || strings.Contains(back, server) {
				t.Fatalf("%q became %q and then %q: %v, %v", text, edited, back, err, broken)
			}
		}
	})
}
