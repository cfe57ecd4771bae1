package agents

import "testing"

func TestAVariableMovesTheSettings(t *testing.T) {
	for _, c := range []struct{ name, variable, usual, moved string }{
		{Claude, "CLAUDE_CONFIG_DIR", "/home/.claude", "/moved"},
		{Codex, "CODEX_HOME", "/home/.codex", "/moved"},
		{Gemini, "GEMINI_CLI_HOME", "/home/.gemini", "/moved/.gemini"},
		{Copilot, "COPILOT_HOME", "/home/.copilot", "/moved"},
		{Opencode, "XDG_CONFIG_HOME", "/home/.config/opencode", "/moved/opencode"},
	} {
		env := map[string]string{"HOME": "/home"}
		getenv := func(name string) string { return env[name] }
		if got := Named(c.name).Folder.Path(getenv); got != c.usual {
			t.Errorf("%s keeps its settings in %s, want %s", c.name, got, c.usual)
		}
		env[c.variable] = "/moved"
		if got := Named(c.name).Folder.Path(getenv); got != c.moved {
			t.Errorf("with %s, %s keeps its settings in %s, want %s", c.variable, c.name, got, c.moved)
		}
	}
}
