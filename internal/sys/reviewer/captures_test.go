package reviewer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	"seconder/internal/core/record"
)

const approval = `{"verdict":"approve","findings":[]}`

func cliNames() []string { return []string{"claude", "codex", "gemini", "copilot", "opencode"} }

// captured returns what a real CLI printed. A stream on which it printed nothing has no file.
func captured(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + file)
	if !errors.Is(err, os.ErrNotExist) {
		must(t, err)
	}
	return string(text)
}

// replay installs a stand-in for a CLI that notes how it was started, and repeats a capture such as "codex/429".
func (m *machine) replay(capture string) (cli string) {
	m.t.Helper()
	var exits map[string]int
	must(m.t, json.Unmarshal([]byte(captured(m.t, "exits.json")), &exits))
	for _, kind := range []string{"stdout", "stderr", "usage.json"} {
		m.write(kind, captured(m.t, capture+"."+kind))
	}
	m.install(path.Dir(capture), fmt.Sprintf(`cat >~/stdin; env >~/env; pwd -P >~/dir; ls -A >~/files; echo "$@" >~/args
for arg; do
	case $flag in
	--usage-output-file) cp ~/usage.json "$arg" ;;
	--output-schema | --policy) cp "$arg" ~/given ;;
	esac
	flag=$arg
done
cat ~/stdout; cat ~/stderr >&2; exit %d`, exits[capture]))
	return path.Dir(capture)
}

func TestCapturedAnswers(t *testing.T) {
	tokens := record.Usage{InputTokens: 100, OutputTokens: 20}
	for capture, want := range map[string]record.Run{
		"claude/ok": {Reply: approval, Session: "7475f25c-f562-4eb6-9a7e-5bc3f4af0697", Model: "claude-opus-5-6", Vendor: "anthropic",
			Usage: record.Usage{InputTokens: 100, OutputTokens: 20, CostUSD: 0.0008}},
		"claude/no-structured-output": {Reply: "looks fine", Session: "67065179-8c2b-4dde-b6ee-0b4632b01d0d", Model: "claude-opus-5-6",
			Vendor: "anthropic", Usage: record.Usage{InputTokens: 200, OutputTokens: 40, CostUSD: 0.0016}},
		"codex/ok":         {Reply: approval, Session: "01a2ae42-20d1-7572-82f5-721bca2434a6", Usage: tokens},
		"codex/off-schema": {Reply: "looks fine", Session: "01a2ae3c-5ed4-7ef1-802a-c9e64dd2233e", Usage: tokens},
		"gemini/ok":        {Reply: approval, Session: "31c7cc5b-3e54-4c48-9a63-afe5992ef845", Model: "gemini-2.5-pro", Vendor: "google", Usage: tokens},
		"copilot/ok":       {Reply: approval, Session: "d63feff0-e5e7-444c-b24f-4f475e351f78", Model: "gpt-4.1", Vendor: "openai", Usage: tokens},
		"opencode/ok":      {Reply: approval, Session: "ses_d51bdbf74ffeh9Jo4eajgWM5Sg", Usage: tokens},
	} {
		t.Run(capture, func(t *testing.T) {
			m := newMachine(t)
			got := m.run(m.replay(capture))
			if want.Elapsed = got.Elapsed; got != want || got.Elapsed <= 0 {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestCapturedFailures(t *testing.T) {
	cases := map[string][]string{
		"claude/not-logged-in":  {"claude is not logged in", "claude auth login"},
		"claude/schema-retries": {"claude failed: Failed to provide valid structured output"},
	}
	for _, cli := range cliNames() {
		cases[cli+"/401"] = []string{cli + " is not logged in", "401", "run `" + cli}
		cases[cli+"/429"] = []string{cli + " is out of quota", "429"}
		cases[cli+"/500"] = []string{cli + " failed: ", "mock 500"}
	}
	cases["codex/500"] = []string{"codex failed: ", "high demand"}
	for capture, phrases := range cases {
		t.Run(capture, func(t *testing.T) {
			m := newMachine(t)
			cli := m.replay(capture)
			// The verdict on a failure must not rest on the exit status, which wrappers lose.
			withStatus := m.run(cli)
			m.install(cli, "cat ~/stdout; cat ~/stderr >&2")
			for _, run := range []record.Run{withStatus, m.run(cli)} {
				wantFailure(t, run, record.Error, phrases...)
				if run.Quota != strings.HasSuffix(capture, "429") || run.Session == "" || run.Log == "" ||
					run.Withheld != strings.HasSuffix(capture, "schema-retries") {
					t.Errorf("got quota %t, session %q and a log of %d bytes", run.Quota, run.Session, len(run.Log))
				}
			}
		})
	}
}

func TestAnAnswerCountsOnlyWhenTheCLIEndedWell(t *testing.T) {
	for _, cli := range cliNames() {
		t.Run(cli, func(t *testing.T) {
			m := newMachine(t)
			whole := captured(t, cli+"/ok.stdout")
			m.write("whole", whole)
			m.write("cut", whole[:len(whole)-10])
			m.write("bare", approval)
			for script, cause := range map[string]string{
				"cat ~/whole; exit 1":        "exit status 1",
				"cat ~/whole; kill -KILL $$": "killed",
				"cat ~/cut":                  "ended early",
				"cat ~/bare":                 cli,
				"true":                       "ended early",
			} {
				m.install(cli, script)
				wantFailure(t, m.run(cli), record.Error, cause)
			}
			m.install(cli, "echo 'A new version is available.'; cat ~/whole")
			wantReply(t, m.run(cli), approval)
		})
	}
}

func TestAnOldCLIsComplaintIsShown(t *testing.T) {
	for _, cli := range cliNames() {
		t.Run(cli, func(t *testing.T) {
			m := newMachine(t)
			m.install(cli, `printf "error: unknown option\n\nFor more, try --help.\n" >&2; exit 2`)
			wantFailure(t, m.run(cli), record.Error, "exit status 2", "error: unknown option")
		})
	}
}

func TestCopilotsEchoOfThePromptIsNoReply(t *testing.T) {
	m := newMachine(t)
	m.replay("copilot/ok")
	m.write("stdout", strings.ReplaceAll(m.read("stdout"), `"assistant.message"`, `"user.message"`))
	wantFailure(t, m.run("copilot"), record.Error, "without an answer")
}

func TestGeminiWithoutALogin(t *testing.T) {
	m := newMachine(t)
	m.install("gemini", `echo 'Please set an Auth method in your settings.json' >&2; exit 41`)
	wantFailure(t, m.run("gemini"), record.Error, "gemini is not logged in", "Please set an Auth method", "GEMINI_API_KEY")
}
