package reviewer

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"seconder/internal/core/agents"
	"seconder/internal/core/record"
)

func copilot() adapter {
	return adapter{
		cli:   agents.Named(agents.Copilot),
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
func readCopilot(out output) answer {
	var a answer
	complete := false
	for event := range events[copilotEvent](out.stdout) {
		switch event.Type {
		case "assistant.message":
			a.reply, a.model = event.Data.Content, event.Data.Model
			a.said = append(a.said, a.reply)
		case "session.error":
			a.problem = cmp.Or(event.Data.Message, "it reported an error")
			a.status = event.Data.Status
		case "result":
			a.session, complete = event.Session, true
		}
	}
	a.usage = readCopilotUsage(out.scratch)
	if !complete {
		return out.incomplete(a)
	}
	return a
}

// readCopilotUsage returns zeros where the file cannot be read, since a review stands without its token counts.
func readCopilotUsage(scratch string) record.Usage {
	text, err := os.ReadFile(filepath.Join(scratch, copilotUsageFile))
	if err != nil {
		return record.Usage{}
	}
	var file copilotUsage
	if err := json.Unmarshal(text, &file); err != nil {
		return record.Usage{}
	}
	var total record.Usage
	for _, model := range file.Models {
		total.InputTokens += model.Usage.Input
		total.OutputTokens += model.Usage.Output
	}
	return total
}
