package caller

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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

// OfClient returns the seat of an MCP call, which is the one that the same session's commands get.
// It is never a person's: a server can have a terminal, but a program is calling it.
func OfClient(c Client) (record.Caller, error) {
	s, err := look().clientSeat(c)
	s.User = Current().User
	return s, err
}

func (v view) clientSeat(c Client) (record.Caller, error) {
	own, found := v.agentSeat()
	session := cmp.Or(c.Session, c.Thread)
	if session != "" && (own.Agent == "codex" || c.Name == codexClient) {
		inherited := v.getenv
		v.getenv = func(name string) string {
			if name == "CODEX_SESSION_ID" {
				return session
			}
			return inherited(name)
		}
		s, _ := v.agentSeat()
		s.Seen = "it calls through MCP"
		// A session that starts a server from its own shell stays itself, whatever it sends.
		if own.Session != "" && own.Session != s.Session && !slices.Contains(s.OtherSessions, own.Session) {
			s.OtherSessions = append(s.OtherSessions, own.Session)
		}
		return s, nil
	}
	switch {
	case own.Agent == "codex" && own.Session == "":
		// As a seat of its own, it could approve what the same session wrote in its shell.
		return record.Caller{}, errors.New("this call from Codex names no session, so it cannot be told from Codex's other sessions; update Codex, or run seconder's commands in its shell")
	case found:
		own.SessionLags = own.Agent == "claude"
		return own, nil
	}
	// Nothing ties an unknown client to the commits that it made, so it can be an author and no reviewer.
	return record.Caller{Kind: record.CallerProcess, Seen: fmt.Sprintf("its MCP client, %.60q, runs under none of claude, codex, gemini, copilot and opencode", c.Name)}, nil
}
