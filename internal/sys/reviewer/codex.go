package reviewer

import (
	"cmp"
	"strconv"

	"seconder/internal/core/agents"
)

func codex() adapter {
	return adapter{
		cli:   agents.Named(agents.Codex),
		login: "run `codex login`, or set CODEX_API_KEY",
		inherits: []string{
			"OPENAI_*", "AZURE_OPENAI_*", "AWS_*", "CODEX_HOME", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN",
			"CODEX_CA_CERTIFICATE", "CODEX_OSS_*",
		},
		provider: codexProvider, plan: planCodex, read: readCodex,
	}
}

// planCodex starts outside the checkout, whose AGENTS.md and skills Codex would load.
// Without --ignore-rules, a command that the user once allowed runs outside the read-only sandbox.
func planCodex(s setting) launch {
	args := s.withModel("exec", "--json", "--sandbox", "read-only", "-c", "approval_policy=never",
		"--ephemeral", "--ignore-rules", "-C", s.empty(), "--skip-git-repo-check",
		"-c", "features.hooks=false", "-c", "features.unbounded_connection_retries=false")
	if len(s.Schema) > 0 {
		args = append(args, "--output-schema", s.file("schema.json"))
	}
	return launch{args: append(args, "-"), dir: s.empty(), stdin: s.directed(), files: map[string][]byte{"schema.json": s.Schema}}
}

type codexEvent struct {
	Type   string `json:"type"`
	Thread string `json:"thread_id"`
	Item   struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"item"`
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

var codexStatus = pattern(`status:? (\d{3})\b`)

// readCodex passes over events of type "error", which also announce mere retries.
func readCodex(out output) answer {
	var a answer
	complete := false
	for event := range events[codexEvent](out.stdout) {
		switch event.Type {
		case "thread.started":
			a.session = event.Thread
		case "item.completed":
			if event.Item.Type == "agent_message" {
				a.reply = event.Item.Text
				a.said = append(a.said, event.Item.Text)
			}
		case "turn.completed":
			complete = true
			a.usage.InputTokens, a.usage.OutputTokens = event.Usage.Input, event.Usage.Output
		case "turn.failed":
			a.problem = cmp.Or(event.Error.Message, "it reported an error")
			if match := codexStatus().FindStringSubmatch(a.problem); match != nil {
				a.status, _ = strconv.Atoi(match[1])
			}
		}
	}
	if !complete {
		return out.incomplete(a)
	}
	return a
}
