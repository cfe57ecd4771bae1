package caller

import (
	"path/filepath"
	"slices"
	"strings"
)

// anyAgentMarker is set by several agents, among them some that the gate cannot name.
const anyAgentMarker = "AI_AGENT"

// agent is how one CLI shows itself to the commands that it runs.
type agent struct {
	name   string
	vendor string
	// markers are its variables, and sessions those that hold its session id, best first.
	markers, sessions []string
	// aliases are patterns for further names of its executable.
	aliases []string
	// pkg is its npm package, by which it is known when an interpreter runs it.
	pkg string
	// shared is set when one process serves many sessions.
	shared bool
}

func agents() []agent {
	return []agent{
		{
			name: "claude", vendor: "anthropic", pkg: "@anthropic-ai/claude-code",
			markers: []string{"CLAUDECODE", "CLAUDE_PID"}, sessions: []string{"CLAUDE_CODE_SESSION_ID"},
		},
		{
			name: "codex", vendor: "openai", pkg: "@openai/codex", shared: true,
			aliases: []string{codexSandbox, "codex-x86_64-*", "codex-aarch64-*"},
			markers: []string{"CODEX_VERSION", "CODEX_CI", codexSeatbelt, codexOffline},
			// A subagent has a thread id of its own, but its parent's session id.
			sessions: []string{"CODEX_SESSION_ID", "CODEX_THREAD_ID"},
		},
		{
			name: "gemini", vendor: "google", pkg: "@google/gemini-cli",
			markers: []string{"GEMINI_CLI", "GEMINI_CLI_IN_SHELL"},
		},
		{
			name: "copilot", pkg: "@github/copilot",
			markers: []string{"COPILOT_CLI", "COPILOT_LOADER_PID"}, sessions: []string{"COPILOT_AGENT_SESSION_ID"},
		},
		{
			name: "opencode", pkg: "opencode-ai",
			markers: []string{"OPENCODE", "OPENCODE_PID"},
		},
	}
}

// marker returns the name of the first of the agent's variables that is set.
func (a agent) marker(getenv func(string) string) string {
	for _, name := range slices.Concat(a.markers, a.sessions) {
		if getenv(name) != "" {
			return name
		}
	}
	return ""
}

func (a agent) session(getenv func(string) string) string {
	for _, name := range a.sessions {
		if id := getenv(name); id != "" {
			return id
		}
	}
	return ""
}

func (a agent) isCalled(name string) bool {
	return strings.TrimSuffix(name, ".exe") == a.name || slices.ContainsFunc(a.aliases, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, name)
		return matched
	})
}

// agentRunning returns the agent that p is. Arguments count only as an interpreter's script, so
// that an editor opened on a file named "claude" is no agent.
func agentRunning(p process) (agent, bool) {
	script := p.script()
	for _, a := range agents() {
		if a.isCalled(p.name) || a.isCalled(p.program()) || a.isCalled(filepath.Base(script)) ||
			strings.Contains(script, "node_modules/"+a.pkg+"/") {
			return a, true
		}
	}
	return agent{}, false
}
