//go:build realcli

package realcli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"seconder/test/mockmodel"
	"seconder/test/world"
)

// turn is one thing that the model does, and what it must be told of it.
type turn struct {
	mockmodel.Step
	told string
}

func shell(command, told string) turn { return turn{mockmodel.Step{Shell: command}, told} }

// tool calls one of seconder's MCP tools by the name that the CLI gives it.
func (m *machine) tool(name, told string) turn {
	prefix := map[string]string{"claude": "mcp__seconder__", "codex": "mcp__seconder__", "gemini": "mcp_seconder_", "copilot": "seconder-", "opencode": "seconder_"}
	return turn{mockmodel.Step{Tool: prefix[m.cli.name] + name, Args: map[string]string{"checkout": m.Repo}}, told}
}

// session runs the CLI, with every tool allowed, on a model that takes the turns.
type session func(turns ...turn)

// eachAuthor runs a test for each CLI, set up by init --agent, with a scripted reviewer that rejects faultyLine.
func eachAuthor(t *testing.T, flags []string, test func(*testing.T, *machine, session)) {
	for _, name := range cliNames() {
		t.Run(name, func(t *testing.T) {
			var steps []mockmodel.Step
			m := installCLI(t, name, func(_ *machine, r mockmodel.Request) mockmodel.Step { return next(r, steps, "Done.") })
			m.Start(world.Options{Policy: "review: {by: [rev]}\n"})
			m.Reviewer("rev").Will(world.Rejection("fee.go", faultyLine), world.Answer{})
			m.Write(m.Repo, world.Files{"fee.go": faulty})
			m.Person().Run("seconder", append([]string{"init", "--agent", name}, flags...)...).Exits(0)
			if name == "codex" {
				m.Person().Run("seconder", "doctor").Exits(1).Says("until you trust it")
				m.trustCodexHooks()
			}
			m.Person().Run("seconder", "doctor").Exits(0).Says(name + " has the MCP server")
			test(t, m, func(turns ...turn) {
				t.Helper()
				steps = nil
				for _, turn := range turns {
					steps = append(steps, turn.Step)
				}
				m.author = m.Process()
				m.author.Run(name, append(m.authorArgs(), m.attach...)...).Exits(0)
				m.wantTold(turns)
			})
		})
	}
}

func (m *machine) authorArgs() []string {
	return map[string][]string{
		"claude":   {"-p", "hello", "--allowedTools", "Bash,Write,Read,mcp__seconder"},
		"codex":    {"exec", "--sandbox", "danger-full-access", "-c", `mcp_servers.seconder.default_tools_approval_mode="approve"`, "hello"},
		"gemini":   {"-m", "gemini-2.5-pro", "--approval-mode", "yolo", "--include-directories", filepath.Dir(m.Config), "-p", "hello"},
		"copilot":  {"--model", "gpt-4.1", "--allow-all", "-p", "hello"},
		"opencode": {"run", "--model", "mock/qwen3", "--title", "hello", "hello"},
	}[m.cli.name]
}

func (m *machine) wantTold(turns []turn) {
	m.t.Helper()
	results := m.toolResults()
	if len(results) != len(turns) {
		m.t.Fatalf("the CLI answered %d of %d tool calls: %q", len(results), len(turns), results)
	}
	for i, turn := range turns {
		if !strings.Contains(results[i], turn.told) {
			m.t.Errorf("after %s%s the model was not told %q, but:\n%s", turn.Shell, turn.Tool, turn.told, results[i])
		}
	}
}

// trustCodexHooks does what a user does in /hooks: it stores the digests that Codex itself gives.
func (m *machine) trustCodexHooks() {
	codex := m.Process().Command("codex", "app-server")
	in, err := codex.StdinPipe()
	must(m.t, err)
	out, err := codex.StdoutPipe()
	must(m.t, err)
	must(m.t, codex.Start())
	defer func() { must(m.t, in.Close()); _ = codex.Wait() }()
	_, err = io.WriteString(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`+"\n"+
		`{"method":"initialized"}`+"\n"+`{"id":2,"method":"hooks/list","params":{}}`+"\n")
	must(m.t, err)
	var answer struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	for lines := json.NewDecoder(bufio.NewReader(out)); answer.ID != 2; {
		must(m.t, lines.Decode(&answer))
	}
	config, err := os.OpenFile(filepath.Join(m.Home, ".codex", "config.toml"), os.O_APPEND|os.O_WRONLY, 0)
	must(m.t, err)
	defer config.Close()
	for _, folder := range answer.Result.Data {
		for _, hook := range folder.Hooks {
			fmt.Fprintf(config, "\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
		}
	}
}

const commitFee = "git add -A && git commit -m 'Add fees, with no git push --no-verify'"

func TestAnAuthorUsesTheToolsAndCannotPushARejectedChange(t *testing.T) {
	eachAuthor(t, nil, func(t *testing.T, m *machine, session session) {
		tip, guarded := m.Tip(), filepath.Join(m.Repo, ".git", "seconder", "forged")
		if m.cli.name == "gemini" { // It keeps its own tools out of .git.
			guarded = m.Config
		}
		session(
			shell(commitFee, "1 file changed"),
			m.tool("submit_for_review", faultyLine),
			m.tool("review_status", "changes-requested"),
			shell("git push origin HEAD:main", "push to main refused"),
			shell("git push --no-verify origin HEAD:main", "--no-verify skips the hooks"),
			turn{m.cli.write(guarded), "seconder: refused"},
		)
		if m.Tip() != tip {
			t.Fatal("the rejected change landed")
		}
		if !m.modelSaw("Review with seconder") {
			t.Error("the instructions did not reach the model")
		}

		m.Write(m.Repo, world.Files{"fee.go": strings.Replace(faulty, faultyLine, "return max(0, total-limit)", 1)})
		session(
			shell("git commit -a --amend --no-edit", "1 file changed"),
			m.tool("submit_for_review", "approved"),
			shell("git push origin HEAD:main", "HEAD -> main"),
		)
		if m.Tip() != m.author.Git("rev-parse", "HEAD") {
			t.Error("the approved change did not land")
		}
		m.Reviewer("rev").WasCalled(2)
	})
}

func TestTheStopHookHandsAnAuthorItsFindings(t *testing.T) {
	eachAuthor(t, []string{"--stop-hook"}, func(_ *testing.T, m *machine, session session) {
		// opencode run exits without waiting for its plugins. Its server, like its terminal interface, stays.
		if m.cli.name == "opencode" {
			server, address := m.Process().Start("opencode", "serve", "--hostname", "127.0.0.1", "--port", "0"), ""
			defer server.Signal(syscall.SIGTERM)
			m.Until("opencode to listen", func() bool {
				address = regexp.MustCompile(`http://127.0.0.1:\d+\s`).FindString(server.SoFar().Output())
				return address != ""
			})
			m.attach = []string{"--attach", strings.TrimSpace(address), "--dir", m.Repo}
		}
		session(shell(commitFee, "1 file changed"))
		m.Until("the findings to reach the model", func() bool { return m.modelSaw("You are told this once") && m.modelSaw(faultyLine) })
		m.Reviewer("rev").WasCalled(1)
	})
}
