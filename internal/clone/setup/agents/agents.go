// Package agents registers seconder with agent CLIs: its MCP server, a few lines of instructions, and its
// hooks. It edits the user's own settings, and leaves every other byte of them as it was.
package agents

import (
	"cmp"
	_ "embed" // for the instructions and the plugin
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

//go:embed instructions.md
var instructions string

//go:embed plugin.js
var plugin string

// server is the name under which the MCP server is registered.
const server = "seconder"

// hookSeconds is longer than any hook takes. A CLI that gives up on a hook runs the command.
const hookSeconds = 120

// Names lists the agent CLIs.
func Names() []string { return []string{"claude", "codex", "gemini", "copilot", "opencode"} }

// Known returns an error for a name that is not among Names.
func Known(name string) error {
	if !slices.Contains(Names(), name) {
		return fmt.Errorf("there is no agent %q; give --agent one of %s", name, strings.Join(Names(), ", "))
	}
	return nil
}

// edit is one thing of seconder's in a file. Texts have no BOM, and their lines end as the user's do.
type edit interface {
	// put adds it or brings it up to date, and drop takes it out.
	put(text string) (string, error)
	drop(text string) (string, error)
}

// part is an edit, and where it goes.
type part struct {
	what, path string
	edit
}

// The parts.
const (
	mcpServer = "MCP server"
	guidance  = "instructions"
	toolHook  = "before-tool hook"
	afterHook = "after-tool hook"
	stopHook  = "stop hook"
)

// folder returns where a CLI keeps its user's settings.
func folder(name string) (string, error) {
	home := os.Getenv("HOME")
	dir := map[string]string{
		"claude":   cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")),
		"codex":    cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")),
		"gemini":   filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini"),
		"copilot":  cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(home, ".copilot")),
		"opencode": filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "opencode"),
	}[name]
	if !filepath.IsAbs(dir) || !filepath.IsAbs(home) {
		return "", errors.New("cannot find the settings of " + name + "; set HOME, and any variable that moves them, to an absolute path")
	}
	return dir, nil
}

// partsOf returns all that seconder can put in a CLI's settings, the MCP server first.
func partsOf(name, program string) ([]part, error) {
	dir, err := folder(name)
	if err != nil {
		return nil, err
	}
	quoted, err := syntax.Quote(program, syntax.LangPOSIX)
	if err != nil {
		return nil, fmt.Errorf("a hook cannot call %q; install seconder at a path without control characters", program)
	}
	in := func(file string) string { return filepath.Join(dir, file) }
	hook := func(event, matcher, verb string) jsonHook {
		call := " hook " + verb + " --agent " + name
		h := jsonHook{event: event, matcher: matcher, call: call, handler: handler{Type: "command", Command: quoted + call, Timeout: hookSeconds}}
		switch name {
		case "gemini":
			h.handler.Timeout *= 1000
		case "copilot":
			h.handler, h.bare = handler{Type: "command", Bash: quoted + call, TimeoutSec: hookSeconds}, true
		}
		return h
	}
	stdio := jsonServer{under: "mcpServers", entry: serverEntry{Command: program, Args: []string{"mcp"}}}
	switch name {
	case "claude":
		stdio.entry.Type = "stdio"
		return []part{
			{mcpServer, filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), os.Getenv("HOME")), ".claude.json"), stdio},
			{guidance, in("rules/seconder.md"), block(instructions)},
			{toolHook, in("settings.json"), hook("PreToolUse", "Bash|Edit|MultiEdit|Write", "before-tool")},
			{stopHook, in("settings.json"), hook("Stop", "", "stop")},
		}, nil
	case "codex":
		return []part{
			{mcpServer, in("config.toml"), tomlServer(program)},
			{guidance, firstThere(in("AGENTS.override.md"), in("AGENTS.md")), block(instructions)},
			{toolHook, in("hooks.json"), hook("PreToolUse", "Bash|apply_patch", "before-tool")},
			{stopHook, in("hooks.json"), hook("Stop", "", "stop")},
		}, nil
	case "gemini":
		return []part{
			{mcpServer, in("settings.json"), stdio},
			{guidance, in("GEMINI.md"), block(instructions)},
			{toolHook, in("settings.json"), hook("BeforeTool", "^(run_shell_command|write_file|replace)$", "before-tool")},
			{afterHook, in("settings.json"), hook("AfterTool", "run_shell_command", "after-tool")},
			{stopHook, in("settings.json"), hook("AfterAgent", "", "stop")},
		}, nil
	case "copilot":
		stdio.entry.Type, stdio.entry.Tools = "local", []string{"*"}
		return []part{
			{mcpServer, in("mcp-config.json"), stdio},
			{guidance, in("copilot-instructions.md"), block(instructions)},
			{toolHook, in("hooks/seconder.json"), hook("preToolUse", "", "before-tool")},
			{stopHook, in("hooks/seconder.json"), hook("agentStop", "", "stop")},
		}, nil
	}
	// A new AGENTS.md would hide the CLAUDE.md that opencode reads when it finds none.
	settings := firstThere(in("opencode.jsonc"), in("opencode.json"))
	return []part{
		{mcpServer, settings, jsonServer{under: "mcp", entry: serverEntry{Type: "local", Command: []string{program, "mcp"}}}},
		{guidance, in("seconder.md"), block(instructions)},
		{guidance, settings, jsonItem{"instructions", in("seconder.md")}},
		{toolHook, in("plugins/seconder.js"), pluginFile(program, "beforeTool")},
		{stopHook, in("plugins/seconder-stop.js"), pluginFile(program, "stop")},
	}, nil
}

// firstThere returns the preferred file if it has anything in it.
func firstThere(preferred, usual string) string {
	if info, err := os.Stat(preferred); err == nil && info.Size() > 0 {
		return preferred
	}
	return usual
}
