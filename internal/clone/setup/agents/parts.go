package agents

import (
	"cmp"
	"os"
	"path/filepath"
)

// settings is what the parts of one CLI are made from.
type settings struct {
	name, dir string
	// program is seconder's path, and quoted is that path for a shell.
	program, quoted string
}

func (s settings) in(file string) string { return filepath.Join(s.dir, file) }

// hook runs "seconder hook VERB" at one of the CLI's events.
func (s settings) hook(event, matcher, verb string) jsonHook {
	call := " hook " + verb + " --agent " + s.name
	run := handler{Type: "command", Command: s.quoted + call, Timeout: hookSeconds}
	return jsonHook{event: event, matcher: matcher, call: call, handler: run}
}

func (s settings) stdioServer(kind string) jsonServer {
	return jsonServer{under: "mcpServers", entry: serverEntry{Type: kind, Command: s.program, Args: []string{"mcp"}}}
}

func (s settings) claude() []part {
	servers := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), os.Getenv("HOME")), ".claude.json")
	return []part{
		{mcpServer, servers, s.stdioServer("stdio")},
		{guidance, s.in("rules/seconder.md"), block(instructions)},
		{toolHook, s.in("settings.json"), s.hook("PreToolUse", "Bash|Edit|MultiEdit|Write", "before-tool")},
		{stopHook, s.in("settings.json"), s.hook("Stop", "", "stop")},
	}
}

func (s settings) codex() []part {
	return []part{
		{mcpServer, s.in("config.toml"), tomlServer(s.program)},
		{guidance, firstThere(s.in("AGENTS.override.md"), s.in("AGENTS.md")), block(instructions)},
		{toolHook, s.in("hooks.json"), s.hook("PreToolUse", "Bash|apply_patch", "before-tool")},
		{stopHook, s.in("hooks.json"), s.hook("Stop", "", "stop")},
	}
}

func (s settings) gemini() []part {
	hook := func(event, matcher, verb string) jsonHook {
		h := s.hook(event, matcher, verb)
		h.handler.Timeout *= 1000 // Gemini counts in milliseconds.
		return h
	}
	return []part{
		{mcpServer, s.in("settings.json"), s.stdioServer("")},
		{guidance, s.in("GEMINI.md"), block(instructions)},
		{toolHook, s.in("settings.json"), hook("BeforeTool", "^(run_shell_command|write_file|replace)$", "before-tool")},
		{afterHook, s.in("settings.json"), hook("AfterTool", "run_shell_command", "after-tool")},
		{stopHook, s.in("settings.json"), hook("AfterAgent", "", "stop")},
	}
}

func (s settings) copilot() []part {
	hook := func(event, verb string) jsonHook {
		h := s.hook(event, "", verb)
		h.handler = handler{Type: "command", Bash: h.handler.Command, TimeoutSec: hookSeconds}
		h.bare = true
		return h
	}
	local := s.stdioServer("local")
	local.entry.Tools = []string{"*"}
	return []part{
		{mcpServer, s.in("mcp-config.json"), local},
		{guidance, s.in("copilot-instructions.md"), block(instructions)},
		{toolHook, s.in("hooks/seconder.json"), hook("preToolUse", "before-tool")},
		{stopHook, s.in("hooks/seconder.json"), hook("agentStop", "stop")},
	}
}

// opencode gets its instructions in a file of their own, since a new AGENTS.md would hide the
// CLAUDE.md that opencode reads when it finds none.
func (s settings) opencode() []part {
	config := firstThere(s.in("opencode.jsonc"), s.in("opencode.json"))
	return []part{
		{mcpServer, config, jsonServer{under: "mcp", entry: serverEntry{Type: "local", Command: []string{s.program, "mcp"}}}},
		{guidance, s.in("seconder.md"), block(instructions)},
		{guidance, config, jsonItem{"instructions", s.in("seconder.md")}},
		{toolHook, s.in("plugins/seconder.js"), pluginFile(s.program, "beforeTool")},
		{stopHook, s.in("plugins/seconder-stop.js"), pluginFile(s.program, "stop")},
	}
}

// firstThere returns the preferred file if it has anything in it.
func firstThere(preferred, usual string) string {
	info, err := os.Stat(preferred)
	if err != nil {
		return usual
	}
	if info.Size() == 0 {
		return usual
	}
	return preferred
}
