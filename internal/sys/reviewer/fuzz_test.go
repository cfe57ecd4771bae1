package reviewer

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"seconder/internal/core/agents"
)

func FuzzACLIsOutput(f *testing.F) {
	samples, _ := filepath.Glob("testdata/*/*.stdout")
	for _, name := range samples {
		stdout, _ := os.ReadFile(name)
		stderr, _ := os.ReadFile(strings.TrimSuffix(name, "out") + "err")
		f.Add(stdout, stderr)
	}
	scratch := f.TempDir()
	f.Fuzz(func(t *testing.T, stdout, stderr []byte) {
		for _, a := range append(builtins(), adapter{cli: agents.Agent{Name: "command"}, read: readCommand}) {
			for _, exit := range []error{nil, errors.New("exit status 1")} {
				out := output{stdout: stdout, stderr: stderr, scratch: scratch, exit: exit}
				switch run := (definition{adapter: a}).judge(out, a.read(out), time.Minute); {
				case run.Failure == "" && (exit != nil || strings.TrimSpace(run.Reply) == ""):
					t.Errorf("%s: after the exit %v, the reply %q stands", a.cli.Name, exit, run.Reply)
				case run.Failure != "" && (run.Reply != "" || run.Cause == "" || strings.ContainsFunc(run.Cause, unicode.IsControl)):
					t.Errorf("%s: a failure has the reply %q and the cause %q", a.cli.Name, run.Reply, run.Cause)
				}
			}
		}
	})
}

func FuzzAModelsAnswer(f *testing.F) {
	f.Add(`{"choices": [{"finish_reason": "stop", "message": {"content": "<think>no</think>yes"}}]}`)
	f.Add(`{"type": "message", "stop_reason": "end_turn", "content": [{"type": "text", "text": "[THINK]"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, api := range []dialect{openaiAPI{}, anthropicAPI{}} {
			if c, err := api.read([]byte(text)); err == nil && c.stop == stopFinished && (!json.Valid([]byte(text)) || c.reason != "stop" && !strings.Contains(text, "end_turn") && !strings.Contains(text, `\u`)) {
				t.Errorf("%T takes %+v for finished", api, c)
			}
		}
	})
}
