package agents

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func FuzzTOML(f *testing.F) {
	f.Add("model = \"o\" # mine\r\n[mcp_servers.mine]\r\ncommand = '''\n[x]'''")
	f.Add("[mcp_servers.seconder]\ncommand = \"old\"\nargs = [\"mcp\"]\n[mcp_servers.seconder.env]\nA = \"b\"\n[[other]]\na.b = [\n1]\n")
	f.Fuzz(func(t *testing.T, text string) {
		e := tomlServer("/bin/seconder")
		edited, err := e.put(text)
		if err != nil {
			return
		}
		back, err := e.drop(edited)
		if err != nil || e.program(edited) != string(e) || e.program(back) != "" {
			t.Fatalf("it became %q and then %q: %v", edited, back, err)
		}
		if was := othersSettings(t, text); !strings.Contains(text, "nan") && (!reflect.DeepEqual(was, othersSettings(t, edited)) || !reflect.DeepEqual(was, othersSettings(t, back))) {
			t.Errorf("a setting changed in %q or in %q", edited, back)
		}
	})
}

func othersSettings(t *testing.T, text string) map[string]any {
	all := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &all); err != nil {
		t.Skipf("Codex could not read %q either: %v", text, err)
	}
	if servers, ok := all["mcp_servers"].(map[string]any); ok {
		if delete(servers, server); len(servers) == 0 {
			delete(all, "mcp_servers")
		}
	}
	return all
}

func FuzzMarkdown(f *testing.F) {
	f.Add("# Rules\r\n\r\nBe kind.")
	f.Add("a\n" + blockStart + "\nold\n" + blockEnd + "\nb\n")
	f.Fuzz(func(t *testing.T, text string) {
		e := block("Run seconder review.\n")
		edited, err := e.put(text)
		if err != nil {
			return
		}
		if again, err := e.put(edited); err != nil || strings.ReplaceAll(again, "\r", "") != strings.ReplaceAll(edited, "\r", "") {
			t.Errorf("a second edit turns %q into %q: %v", edited, again, err)
		}
		if back, err := e.drop(edited); err != nil || !strings.Contains(text, blockStart) && back != text {
			t.Errorf("it became %q and then %q: %v", edited, back, err)
		}
	})
}
