package reviewer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"strings"

	"seconder/internal/core/agents"
)

// gemini is blind: given the checkout in any way, it loads the GEMINI.md that the change may have written.
func gemini() adapter {
	return adapter{
		cli:   agents.Named(agents.Gemini),
		blind: true,
		login: "run `gemini` and sign in, or set GEMINI_API_KEY",
		inherits: []string{
			"GOOGLE_*", "GEMINI_API_KEY", "GEMINI_MODEL", "GEMINI_CLI_HOME", "GEMINI_API_KEY_AUTH_MECHANISM",
			"GEMINI_DEFAULT_AUTH_TYPE", "GEMINI_CLI_CUSTOM_HEADERS", "GEMINI_CLI_USE_COMPUTE_ADC",
			"GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
			"GEMINI_FORCE_FILE_STORAGE", "GEMINI_FORCE_ENCRYPTED_FILE_STORAGE", "CODE_ASSIST_*", "CLOUD_SHELL", "CLOUDSDK_*",
		},
		provider: geminiProvider, plan: planGemini, read: readGemini,
	}
}

// geminiPolicy stands in for plan mode, which a model can leave when nobody is there to ask.
const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = ["read_file", "grep_search", "glob", "list_directory"]
decision = "allow"
priority = 950
`

func planGemini(s setting) launch {
	return launch{
		args: s.withModel("--skip-trust", "-o", "json", "-e", "none", "--allowed-mcp-server-names", "none",
			"--policy", s.file("readonly.toml"), "-p", "Follow the instructions above."),
		dir: s.empty(), stdin: s.Prompt,
		files: map[string][]byte{"readonly.toml": []byte(geminiPolicy)},
	}
}

type geminiResult struct {
	Session  string `json:"session_id"`
	Response string `json:"response"`
	Stats    struct {
		Models map[string]struct {
			Tokens struct {
				Prompt     int64 `json:"prompt"`
				Candidates int64 `json:"candidates"`
				Thoughts   int64 `json:"thoughts"`
			} `json:"tokens"`
		} `json:"models"`
	} `json:"stats"`
	Error *struct {
		Message string `json:"message"`
		// Code is an HTTP status, an exit status or a word.
		Code any `json:"code"`
	} `json:"error"`
}

const geminiNoLogin = 41

func readGemini(out output) answer {
	var a answer
	result, found := lastGeminiResult(out.stdout)
	if !found {
		// A failure's object ends stderr, after the stack traces.
		result, _ = lastGeminiResult(out.stderr)
		found = result.Error != nil
	}
	exit, _ := errors.AsType[*exec.ExitError](out.exit)
	if exit != nil && exit.ExitCode() == geminiNoLogin {
		a = answer{problem: complaint(strings.TrimSpace(string(out.stderr))), status: http.StatusUnauthorized}
	}
	if !found {
		a.said = []string{string(out.stdout)}
		return out.incomplete(a)
	}
	a.reply, a.session = result.Response, result.Session
	a.said = []string{result.Response}
	written := map[string]int64{}
	for model, stats := range result.Stats.Models {
		written[model] = stats.Tokens.Candidates + stats.Tokens.Thoughts
		a.usage.InputTokens += stats.Tokens.Prompt
		a.usage.OutputTokens += written[model]
	}
	a.model = busiest(written)
	if result.Error != nil {
		code, _ := result.Error.Code.(float64)
		a.problem = cmp.Or(result.Error.Message, "it reported an error")
		a.status = cmp.Or(a.status, int(code))
	}
	return a
}

// lastGeminiResult reads the last indented object, whose brace is the last one to open a line.
func lastGeminiResult(text []byte) (result geminiResult, found bool) {
	start := bytes.LastIndex(text, []byte("\n{")) + 1
	err := json.NewDecoder(bytes.NewReader(text[start:])).Decode(&result)
	return result, err == nil
}
