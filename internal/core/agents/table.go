package agents

// The names of the CLIs. They are stored in records, and users type them.
const (
	Claude   = "claude"
	Codex    = "codex"
	Gemini   = "gemini"
	Copilot  = "copilot"
	Opencode = "opencode"
)

// These signs of a CLI are also read by themselves, to find its sandbox or to stand in for its session.
const (
	ClaudeMarker  = "CLAUDECODE"
	CodexSession  = "CODEX_SESSION_ID"
	CodexOffline  = "CODEX_SANDBOX_NETWORK_DISABLED"
	CodexSeatbelt = "CODEX_SANDBOX"       // set inside the sandbox on macOS
	CodexSandbox  = "codex-linux-sandbox" // the first process inside it on Linux
)

// All returns the table. Where the markers of several CLIs are set, the earliest row names the caller.
func All() []Agent {
	return []Agent{
		{
			Name:        Claude,
			Vendor:      "anthropic",
			Package:     "@anthropic-ai/claude-code",
			Folder:      Folder{Variable: "CLAUDE_CONFIG_DIR", Usual: ".claude"},
			Markers:     []string{ClaudeMarker, "CLAUDE_PID"},
			Sessions:    []string{"CLAUDE_CODE_SESSION_ID"},
			SessionLags: true,
			HookSession: SessionFillsIn,
			Denial:      DenyByHookOutput,
		},
		{
			Name:    Codex,
			Vendor:  "openai",
			Package: "@openai/codex",
			Aliases: []string{CodexSandbox, "codex-x86_64-*", "codex-aarch64-*"},
			Folder:  Folder{Variable: "CODEX_HOME", Usual: ".codex"},
			Markers: []string{"CODEX_VERSION", "CODEX_CI", CodexSeatbelt, CodexOffline},
			// A subagent has a thread id of its own, but its parent's session id.
			Sessions:      []string{CodexSession, "CODEX_THREAD_ID"},
			SharedProcess: true,
			HookSession:   SessionDecides,
			Denial:        DenyByHookOutput,
		},
		{
			Name:          Gemini,
			Vendor:        "google",
			Package:       "@google/gemini-cli",
			Folder:        Folder{Variable: "GEMINI_CLI_HOME", Below: ".gemini"},
			Markers:       []string{"GEMINI_CLI", "GEMINI_CLI_IN_SHELL"},
			SkipsGitHooks: true,
		},
		{
			Name:        Copilot,
			Package:     "@github/copilot",
			Folder:      Folder{Variable: "COPILOT_HOME", Usual: ".copilot"},
			Markers:     []string{"COPILOT_CLI", "COPILOT_LOADER_PID"},
			Sessions:    []string{"COPILOT_AGENT_SESSION_ID"},
			HookSession: SessionFillsIn,
			Denial:      DenyByPermission,
		},
		{
			Name:    Opencode,
			Package: "opencode-ai",
			Folder:  Folder{Variable: "XDG_CONFIG_HOME", Usual: ".config", Below: "opencode"},
			Markers: []string{"OPENCODE", "OPENCODE_PID"},
		},
	}
}
