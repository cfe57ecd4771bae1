package config

import "strings"

// CleanSecret drops what an editor or a terminal puts around a key or a token.
func CleanSecret(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")) }
