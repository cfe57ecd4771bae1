package record

import (
	"fmt"
	"slices"
)

// CallerKind says what sort of caller the gate found.
type CallerKind string

// The kinds of caller. Anything that is neither a person nor an agent is a plain process.
const (
	CallerProcess CallerKind = "process"
	CallerAgent   CallerKind = "agent"
	CallerPerson  CallerKind = "person"
)

// Scope says what a server's token may do.
type Scope string

// The scopes.
const (
	ScopeAuthor   Scope = "author"
	ScopeReviewer Scope = "reviewer"
	ScopeLead     Scope = "lead"
	ScopePerson   Scope = "person"
	ScopeHook     Scope = "hook"
	ScopeAdmin    Scope = "admin"
)

// OnForge takes a scope's place for an account that a forge has vouched for.
const OnForge Scope = "forge"

// Scopes returns every scope that a token can have.
func Scopes() []Scope {
	return []Scope{ScopeAuthor, ScopeReviewer, ScopeLead, ScopePerson, ScopeHook, ScopeAdmin}
}

// Process names one process for good: its start time tells it from a later one with the same id.
type Process struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start"`
	// Space names the boot and the process namespace in which PID has a meaning.
	Space string `json:"space,omitempty"`
}

// Known reports whether the process could be seen.
func (p Process) Known() bool { return p.PID != 0 }

// Caller is whoever ran a command or sent a request, as the gate established it.
type Caller struct {
	Kind CallerKind `json:"kind"`
	// User is the account's name on the machine.
	User string `json:"user,omitempty"`
	// Agent is the CLI's name: claude, codex, gemini, copilot or opencode.
	Agent string `json:"agent,omitempty"`
	// Vendor is the model's maker, or empty when the CLI runs many makers' models.
	Vendor  string `json:"vendor,omitempty"`
	Session string `json:"session,omitempty"`
	// Process is the nearest agent process. It is unset where ancestry is hidden or, as with
	// Codex, one process serves many sessions.
	Process Process `json:"process,omitzero"`
	// Above lists the further agent processes that the caller descends from, nearest first.
	Above []Process `json:"above,omitempty"`
	// OtherSessions are the session ids inherited from the agents that started this one.
	OtherSessions []string `json:"other_sessions,omitempty"`
	// SessionLags is set for an MCP server, whose session id is the one that it was started with.
	SessionLags bool `json:"session_lags,omitempty"`
	// Token is the scope of the token by which a server knows the caller. User is then its holder,
	// and all of one holder's tokens are one author.
	Token Scope `json:"token,omitempty"`
	// Seen says why the caller is not a person, as in "CLAUDECODE is set".
	Seen string `json:"seen,omitempty"`
}

// IsPerson reports whether a person is calling.
func (s Caller) IsPerson() bool { return s.Kind == CallerPerson }

// Same reports whether two callers have the same kind, user, agent, session and process.
func (s Caller) Same(o Caller) bool {
	return s.Kind == o.Kind && s.User == o.User && s.Agent == o.Agent && s.Session == o.Session && s.Process == o.Process
}

// ActsFor reports whether s is author, shares its session or process, or was started by it.
func (s Caller) ActsFor(author Caller) bool {
	if s.Token != "" || author.Token != "" {
		return s.Token != "" && author.Token != "" && s.User == author.User
	}
	if author.Session != "" && (s.Session == author.Session || slices.Contains(s.OtherSessions, author.Session)) {
		return true
	}
	if author.Process.Known() && (s.Process == author.Process || slices.Contains(s.Above, author.Process)) {
		return true
	}
	// A sandbox hides the process, and a lagging id cannot show that the sessions differ.
	blurred := func(server, shell Caller) bool {
		return server.SessionLags && server.Agent == shell.Agent && !shell.Process.Known()
	}
	return s.Same(author) || blurred(s, author) || blurred(author, s)
}

// String names the caller for people.
func (s Caller) String() string {
	switch {
	case s.Kind == CallerPerson:
		return s.User + " (a person)"
	case s.Token == OnForge:
		return s.User + " (on the forge)"
	case s.Token != "":
		return fmt.Sprintf("%s (%s token)", s.User, s.Token)
	case s.Kind != CallerAgent:
		return "a plain process"
	case s.Session != "":
		return fmt.Sprintf("%s (session %.8s)", s.Agent, s.Session)
	case s.Process.Known():
		return fmt.Sprintf("%s (process %d)", s.Agent, s.Process.PID)
	}
	return s.Agent
}

// Is reports whether the caller is one that was seen before. The process decides where both show one, since an
// agent's session id can change while it runs, and a variable is easily set.
func (s Caller) Is(o Caller) bool {
	switch {
	case s.Token != "" || o.Token != "":
		return s.ActsFor(o)
	case s.Kind != o.Kind || s.User != o.User || s.Agent != o.Agent:
		return false
	case s.Process.Known() && o.Process.Known() && s.Process.Space == o.Process.Space:
		return s.Process == o.Process
	}
	return s.IsPerson() || (s.Session != "" && s.Session == o.Session)
}

// ID returns the id of the seat that the caller would take by joining.
func (s Caller) ID() string {
	if s.Process.Known() {
		s.Session = ""
	}
	identity := fmt.Append(nil, s.Kind, "\x00", s.User, "\x00", s.Agent, "\x00", s.Session, s.Process)
	return "s" + string(DigestOf(identity)[:8])
}
