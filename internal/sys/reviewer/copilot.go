package reviewer

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
)

func copilot() adapter {
	return adapter{
		name: "copilot", npm: "@github/copilot",
		login: "run `copilot login`, or set COPILOT_GITHUB_TOKEN",
		// Not COPILOT_*: with COPILOT_ALLOW_ALL, the hooks of an added folder run.
		inherits: []string{
			"COPILOT_GITHUB_TOKEN", "COPILOT_HOME", "COPILOT_MODEL", "COPILOT_OFFLINE", "COPILOT_PROVIDER_*",
			"GH_TOKEN", "GITHUB_TOKEN", "GH_HOST", "GH_CONFIG_DIR", "COPILOT_GH_HOST", "COPILOT_API_URL",
		},
		plan: planCopilot, read: readCopilot,
	}
}

const copilotUsageFile = "usage.json"

func planCopilot(s setting) launch {
	return launch{
		args: s.withModel("-C", s.empty(), "--add-dir", s.Checkout, "--output-format", "json",
			"--available-tools=view,grep,glob", "--deny-tool=write", "--deny-tool=shell", "--no-custom-instructions",
			"--disable-builtin-mcps", "--no-ask-user", "--usage-output-file", s.file(copilotUsageFile)),
		dir: s.empty(), stdin: s.directed(), env: []string{"COPILOT_AUTO_UPDATE=false"},
	}
}

type copilotEvent struct {
	Type    string `json:"type"`
	Session string `json:"sessionId"`
	Data    struct {
		Content string `json:"content"`
		Model   string `json:"model"`
		Message string `json:"message"`
		Status  int    `json:"statusCode"`
	} `json:"data"`
}

type copilotUsage struct {
	Models map[string]struct {
		Usage struct {
			Input  int64 `json:"inputTokens"`
			Output int64 `json:"outputTokens"`
		} `json:"usage"`
	} `json:"modelMetrics"`
}

// readCopilot takes the reply from the assistant's events alone: the stream also echoes the prompt.
func readCopilot(out output) (a answer) {
	complete := false
	for event := range events[copilotEvent](out.stdout) {
		switch event.Type {
		case "assistant.message":
			a.reply, a.model = event.Data.Content, event.Data.Model
			a.said = append(a.said, a.reply)
		case "session.error":
			a.problem, a.status = cmp.Or(event.Data.Message, "it reported an error"), event.Data.Status
		case "result":
			a.session, complete = event.Session, true
		}
	}
	// A review stands without its token counts.
	var usage copilotUsage
	if text, err := os.ReadFile(filepath.Join(out.scratch, copilotUsageFile)); err == nil && json.Unmarshal(text, &usage) == nil {
		for _, model := range usage.Models {
			a.usage.InputTokens += model.Usage.Input
			a.usage.OutputTokens += model.Usage.Output
		}
	}
	if !complete {
		return out.incomplete(a)
	}
	return a
}
