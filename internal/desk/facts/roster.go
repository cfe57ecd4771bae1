package facts

import (
	"context"
	"slices"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/ledger"
)

// Member is a seat that has joined, as it stands now.
type Member struct {
	record.Member
	Live bool `json:"live"`
	// Presence is the seat's latest.
	Presence record.Presence `json:"presence"`
}

// Roster is the members in the order of joining. Seq is that of its record.
type Roster struct {
	Members []Member `json:"members"`
	Seq     int64    `json:"seq"`
}

// RosterAt reads the members, and tells which are live. A nil ledger has none.
func RosterAt(ctx context.Context, book *ledger.Ledger, now time.Time) (roster Roster, err error) {
	stored, err := latest[*record.Roster](ctx, book, ledger.KindKey(&record.Roster{}))
	if stored == nil {
		return roster, err
	}
	roster.Seq = stored.Seq
	for _, m := range stored.Members {
		presence, err := PresenceOf(ctx, book, m.ID)
		if err != nil {
			return roster, err
		}
		live, known := caller.Alive(m.Caller.Process)
		if !known {
			hosted, seen := caller.Alive(presence.Host)
			live = now.Before(presence.Until) && (hosted || !seen)
		}
		roster.Members = append(roster.Members, Member{Member: m, Live: live && !m.Left, Presence: presence})
	}
	return roster, nil
}

// PresenceOf returns a seat's latest presence, which is zero if it has none.
func PresenceOf(ctx context.Context, book *ledger.Ledger, member string) (record.Presence, error) {
	p, err := latest[*record.Presence](ctx, book, PresenceKey(member))
	if p == nil {
		return record.Presence{}, err
	}
	return *p, err
}

func latest[T record.Record](ctx context.Context, book *ledger.Ledger, key ledger.Key) (T, error) {
	found, err := book.Latest(ctx, 1, key)
	return record.Last[T](found), err
}

// Find returns the first member that matches, or nil.
func (r Roster) Find(match func(Member) bool) *Member {
	if i := slices.IndexFunc(r.Members, match); i >= 0 {
		return &r.Members[i]
	}
	return nil
}

// Of returns the member that the caller is, or nil.
func (r Roster) Of(caller record.Caller) *Member {
	return r.Find(func(m Member) bool { return !m.Left && caller.Is(m.Caller) })
}

// Leads reports whether a person has made the caller a lead.
func (r Roster) Leads(caller record.Caller) bool {
	m := r.Of(caller)
	if caller.Token != "" {
		return caller.Token == record.ScopeLead
	}
	return m != nil && slices.Contains(m.Roles, record.Lead)
}

// recentStanding bounds the search for reviews that standing reviewers owe.
const recentStanding = 2000

// SeatAssignments returns the open assignments that name a role or a seat, oldest first.
func SeatAssignments(ctx context.Context, book *ledger.Ledger) ([]*record.Assignment, error) {
	found, err := book.Latest(ctx, recentStanding, StandingKey)
	return record.OpenAssignments(found), err
}
