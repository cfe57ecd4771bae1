// Package agents is the table of the agent CLIs that seconder knows. A row holds the plain facts about
// one CLI, and every list of CLIs in a message is made from the rows.
//
// What takes code stays with its job: sys/reviewer launches a CLI as a reviewer, and clone/setup/agents
// edits its settings. Each has a test that fails for a row that it does not serve.
package agents

import (
	"cmp"
	"path/filepath"
	"strings"
)

// Agent is one row of the table.
type Agent struct {
	// Name is also the name of the CLI's program.
	Name string
	// Vendor is empty for a CLI that runs the models of many makers.
	Vendor string
	// Package is the npm package that installs the CLI.
	Package string
	// Aliases are patterns for further names of its program.
	Aliases []string
	Folder  Folder

	// Markers are variables that the CLI sets for the commands that it runs.
	Markers []string
	// Sessions are the variables that hold its session id, best first.
	Sessions []string
	// SharedProcess is set when one process serves many sessions.
	SharedProcess bool
	// SessionLags is set when its MCP server can hold the id of an earlier session.
	SessionLags bool

	// SkipsGitHooks is set when its shell runs no git hooks, so that its own hooks must do their work.
	SkipsGitHooks bool
	HookSession   HookSession
	Denial        Denial
}

// Folder says where a CLI keeps its user's settings.
type Folder struct {
	// Variable names a folder that takes the place of Usual, which is a path from the user's home.
	Variable, Usual string
	// Below leads from either of those to the settings.
	Below string
}

// Path returns the folder in an environment.
func (f Folder) Path(getenv func(string) string) string {
	usual := filepath.Join(getenv("HOME"), f.Usual)
	return filepath.Join(cmp.Or(getenv(f.Variable), usual), f.Below)
}

// HookSession says what the session id in a hook's input is good for.
type HookSession int

const (
	// SessionUnused is for a CLI whose shell commands carry no session id to match it with.
	SessionUnused HookSession = iota
	// SessionFillsIn is for an id that stands in where the hook's environment has none.
	SessionFillsIn
	// SessionDecides is for an id that names the caller, as the id in an MCP call does.
	SessionDecides
)

// Denial is the form of the answer by which a hook refuses a tool call.
type Denial int

const (
	// DenyByDecision is the field decision.
	DenyByDecision Denial = iota
	// DenyByPermission is the field permissionDecision.
	DenyByPermission
	// DenyByHookOutput is permissionDecision inside hookSpecificOutput.
	DenyByHookOutput
)

// Named returns a CLI's row, or the zero row for a name that is not in the table.
func Named(name string) Agent {
	for _, agent := range All() {
		if agent.Name == name {
			return agent
		}
	}
	return Agent{}
}

// Names lists the CLIs in the table's order.
func Names() []string {
	var names []string
	for _, agent := range All() {
		names = append(names, agent.Name)
	}
	return names
}

// List names the CLIs for a sentence, with a word such as "or" before the last.
func List(conjunction string) string {
	names := Names()
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
}
