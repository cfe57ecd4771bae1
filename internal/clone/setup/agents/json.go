package agents

import (
	"fmt"
	"os"
	"strings"

	"seconder/internal/core/shell"
)

// serverEntry is an MCP server in any of the JSON settings.
type serverEntry struct {
	Type string `json:"type,omitempty"`
	// Command is the program, or for opencode the program and its arguments.
	Command any      `json:"command"`
	Args    []string `json:"args,omitempty"`
	Tools   []string `json:"tools,omitempty"`
}

// jsonServer is the MCP server. What the user has added to its entry stays.
type jsonServer struct {
	under string
	entry serverEntry
}

func (s jsonServer) put(text string) (string, error) {
	return editJSON(text, func(root node) error {
		servers, err := root.need(s.under, "{}")
		if err != nil {
			return err
		} else if servers.index(server) < 0 {
			servers.add(server, s.entry)
			return nil
		}
		entry, err := servers.need(server, "{}")
		if err != nil {
			return err
		}
		if !runsServer(entry) {
			return fmt.Errorf("its MCP server %q runs something other than seconder mcp; rename or remove that entry", server)
		}
		if entry.set("command", s.entry.Command); s.entry.Args != nil {
			entry.set("args", s.entry.Args)
		}
		return nil
	})
}

// runsServer reports whether an entry is empty, or a program with the one argument "mcp".
func runsServer(entry node) bool {
	args, command := entry.get("args"), entry.get("command")
	return entry.count() == 0 || (args.count() == 1 && args.at(0).text() == "mcp") || (command.count() == 2 && command.at(1).text() == "mcp")
}

func (s jsonServer) drop(text string) (string, error) {
	return editJSON(text, func(root node) error {
		if servers := root.get(s.under); servers.index(server) >= 0 && runsServer(servers.get(server)) {
			servers.remove(servers.index(server))
			root.prune(s.under)
		}
		return nil
	})
}

func (s jsonServer) program(text string) (program string) {
	_, _ = editJSON(text, func(root node) error {
		command := root.get(s.under).get(server).get("command")
		if command.count() > 0 {
			command = command.at(0)
		}
		program = command.text()
		return nil
	})
	return program
}

// handler is a hook's command. Copilot has its own names for the fields.
type handler struct {
	Type       string `json:"type"`
	Command    string `json:"command,omitempty"`
	Timeout    int    `json:"timeout,omitempty"`
	Bash       string `json:"bash,omitempty"`
	TimeoutSec int    `json:"timeoutSec,omitempty"`
}

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// jsonHook is one hook. It goes after the user's, since Codex trusts each hook by its place.
type jsonHook struct {
	event, matcher string
	handler        handler
	// call ends the command, and tells it from any other.
	call string
	// bare is Copilot's form, which has no groups.
	bare bool
}

func (h jsonHook) field() (name, command string) {
	if h.bare {
		return "bash", h.handler.Bash
	}
	return "command", h.handler.Command
}

// find returns the list that holds the hook and its place there, with the place of its group. The places are -1 if it is missing.
func (h jsonHook) find(root node) (list node, place, groupPlace int) {
	name, _ := h.field()
	groups := root.get("hooks").get(h.event)
	for g := range groups.count() {
		if list = groups.at(g).get("hooks"); h.bare {
			list = groups
		}
		for i := range list.count() {
			// A line that also runs something else is the user's own.
			command := list.at(i).get(name).text()
			if commands, _ := shell.Read(command, shell.Start{Getenv: os.Getenv, Output: func(shell.Command) string { return shell.Unknown }}, shell.Command{}); strings.HasSuffix(command, h.call) && len(commands) == 1 {
				return list, i, g
			}
		}
	}
	return node{}, -1, -1
}

func (h jsonHook) put(text string) (string, error) {
	return editJSON(text, func(root node) error {
		if list, i, g := h.find(root); i >= 0 {
			list.at(i).set(h.field())
			if h.matcher != "" && list.count() == 1 && !h.bare {
				root.get("hooks").get(h.event).at(g).set("matcher", h.matcher)
			}
			return nil
		}
		if h.bare {
			root.set("version", 1)
		}
		hooks, err := root.need("hooks", "{}")
		if err != nil {
			return err
		}
		groups, err := hooks.need(h.event, "[]")
		switch {
		case err != nil:
		case h.bare:
			groups.add("", h.handler)
		default:
			groups.add("", group{h.matcher, []handler{h.handler}})
		}
		return err
	})
}

func (h jsonHook) drop(text string) (string, error) {
	return editJSON(text, func(root node) error {
		for list, i, g := h.find(root); i >= 0; list, i, g = h.find(root) {
			if list.remove(i); !h.bare && list.count() == 0 {
				root.get("hooks").get(h.event).remove(g)
			}
			root.get("hooks").prune(h.event)
			if root.prune("hooks"); h.bare && root.count() == 1 && root.index("version") == 0 {
				root.remove(0)
			}
		}
		return nil
	})
}

// jsonItem is a string in a list at the top of a file.
type jsonItem struct{ list, item string }

func (j jsonItem) index(list node) int {
	for i := range list.count() {
		if list.at(i).text() == j.item {
			return i
		}
	}
	return -1
}

func (j jsonItem) put(text string) (string, error) {
	return editJSON(text, func(root node) error {
		list, err := root.need(j.list, "[]")
		if err == nil && j.index(list) < 0 {
			list.add("", j.item)
		}
		return err
	})
}

func (j jsonItem) drop(text string) (string, error) {
	return editJSON(text, func(root node) error {
		if list := root.get(j.list); j.index(list) >= 0 {
			list.remove(j.index(list))
			root.prune(j.list)
		}
		return nil
	})
}
