package reviewer

import (
	"slices"
	"strings"

	"seconder/internal/sys/config"
)

// WithoutKeys returns env without what could let a program act as a reviewer: the built-in CLIs'
// keys and tokens, and each variable that the configuration gives to a reviewer, a forge or a page.
func WithoutKeys(cfg config.Config, env []string) []string {
	var builtin []string
	configured := cfg.Secrets()
	for _, adapter := range builtins() {
		builtin = append(builtin, adapter.inherits...)
	}
	for _, r := range cfg.Reviewers {
		configured = append(configured, r.KeyEnv)
		configured = append(configured, r.Env...)
	}
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		// The CLIs also inherit settings, such as AWS_REGION, that a project's tests may need.
		secret := slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "CREDENTIAL", "PASSWORD", "HEADERS"},
			func(word string) bool { return strings.Contains(name, word) })
		return named(configured, name) || (secret && named(builtin, name))
	})
}

// named reports whether a variable's name fits one of the patterns. A final * matches any ending.
func named(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return name == pattern || open && strings.HasPrefix(name, prefix)
	})
}
