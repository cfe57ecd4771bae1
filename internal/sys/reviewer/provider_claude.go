package reviewer

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"seconder/internal/core/agents"
	"seconder/internal/core/shell"
)

// claudeRoutes are the variables that choose Claude Code's provider.
func claudeRoutes() []string {
	return []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_*", "ANTHROPIC_VERTEX_*", "ANTHROPIC_FOUNDRY_*", "ANTHROPIC_AWS_*",
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_MANTLE",
		"CLAUDE_CODE_USE_ANTHROPIC_*", "CLAUDE_CODE_USE_GATEWAY"}
}

// claudeSettings is one of Claude Code's files.
type claudeSettings struct {
	all settings
	env choices
}

func readClaudeSettings(path string) (claudeSettings, error) {
	var s claudeSettings
	var file struct{ Env settings }
	err := readSettings(path, func(text []byte) error {
		if err := asJSON(&s.all)(text); err != nil {
			return err
		}
		return asJSON(&file)(text)
	})
	s.env = choices{}
	for name, value := range file.Env {
		// Claude Code takes a number or a boolean for its text.
		text := string(value)
		_ = json.Unmarshal(value, &text)
		s.env[name] = text
	}
	return s, err
}

// choices returns where the file sends code, and under whose account.
func (s claudeSettings) choices() choices {
	made := choices{}
	for name, value := range s.env {
		off := strings.HasPrefix(name, "CLAUDE_CODE_USE_") && slices.Contains([]string{"0", "false"}, value)
		if named(claudeRoutes(), name) && !off {
			made[name] = value
		}
	}
	if helper, ok := s.all["apiKeyHelper"]; ok {
		made["apiKeyHelper"] = string(helper)
	}
	return made
}

// claudeProvider takes from the user's settings.json, which --restricted ignores, what chooses a provider and logs in to it.
func claudeProvider(d definition, s setting) (provider, error) {
	path := filepath.Join(settingsFolder(agents.Claude), "settings.json")
	user, err := readClaudeSettings(path)
	if err != nil {
		return provider{}, err
	}
	own := exported(claudeRoutes())
	maps.Copy(own, user.choices())
	for _, file := range s.inWorkTree(".claude/settings.json", ".claude/settings.local.json") {
		project, err := readClaudeSettings(file)
		if err != nil {
			return provider{}, err
		}
		if err := project.choices().requireOwn(own, file, "set the same in "+path); err != nil {
			return provider{}, err
		}
	}

	carried := user.all.only("forceLoginMethod", "forceLoginOrgUUID", "modelOverrides")
	if len(own) > 0 {
		// A provider may serve no other model than the one that the user named.
		maps.Copy(carried, user.all.only("model"))
	}
	for key, value := range user.all.only("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh") {
		var command string
		if err := json.Unmarshal(value, &command); err != nil {
			continue
		}
		if command != "" {
			// In the checkout, a command such as "python3 -m keys" would run the change's code.
			carried[key], _ = json.Marshal("cd " + shell.Quote(s.empty()) + " || exit; " + command) // A string always encodes.
		}
	}
	allowed := slices.Concat(d.adapter.inherits, d.Env, networkVariables())
	maps.DeleteFunc(user.env, func(name, _ string) bool { return !named(allowed, name) })
	if len(user.env) > 0 {
		carried["env"], _ = json.Marshal(user.env) // Strings always encode.
	}
	return provider{settings: carried}, nil
}
