package config

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// API is the protocol in which a model reviewer is asked.
type API string

// OpenAI is Chat Completions, which most local servers speak too. Anthropic is Messages.
const (
	OpenAI    API = "openai"
	Anthropic API = "anthropic"
)

// No fault in this file repeats a value, since it may be a key that was pasted in the wrong place.

func (r *reader) api(node ast.Node) API {
	api := API(strings.ToLower(strings.TrimSpace(r.text(node, "api"))))
	if api != OpenAI && api != Anthropic {
		r.fail(node, "api must be openai or anthropic; for Ollama, llama.cpp, vLLM and most other servers write api: openai")
	}
	return api
}

func (r *reader) url(node ast.Node, key string) string {
	text := strings.TrimSpace(r.text(node, key))
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https"):
		r.fail(node, "%s must be an http or https address, such as http://localhost:11434/v1", key)
	case address.User != nil || strings.ContainsAny(text, "?#"):
		r.fail(node, "%s takes no password, query or fragment; put a key in a variable, and name that in key_env or token_env", key)
	}
	return strings.TrimRight(text, "/")
}

// variable insists on capitals, because many keys would otherwise pass for a name and be shown as one.
func (r *reader) variable(node ast.Node, key string) string {
	name := strings.TrimSpace(r.text(node, key))
	if !regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`).MatchString(name) {
		r.fail(node, "%s takes the name of a variable, in capitals and without $, and never the key; write %[1]s: MY_API_KEY", key)
	}
	return name
}

func (r *reader) maxTokens(node ast.Node) int {
	tokens, err := strconv.Atoi(r.text(node, "max_tokens"))
	if err != nil || tokens < 1 {
		r.fail(node, "max_tokens must be a whole number above 0; write max_tokens: 32000")
	}
	return tokens
}

// checkKind refuses keys that do not go together. base_url has no default, or leaving it out would
// send the code and the key to a vendor that the user did not choose.
func (r *reader) checkKind(node ast.Node, m Reviewer) {
	switch {
	case m.API == "":
		if m.BaseURL != "" || m.KeyEnv != "" || m.MaxTokens != 0 {
			r.fail(node, "base_url, key_env and max_tokens are for a model reviewer; give %s api: openai or api: anthropic", m.Name)
		}
	case len(m.Command) > 0:
		r.fail(node, "%s has both api and command; remove one", m.Name)
	case len(m.Env) > 0:
		r.fail(node, "%s runs no program, so env does nothing; name the key's variable in key_env", m.Name)
	case m.Model == "":
		r.fail(node, "%s needs a model; write model: NAME, as its server spells it", m.Name)
	case m.BaseURL == "" && m.API == Anthropic:
		r.fail(node, "%s needs a base_url; Anthropic's own is https://api.anthropic.com", m.Name)
	case m.BaseURL == "":
		r.fail(node, "%s needs a base_url; OpenAI's own is https://api.openai.com/v1, and Ollama's is http://localhost:11434/v1",
			m.Name)
	}
}
