package record

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Lead is the role that only a person gives. Its holder can waive others' changes.
const Lead = "lead"

// Member is a seat that has joined.
type Member struct {
	ID     string   `json:"id"`
	Caller Caller   `json:"seat"`
	Roles  []string `json:"roles,omitempty"`
	// Name is given by a person.
	Name   string    `json:"name,omitempty"`
	Joined time.Time `json:"joined"`
	// Left keeps the id of a seat that may come back, so that it never counts as two reviewers.
	Left bool `json:"left,omitempty"`
}

// Holds reports whether an entry of review.by means this member.
func (m Member) Holds(entry string) bool {
	kind, name, _ := strings.Cut(strings.ToLower(entry), ":")
	return !m.Left && name != "" && ((kind == "role" && slices.Contains(m.Roles, name)) || (kind == "seat" && (name == m.Name || name == m.ID)))
}

// Reviewer returns the member as someone to ask.
func (m Member) Reviewer() Reviewer {
	name := m.Caller.Agent
	if m.Caller.IsPerson() {
		name = m.Caller.User
	}
	return Reviewer{Name: name, Vendor: m.Caller.Vendor, Member: m.ID}
}

// NamesSeat reports whether an entry of review.by names a role or a seat.
func NamesSeat(entry string) bool {
	return strings.HasPrefix(entry, "role:") || strings.HasPrefix(entry, "seat:")
}

// Roster is every member, in the order of joining. The newest record counts.
type Roster struct {
	Meta
	Members []Member `json:"members"`
	// Change says what By did, for the log.
	Change string `json:"change"`
	By     Caller `json:"by"`
}

// Presence is a seat's lease, and how far it has read its notices. The newest record counts.
type Presence struct {
	Meta
	Member string    `json:"member"`
	Until  time.Time `json:"until"`
	// Host is the process that serves the seat, perhaps among others. The lease ends with it.
	Host Process `json:"host,omitzero"`
	Read int64   `json:"read,omitempty"`
}

// StoredAs implements Record.
func (*Roster) StoredAs() string { return "roster" }

// StoredAs implements Record.
func (*Presence) StoredAs() string { return "presence" }

// Is reports whether a caller is a seat seen before. The process decides where both show one, since an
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

// ID returns the id under which the seat would join.
func (s Caller) ID() string {
	if s.Process.Known() {
		s.Session = ""
	}
	return "s" + string(DigestOf(fmt.Append(nil, s.Kind, "\x00", s.User, "\x00", s.Agent, "\x00", s.Session, s.Process))[:8])
}
