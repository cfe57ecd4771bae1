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
		}
		if servers.index(server) < 0 {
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
		entry.set("command", s.entry.Command)
		if s.entry.Args != nil {
			entry.set("args", s.entry.Args)
		}
		return nil
	})
}

// runsServer reports whether an entry is empty, or a program with the one argument "mcp".
func runsServer(entry node) bool {
	args, command := entry.get("args"), entry.get("command")
	inArgs := args.count() == 1 && args.at(0).text() == "mcp"
	inCommand := command.count() == 2 && command.at(1).text() == "mcp"
	return entry.count() == 0 || inArgs || inCommand
}

func (s jsonServer) drop(text string) (string, error) {
	return editJSON(text, func(root node) error {
		servers := root.get(s.under)
		if servers.index(server) >= 0 && runsServer(servers.get(server)) {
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

// jsonHook is one hook. It goes after the user's hooks, since Codex trusts each hook by its place.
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

// groups returns the list for the hook's event. In the bare form it holds the handlers themselves.
func (h jsonHook) groups(root node) node { return root.get("hooks").get(h.event) }

// hookPlace is where a hook stands: at an index of a list of handlers, which is in one of the event's groups.
type hookPlace struct {
	list         node
	index, group int
}

func (p hookPlace) handler() node { return p.list.at(p.index) }

// find returns the first place that has the hook.
func (h jsonHook) find(root node) (hookPlace, bool) {
	name, _ := h.field()
	groups := h.groups(root)
	for g := range groups.count() {
		list := groups
		if !h.bare {
			list = groups.at(g).get("hooks")
		}
		for i := range list.count() {
			if h.isOurs(list.at(i).get(name).text()) {
				return hookPlace{list: list, index: i, group: g}, true
			}
		}
	}
	return hookPlace{}, false
}

// isOurs is false for a line that also runs something else, since the user wrote that one.
func (h jsonHook) isOurs(line string) bool {
	start := shell.Start{Getenv: os.Getenv, Output: func(shell.Command) string { return shell.Unknown }}
	commands, _ := shell.Read(line, start, shell.Command{})
	return strings.HasSuffix(line, h.call) && len(commands) == 1
}

func (h jsonHook) put(text string) (string, error) {
	return editJSON(text, func(root node) error {
		if at, found := h.find(root); found {
			at.handler().set(h.field())
			if h.matcher != "" && at.list.count() == 1 && !h.bare {
				h.groups(root).at(at.group).set("matcher", h.matcher)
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
		if err != nil {
			return err
		}
		if h.bare {
			groups.add("", h.handler)
		} else {
			groups.add("", group{Matcher: h.matcher, Hooks: []handler{h.handler}})
		}
		return nil
	})
}

func (h jsonHook) drop(text string) (string, error) {
	return editJSON(text, func(root node) error {
		for {
			at, found := h.find(root)
			if !found {
				return nil
			}
			at.list.remove(at.index)
			if !h.bare && at.list.count() == 0 {
				h.groups(root).remove(at.group)
			}
			root.get("hooks").prune(h.event)
			root.prune("hooks")
			if h.bare && root.count() == 1 && root.index("version") == 0 {
				root.remove(0)
			}
		}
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
		if err != nil {
			return err
		}
		if j.index(list) < 0 {
			list.add("", j.item)
		}
		return nil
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
