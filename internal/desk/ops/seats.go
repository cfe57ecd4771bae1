package ops

import (
	"context"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/report"
	"seconder/internal/desk/roster"
)

// Roster says which seats are live.
var Roster = declare(Op[None, roster.Roster]{
	Route: Route{Name: "roster", Summary: "Read the roster of seats",
		May: readers},
	Handle: func(ctx context.Context, s Session, _ None) (roster.Roster, error) {
		return s.Desk.Roster(ctx)
	},
})

// Roles are those that a seat takes.
type Roles struct {
	Roles []string `json:"roles"`
}

// Join puts the caller on the roster.
var Join = declare(Op[Roles, record.Member]{
	Route: Route{Name: "join", Summary: "Take a seat",
		May: reviewers, Needs: Objects, Personal: true},
	Handle: func(ctx context.Context, s Session, in Roles) (record.Member, error) {
		return s.Desk.Join(ctx, s.Caller, in.Roles)
	},
})

// Leave takes the empty id to mean the caller's own seat.
var Leave = declare(Op[ID, record.Member]{
	Route: Route{Name: "leave", Summary: "Give up a seat; a person can name another's",
		May: reviewers, Needs: Objects, Personal: true},
	Handle: func(ctx context.Context, s Session, in ID) (record.Member, error) {
		return s.Desk.Leave(ctx, s.Caller, in.ID)
	},
})

// PreviewGrant refuses what Grant would.
var PreviewGrant = declare(Op[desk.Grant, record.Member]{
	Route: Route{Name: "preview-grant", Summary: "Give a seat a role or a name; a trial, which records nothing",
		May: person, Personal: true},
	Handle: func(ctx context.Context, s Session, in desk.Grant) (record.Member, error) {
		return s.Desk.PreviewGrant(ctx, s.Caller, &in)
	},
})

// Grant moves a name from the seat that had it.
var Grant = declare(Op[desk.Grant, record.Member]{
	Route: Route{Name: "grant", Summary: "Give a seat a role or a name",
		May: person, Needs: Objects, Personal: true},
	Handle: func(ctx context.Context, s Session, in desk.Grant) (record.Member, error) {
		return s.Desk.Grant(ctx, s.Caller, in)
	},
})

// Attend takes the sequence number of the last notice that was read, or 0.
var Attend = declare(Op[Seq, None]{
	Route: Route{Name: "attend", Summary: "Keep a seat live, and mark notices as read",
		May: authors, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in Seq) (None, error) {
		return None{}, s.Desk.Attend(ctx, s.Caller, in.Seq)
	},
})

// Brief returns the prompt for a standing reviewer.
var Brief = declare(Op[ID, string]{
	Route: Route{Name: "brief", Summary: "Read what a reviewer is told about a candidate",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in ID) (string, error) {
		return s.Desk.Brief(ctx, in.ID)
	},
})

// Verdict refuses an author of the candidate.
var Verdict = declare(Op[desk.Verdict, desk.Recorded]{
	Route: Route{Name: "verdict", Summary: "Answer a candidate, as a standing reviewer",
		May: reviewers, Needs: Objects, Personal: true},
	Handle: func(ctx context.Context, s Session, in desk.Verdict) (desk.Recorded, error) {
		return s.Desk.Verdict(ctx, s.Caller, in)
	},
})

// Seats marks the caller's own seat.
var Seats = declare(Op[None, []report.Seat]{
	Route: Route{Name: "seats", Summary: "List the seats",
		May: readers},
	Handle: func(ctx context.Context, s Session, _ None) ([]report.Seat, error) {
		return s.Reports.Seats(ctx, s.Caller)
	},
})
