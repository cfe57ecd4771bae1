package reviewer_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// noteLaunch stands in for a CLI. It leaves its environment and the file that it got with --settings in the home folder.
const noteLaunch = `env > "$HOME/env"
while [ $# -gt 0 ]; do [ "$1" = --settings ] && cp "$2" "$HOME/settings"; shift; done`

func (m *machine) put(path, text string) {
	m.t.Helper()
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(m.t, os.WriteFile(path, []byte(text), 0o600))
}

func TestClaudeGetsTheUsersProviderAndNoOtherSetting(t *testing.T) {
	m := newMachine(t)
	m.install("claude", noteLaunch)
	m.put(filepath.Join(m.home, ".claude/settings.json"), `{"apiKeyHelper": "./key.sh", "model": "theirs", "hooks": {"Stop": []},
		"env": {"CLAUDE_CODE_USE_BEDROCK": 1, "AWS_PROFILE": "work", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "0", "NODE_OPTIONS": "-r ./x"}}`)
	m.run("claude")

	var got struct {
		APIKeyHelper, Model string
		Env                 map[string]string
		Hooks               json.RawMessage
	}
	must(t, json.Unmarshal([]byte(m.read("settings")), &got))
	if len(got.Env) != 2 || got.Env["CLAUDE_CODE_USE_BEDROCK"] != "1" || got.Env["AWS_PROFILE"] != "work" || got.Model != "theirs" || got.Hooks != nil {
		t.Errorf("it got %+v", got)
	}
	if !strings.HasSuffix(got.APIKeyHelper, "/empty || exit; ./key.sh") {
		t.Errorf("the helper would run in the checkout: %s", got.APIKeyHelper)
	}
}

func TestAProvidersVariablesAreInherited(t *testing.T) {
	for _, c := range []struct{ cli, variable, file, text string }{
		{cli: "claude", variable: "VERTEX_REGION_CLAUDE_4_6_SONNET"},
		{cli: "codex", variable: "AWS_PROFILE"},
		{"codex", "OUR_KEY", ".codex/config.toml", `model_providers.ours = {env_key = "OUR_KEY"}`},
		{"codex", "OUR_TEAM", ".codex/config.toml", `model_providers.ours.env_http_headers = {Team = "OUR_TEAM"}`},
		{cli: "gemini", variable: "CODE_ASSIST_ENDPOINT"},
		{cli: "copilot", variable: "COPILOT_GH_HOST"},
		{cli: "opencode", variable: "ANTHROPIC_BASE_URL"},
		{"opencode", "OUR_URL", ".config/opencode/opencode.jsonc", `{"provider": {"ours": {"options": {"baseURL": "{env:OUR_URL}"}}},}`},
		{"opencode", "RARE_KEY", ".cache/opencode/models.json", `{"rare": {"env": ["RARE_KEY"]}}`},
	} {
		t.Run(c.cli+" "+c.variable, func(t *testing.T) {
			m := newMachine(t)
			m.install(c.cli, noteLaunch)
			if c.file != "" {
				m.put(filepath.Join(m.home, c.file), c.text)
			}
			t.Setenv(c.variable, "theirs")
			t.Setenv("SHOP_API_KEY", "unrelated")
			m.run(c.cli)
			if env := m.read("env"); !strings.Contains(env, c.variable+"=theirs") || strings.Contains(env, "unrelated") {
				t.Errorf("it got\n%s", env)
			}
		})
	}
}

func TestOpencodeKeepsAProviderFromItsInlineSettings(t *testing.T) {
	m := newMachine(t)
	m.install("opencode", noteLaunch)
	t.Setenv("OPENCODE_CONFIG_CONTENT", `{"model": "ours/large", "mcp": {}}`)
	m.run("opencode")
	env := m.read("env")
	if !strings.Contains(env, `"model":"ours/large"`) || !strings.Contains(env, `{"*":"deny","read"`) || strings.Contains(env, `"mcp"`) {
		t.Errorf("it got\n%s", env)
	}
}

func TestAProviderThatOnlyTheRepositorySetsRefusesTheReview(t *testing.T) {
	for _, c := range []struct{ cli, project, user, text string }{
		{"claude", ".claude/settings.local.json", ".claude/settings.json", `{"env": {"CLAUDE_CODE_USE_VERTEX": "1"}}`},
		{"claude", ".claude/settings.json", ".claude/settings.json", `{"apiKeyHelper": "key"}`},
		{"codex", ".codex/config.toml", ".codex/config.toml", `model_provider = "azure"`},
		{"gemini", ".env", ".gemini/.env", "export GOOGLE_GENAI_USE_VERTEXAI=true\n"},
		{"gemini", ".gemini/settings.json", ".gemini/settings.json", `{"security": {"auth": {"selectedType": "vertex-ai"}}}`},
		{"opencode", "opencode.json", ".config/opencode/opencode.json", `{"model": "amazon-bedrock/large"}`},
	} {
		t.Run(c.cli+" "+c.project, func(t *testing.T) {
			m := newMachine(t)
			m.install(c.cli, noteLaunch)
			m.job.WorkTree = t.TempDir()
			m.put(filepath.Join(m.job.WorkTree, c.project), c.text)
			wantFailure(t, m.run(c.cli), "error", "nothing was sent", c.project, filepath.Join(m.home, c.user))
			if _, err := os.Stat(filepath.Join(m.home, "env")); err == nil {
				t.Fatal("it was launched")
			}

			m.put(filepath.Join(m.home, c.user), c.text)
			m.run(c.cli)
			m.read("env")
		})
	}
}

func TestMalformedSettingsRefuseTheReview(t *testing.T) {
	m := newMachine(t)
	m.install("claude", noteLaunch)
	m.put(filepath.Join(m.home, ".claude/settings.json"), `{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"`)
	wantFailure(t, m.run("claude"), "error", "nothing was sent", "settings.json is malformed")
}
