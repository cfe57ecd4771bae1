package reviewer

import (
	"path"
	"strings"
	"unicode"
)

// maker returns the vendor of a model such as "gpt-4.1" or "openrouter/anthropic/claude-sonnet-4",
// or "" when the name does not tell. A provider that merely serves the model is not its maker.
func maker(model string) string {
	families := map[string]string{
		"claude": "anthropic", "opus": "anthropic", "sonnet": "anthropic", "haiku": "anthropic",
		"gpt": "openai", "codex": "openai", "o1": "openai", "o3": "openai", "o4": "openai",
		"gemini": "google", "gemma": "google", "grok": "xai", "llama": "meta", "deepseek": "deepseek",
		"mistral": "mistral", "codestral": "mistral", "devstral": "mistral",
		"qwen": "alibaba", "kimi": "moonshot", "glm": "zhipu", "minimax": "minimax",
	}
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(path.Base(model)), separates) {
		for _, family := range []string{word, strings.TrimRightFunc(word, unicode.IsDigit)} {
			if vendor, known := families[family]; known {
				return vendor
			}
		}
	}
	return ""
}
