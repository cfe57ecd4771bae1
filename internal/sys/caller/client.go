package caller

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"seconder/internal/core/agents"
	"seconder/internal/core/record"
)

// codexClient is the name that Codex gives its MCP servers.
const codexClient = "codex-mcp-client"

// Client is what the program that started an MCP server says of itself. No model writes it.
type Client struct {
	Name string
	// Session and Thread come with each of Codex's calls, since it keeps its variables from its servers.
	Session, Thread string
}

// OfClient returns the caller behind an MCP call, which is the same as for that session's shell commands.
// It is never a person: a server can have a terminal, but a program is calling it.
func OfClient(c Client) (record.Caller, error) {
	who, err := look().clientCaller(c)
	who.User = Current().User
	return who, err
}

func (v view) clientCaller(c Client) (record.Caller, error) {
	own, found := v.agentCaller()
	session := cmp.Or(c.Session, c.Thread)
	switch {
	case session != "" && (own.Agent == agents.Codex || c.Name == codexClient):
		return v.codexCaller(own, session), nil
	case own.Agent == agents.Codex && own.Session == "":
		// As a caller of its own, it could approve what the same session wrote in its shell.
		return record.Caller{}, errors.New("this call from Codex names no session, so it cannot be told from Codex's other sessions; " +
			"update Codex, or run seconder's commands in its shell")
	case found:
		own.SessionLags = agents.Named(own.Agent).SessionLags
		return own, nil
	}
	// Nothing ties an unknown client to the commits that it made, so it can be an author and no reviewer.
	seen := fmt.Sprintf("its MCP client, %.60q, runs under none of %s", c.Name, agents.List("and"))
	return record.Caller{Kind: record.CallerProcess, Seen: seen}, nil
}

// codexCaller names the caller as if Codex had put the session of the call in the environment.
func (v view) codexCaller(own record.Caller, session string) record.Caller {
	inherited := v.getenv
	v.getenv = func(name string) string {
		if name == agents.CodexSession {
			return session
		}
		return inherited(name)
	}
	who, _ := v.agentCaller()
	who.Seen = "it calls through MCP"
	// A session that starts a server from its own shell stays itself, whatever it sends.
	if own.Session != "" && own.Session != who.Session && !slices.Contains(who.OtherSessions, own.Session) {
		who.OtherSessions = append(who.OtherSessions, own.Session)
	}
	return who
}
