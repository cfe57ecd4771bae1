// Package agents registers seconder with agent CLIs: its MCP server, a few lines of instructions, and its
// hooks. It edits the user's own settings, and leaves every other byte of them as it was.
package agents

import (
	_ "embed" // for the instructions and the plugin
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	table "seconder/internal/core/agents"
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
func Names() []string { return table.Names() }

// Known returns an error for a name that is not among Names.
func Known(name string) error {
	if !slices.Contains(Names(), name) {
		return fmt.Errorf("there is no agent %q; give --agent one of %s", name, strings.Join(Names(), ", "))
	}
	return nil
}

// edit is one thing that seconder keeps in a file. Texts have no BOM, and keep the user's line endings.
type edit interface {
	// put adds it or brings it up to date, and drop takes it out.
	put(text string) (string, error)
	drop(text string) (string, error)
}

// serverEdit is the edit that registers the MCP server.
type serverEdit interface {
	// program returns what the server in a text runs, or "".
	program(text string) string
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
	dir := table.Named(name).Folder.Path(os.Getenv)
	if !filepath.IsAbs(dir) || !filepath.IsAbs(os.Getenv("HOME")) {
		return "", fmt.Errorf("cannot find the settings of %s; set HOME, and any variable that moves them, to an absolute path", name)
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
	s := settings{name: name, dir: dir, program: program, quoted: quoted}
	switch name {
	case table.Claude:
		return s.claude(), nil
	case table.Codex:
		return s.codex(), nil
	case table.Gemini:
		return s.gemini(), nil
	case table.Copilot:
		return s.copilot(), nil
	case table.Opencode:
		return s.opencode(), nil
	}
	return nil, fmt.Errorf("seconder does not know the settings of %s", name)
}
