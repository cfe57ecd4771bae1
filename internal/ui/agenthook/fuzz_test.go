package agenthook

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzReadEvent(f *testing.F) {
	f.Add(`{"cwd": "/shop", "tool_name": "Bash", "tool_input": {"command": "git push"}}`)
	f.Add(`{"cwd": "a", "toolName": "edit", "toolArgs": "{\"path\": \"../b\"}", "timestamp": "2026-01-01T00:00:00Z"}`)
	f.Add(`{"tool_name": "apply_patch", "tool_input": "*** Add File: .git/hooks/pre-push\n"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := ReadEvent("gemini", strings.NewReader(text), true); err == nil {
			for _, path := range append(e.Files, e.Dir) {
				if !filepath.IsAbs(path) {
					t.Errorf("%q is not absolute", path)
				}
			}
		}
		// As a shell's line, the same text arrives whole, in an object or in Copilot's string.
		text = string([]rune(text))
		input, _ := json.Marshal(map[string]string{"command": text})
		for _, args := range []any{json.RawMessage(input), string(input)} {
			payload, _ := json.Marshal(map[string]any{"toolName": "bash", "toolArgs": args})
			if e, err := ReadEvent("copilot", strings.NewReader(string(payload)), true); err != nil || e.Command != text {
				t.Errorf("%s gives %q, %v", payload, e.Command, err)
			}
		}
	})
}
