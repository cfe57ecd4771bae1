package record

import (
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
	if m.Left || name == "" {
		return false
	}
	switch kind {
	case "role":
		return slices.Contains(m.Roles, name)
	case "seat":
		return name == m.Name || name == m.ID
	}
	return false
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
	// Host is the process that serves the seat, and perhaps other seats too. The lease ends when that process does.
	Host Process `json:"host,omitzero"`
	Read int64   `json:"read,omitempty"`
}

// StoredAs implements Record.
func (*Roster) StoredAs() string { return "roster" }

// StoredAs implements Record.
func (*Presence) StoredAs() string { return "presence" }
