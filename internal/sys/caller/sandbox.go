package caller

import (
	"slices"

	"seconder/internal/core/agents"
)

// claudeSandbox is set by the sandbox that Claude Code uses, which other programs can use too.
const claudeSandbox = "SANDBOX_RUNTIME"

// Sandboxed reports whether the caller is inside an agent's sandbox, from which no reviewer can
// reach its model, and names the agent. The name is empty when the sandbox is not one agent's own.
func Sandboxed() (agent string, yes bool) { return look().sandboxed() }

func (v view) sandboxed() (agent string, yes bool) {
	// Codex leaves CodexOffline set for a command that a rule lets out of the sandbox.
	// Taken alone it would refuse the very cure that SandboxCure gives.
	confined := v.getenv(agents.CodexSeatbelt) != "" ||
		slices.ContainsFunc(v.ancestors, func(p process) bool { return p.program() == agents.CodexSandbox })
	if confined && v.getenv(agents.CodexOffline) != "" {
		return agents.Codex, true
	}
	if v.getenv(claudeSandbox) == "" {
		return "", false
	}
	if v.getenv(agents.ClaudeMarker) != "" {
		return agents.Claude, true
	}
	return "", true
}

// SandboxCure says, in one line, how to let seconder out of the named agent's sandbox.
func SandboxCure(agent string) string {
	switch agent {
	case agents.Codex:
		return `run the command again with escalated permissions; to allow it for good, put the lines ` +
			`prefix_rule(pattern=["seconder"], decision="allow") and prefix_rule(pattern=["git", "push"], decision="allow") ` +
			`in ~/.codex/rules/default.rules and restart Codex`
	case agents.Claude:
		return `run the command again outside the sandbox; to allow it for good, add ` +
			`"sandbox": {"excludedCommands": ["seconder *", "git push *"]} to ~/.claude/settings.json`
	}
	return "run the command outside the sandbox, or let it use the network and write to the repository's .git folder"
}
