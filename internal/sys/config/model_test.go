package config_test

import (
	"reflect"
	"strings"
	"testing"

	"seconder/internal/sys/config"
)

func TestAModelReviewerIsRead(t *testing.T) {
	got, err := load(t, "\ufeffreviewers:\r\n"+
		"  Judge: {api: Anthropic, base_url: 'https://models.example/', model: Big, key_env: JUDGE_KEY, vendor: Acme, max_tokens: 32000}\r\n"+
		"  local: {api: openai, base_url: http://localhost:11434/v1, model: qwen3-coder:30b}\r\n")
	want := []config.Reviewer{
		{Name: "judge", API: config.Anthropic, BaseURL: "https://models.example", Model: "Big", KeyEnv: "JUDGE_KEY", Vendor: "acme", MaxTokens: 32000},
		{Name: "local", API: config.OpenAI, BaseURL: "http://localhost:11434/v1", Model: "qwen3-coder:30b"},
	}
	if err != nil || !reflect.DeepEqual(got.Reviewers, want) {
		t.Errorf("got %+v, %v", got.Reviewers, err)
	}
}

func TestAFaultyModelReviewerIsNamedWithoutItsKey(t *testing.T) {
	for keys, want := range map[string]string{
		"api: hunter2":                             ":3: api must be openai or anthropic",
		"api: openai":                              ":2: judge needs a model",
		"{api: openai, model: m}":                  ":2: judge needs a base_url; OpenAI's",
		"{api: anthropic, model: m}":               ":2: judge needs a base_url; Anthropic's",
		"{api: openai, command: [x]}":              ":2: judge has both api and command",
		"{api: openai, env: [KEY]}":                ":2: judge runs no program",
		"key_env: KEY":                             ":2: base_url, key_env and max_tokens are for a model reviewer",
		"base_url: localhost:11434/hunter2":        ":3: base_url must be an http or https address",
		"base_url: https://me:hunter2@a.example":   ":3: base_url takes no password",
		"base_url: https://a.example/?key=hunter2": ":3: base_url takes no password",
		"key_env: gsk_hunter2":                     ":3: key_env takes the name of a variable",
		"key_env: $KEY":                            ":3: key_env takes the name of a variable",
		"api_key: hunter2":                         ":3: a key is not kept in this file",
		"max_tokens: 0":                            ":3: max_tokens must be a whole number",
		"max_tokens: 16k":                          ":3: max_tokens must be a whole number",
	} {
		_, err := load(t, "reviewers:\n  judge:\n    "+keys+"\n")
		if err == nil || !strings.Contains(err.Error(), "config.yml"+want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", keys, err, want)
		}
	}
}
