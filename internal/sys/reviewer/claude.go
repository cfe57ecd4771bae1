package reviewer

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"strings"

	"seconder/internal/core/agents"
)

func claude() adapter {
	return adapter{
		cli:   agents.Named(agents.Claude),
		login: "run `claude auth login`, or set ANTHROPIC_API_KEY",
		inherits: []string{
			"ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING",
			"AWS_*", "CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT",
			"CLOUDSDK_*", "VERTEX_REGION_*",
			"AZURE_CLIENT_*", "AZURE_TENANT_ID", "AZURE_FEDERATED_TOKEN_FILE", "AZURE_AUTHORITY_HOST", "AZURE_CONFIG_DIR",
			"CLAUDE_CODE_CLIENT_*", "CLAUDE_CODE_CERT_STORE", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
			"CLAUDE_SECURESTORAGE_CONFIG_DIR",
		},
		provider: claudeProvider, plan: planClaude, read: readClaude,
	}
}

// planClaude relies on --restricted and --strict-mcp-config to ignore the checkout's hooks,
// settings and instructions. --bare would too, but it also ignores a subscription's login.
func planClaude(s setting) launch {
	args := s.withModel("-p", "--output-format", "json", "--restricted", "--strict-mcp-config",
		"--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--no-session-persistence")
	if len(s.Schema) > 0 {
		args = append(args, "--json-schema", string(s.Schema))
	}
	files := map[string][]byte{}
	if len(s.provider.settings) > 0 {
		// They go in a file, since they may hold a key and any user can read a program's arguments.
		files["settings.json"], _ = json.Marshal(s.provider.settings) // They were read as JSON.
		args = append(args, "--settings", s.file("settings.json"))
	}
	return launch{args: args, dir: s.Checkout, stdin: s.Prompt, files: files, env: []string{
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or an @path in the patch attaches that file
		"DISABLE_AUTOUPDATER=1",
		// By default it retries a bad key for three minutes, while the next reviewer waits.
		"CLAUDE_CODE_MAX_RETRIES=" + cmp.Or(os.Getenv("CLAUDE_CODE_MAX_RETRIES"), "4"),
	}}
}

type claudeResult struct {
	Type       string          `json:"type"`
	Subtype    string          `json:"subtype"`
	IsError    bool            `json:"is_error"`
	Status     int             `json:"api_error_status"`
	APIError   string          `json:"api_error"`
	Errors     []string        `json:"errors"`
	Result     string          `json:"result"`
	Structured json.RawMessage `json:"structured_output"`
	Session    string          `json:"session_id"`
	Cost       float64         `json:"total_cost_usd"`
	Models     map[string]struct {
		Input      int64 `json:"inputTokens"`
		CacheRead  int64 `json:"cacheReadInputTokens"`
		CacheWrite int64 `json:"cacheCreationInputTokens"`
		Output     int64 `json:"outputTokens"`
	} `json:"modelUsage"`
}

func readClaude(out output) answer {
	var result claudeResult
	for event := range events[claudeResult](out.stdout) {
		if event.Type == "result" {
			result = event
		}
	}
	if result.Type == "" {
		return out.incomplete(answer{said: []string{string(out.stdout)}})
	}
	a := answer{reply: result.Result, session: result.Session}
	if len(result.Structured) > 0 && string(result.Structured) != "null" {
		a.reply = string(result.Structured)
	}
	a.said = []string{a.reply}
	a.withheld = result.Subtype == "error_max_structured_output_retries"
	written := map[string]int64{}
	for model, tokens := range result.Models {
		a.usage.InputTokens += tokens.Input + tokens.CacheRead + tokens.CacheWrite
		a.usage.OutputTokens += tokens.Output
		written[model] = tokens.Output
	}
	a.model = busiest(written)
	a.usage.CostUSD = result.Cost
	// The subtype says "success" after an API error too.
	if result.IsError || result.Subtype != "success" {
		a.problem = cmp.Or(result.Result, strings.Join(result.Errors, "; "), "it reported an error")
		a.status = result.Status
		if result.APIError == "no_credential" {
			a.status = http.StatusUnauthorized
		}
	}
	return a
}
