package agenthook

import (
	"io"
	"strings"
	"testing"
)

// stillOpen stands for an input that its writer has not closed, where a further read would block.
type stillOpen struct{ *testing.T }

func (s stillOpen) Read([]byte) (int, error) {
	s.Error("the hook waited for more than its payload")
	return 0, io.EOF
}

func TestAPayloadNeedsNoEndOfInput(t *testing.T) {
	const payload = "\uFEFF\n" + `{"cwd": "/shop", "tool_name": "Bash", "tool_input": {"command": "git push"}}`
	e, err := ReadEvent("claude", io.MultiReader(strings.NewReader(payload), stillOpen{t}), true)
	if err != nil || e.Command != "git push" {
		t.Errorf("got %+v, %v", e, err)
	}
}
