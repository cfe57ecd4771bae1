// Package roster reads who has taken a seat, and tells which seats are live. It is the one part of
// the desk that looks at this machine's processes.
package roster

import (
	"context"
	"slices"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/ledger"
)

// Member is a seat that has joined, as it stands now.
type Member struct {
	record.Member
	Live bool `json:"live"`
	// Presence is the seat's latest lease.
	Presence record.Presence `json:"presence"`
}

// Roster is the members in the order of joining.
type Roster struct {
	Members []Member `json:"members"`
	// Seq is the sequence number of the record that lists them.
	Seq int64 `json:"seq"`
}

// Read returns the members, and tells which are live. A nil ledger has none.
func Read(ctx context.Context, l *ledger.Ledger, now time.Time) (Roster, error) {
	found, err := l.Latest(ctx, 1, ledger.KindKey(&record.Roster{}))
	if err != nil {
		return Roster{}, err
	}
	stored := record.Last[*record.Roster](found)
	if stored == nil {
		return Roster{}, nil
	}
	r := Roster{Seq: stored.Seq}
	for _, m := range stored.Members {
		presence, err := PresenceOf(ctx, l, m.ID)
		if err != nil {
			return r, err
		}
		r.Members = append(r.Members, Member{Member: m, Live: isLive(m, presence, now), Presence: presence})
	}
	return r, nil
}

// isLive goes by the seat's own process where that can be seen. Otherwise the seat is live until its
// lease ends, or until the process that hosts it is seen to have ended.
func isLive(m record.Member, presence record.Presence, now time.Time) bool {
	if m.Left {
		return false
	}
	if alive, known := caller.Alive(m.Caller.Process); known {
		return alive
	}
	hostAlive, hostKnown := caller.Alive(presence.Host)
	return now.Before(presence.Until) && (hostAlive || !hostKnown)
}

// PresenceOf returns a seat's latest presence, which is zero if it has none.
func PresenceOf(ctx context.Context, l *ledger.Ledger, member string) (record.Presence, error) {
	found, err := l.Latest(ctx, 1, keys.Presence(member))
	if err != nil {
		return record.Presence{}, err
	}
	if presence := record.Last[*record.Presence](found); presence != nil {
		return *presence, nil
	}
	return record.Presence{}, nil
}

// Find returns the first member that matches, or nil.
func (r Roster) Find(match func(Member) bool) *Member {
	if i := slices.IndexFunc(r.Members, match); i >= 0 {
		return &r.Members[i]
	}
	return nil
}

// Of returns the member that the caller is, or nil.
func (r Roster) Of(by record.Caller) *Member {
	return r.Find(func(m Member) bool { return !m.Left && by.Is(m.Caller) })
}

// Leads reports whether a person has made the caller a lead. On a server, only the token says so.
func (r Roster) Leads(by record.Caller) bool {
	if by.Token != "" {
		return by.Token == record.ScopeLead
	}
	m := r.Of(by)
	return m != nil && slices.Contains(m.Roles, record.Lead)
}

// recentStanding bounds the search for reviews that standing reviewers owe.
const recentStanding = 2000

// Assignments returns the open assignments that name a role or a seat, oldest first.
func Assignments(ctx context.Context, l *ledger.Ledger) ([]*record.Assignment, error) {
	found, err := l.Latest(ctx, recentStanding, keys.Standing)
	if err != nil {
		return nil, err
	}
	return record.OpenAssignments(found), nil
}
