package report

import (
	"context"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/roster"
)

// Seat is a member of the roster.
type Seat struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Roles   []string  `json:"roles"`
	Who     string    `json:"who"`
	Agent   string    `json:"agent"`
	Vendor  string    `json:"vendor"`
	Session string    `json:"session"`
	Joined  time.Time `json:"joined"`
	Live    bool      `json:"live"`
	// Until is when the lease ends, for a seat that has no process of its own.
	Until time.Time `json:"until,omitzero"`
	You   bool      `json:"you"`
}

// SeatOf describes a member, as one that is not live.
func SeatOf(m record.Member) Seat {
	return Seat{ID: m.ID, Name: m.Name, Roles: append([]string{}, m.Roles...), Who: m.Caller.String(), Agent: m.Caller.Agent,
		Vendor: m.Caller.Vendor, Session: m.Caller.Session, Joined: m.Joined}
}

// Seats lists those that have joined and not left, in the order of joining.
func (r Reader) Seats(ctx context.Context, caller record.Caller) ([]Seat, error) {
	seats := []Seat{}
	joined, err := roster.Read(ctx, r.Ledger, time.Now())
	if err != nil {
		return seats, err
	}
	for _, m := range joined.Members {
		if m.Left {
			continue
		}
		s := SeatOf(m.Member)
		s.Live = m.Live
		s.You = caller.Is(m.Caller)
		if !m.Caller.Process.Known() {
			s.Until = m.Presence.Until
		}
		seats = append(seats, s)
	}
	return seats, nil
}
