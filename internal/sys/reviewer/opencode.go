package reviewer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"

	"seconder/internal/core/agents"
)

func opencode() adapter {
	return adapter{
		cli:   agents.Named(agents.Opencode),
		login: "run `opencode auth login`",
		inherits: []string{
			"OPENCODE_API_KEY", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_DISABLE_*",
			"ANTHROPIC_*", "OPENAI_*", "AWS_*", "AZURE_*", "GOOGLE_*", "VERTEX_*", "GEMINI_API_KEY", "OPENROUTER_API_KEY",
			"GROQ_API_KEY", "DEEPSEEK_API_KEY", "MISTRAL_API_KEY", "XAI_API_KEY",
		},
		provider: opencodeProvider, plan: planOpencode, read: readOpencode,
	}
}

// opencodeAgent is an agent of the gate's own, since the plan agent can run commands and a user's
// permissions override general ones. The last rule that matches wins, so the order matters.
const opencodeAgent = `{"seconder-review":{"mode":"primary","permission":` +
	`{"*":"deny","read":"allow","grep":"allow","glob":"allow","external_directory":{%s:"allow"}}}}`

// planOpencode starts outside the checkout, where its plugins would run in spite of --pure.
func planOpencode(s setting) launch {
	readable, _ := json.Marshal(s.Checkout + "/*") // A string always encodes.
	content := settings{"agent": fmt.Appendf(nil, opencodeAgent, readable)}
	maps.Copy(content, s.provider.settings)
	inline, _ := json.Marshal(content) // Each value is JSON.
	return launch{
		args: s.withModel("run", "--pure", "--agent", "seconder-review", "--format", "json", "--title", "seconder review"),
		dir:  s.empty(), stdin: s.directed(),
		env: []string{
			"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_CONFIG_CONTENT=" + string(inline),
		},
	}
}

type opencodeEvent struct {
	Type    string `json:"type"`
	Session string `json:"sessionID"`
	Part    struct {
		Text   string  `json:"text"`
		Cost   float64 `json:"cost"`
		Tokens struct {
			Input     int64 `json:"input"`
			Output    int64 `json:"output"`
			Reasoning int64 `json:"reasoning"`
			Cache     struct {
				Read  int64 `json:"read"`
				Write int64 `json:"write"`
			} `json:"cache"`
		} `json:"tokens"`
	} `json:"part"`
	Error struct {
		Name string `json:"name"`
		Data struct {
			Message string `json:"message"`
			Status  int    `json:"statusCode"`
		} `json:"data"`
	} `json:"error"`
}

func readOpencode(out output) answer {
	var a answer
	complete := false
	for event := range events[opencodeEvent](out.stdout) {
		a.session = cmp.Or(a.session, event.Session)
		switch event.Type {
		case "step_start":
			complete = false
		case "text":
			a.reply = event.Part.Text
			a.said = append(a.said, event.Part.Text)
		case "step_finish":
			complete = true
			tokens := event.Part.Tokens
			a.usage.InputTokens += tokens.Input + tokens.Cache.Read + tokens.Cache.Write
			a.usage.OutputTokens += tokens.Output + tokens.Reasoning
			a.usage.CostUSD += event.Part.Cost
		case "error":
			a.problem = cmp.Or(event.Error.Data.Message, event.Error.Name, "it reported an error")
			a.status = event.Error.Data.Status
		}
	}
	if !complete {
		return out.incomplete(a)
	}
	return a
}
