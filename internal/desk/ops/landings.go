package ops

import (
	"context"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
)

// Ran is how a policy's checks ended on a proposal's head.
type Ran struct {
	Proposal record.Proposal      `json:"proposal"`
	Results  []record.CheckResult `json:"results"`
}

func ofRan(r *Ran) []*record.Proposal { return itself(&r.Proposal) }

func ofLanding(l *desk.Landing) []*record.Proposal {
	all := itself(&l.Whole)
	for i := range l.Steps {
		all = append(all, &l.Steps[i].Proposal)
		if l.Steps[i].Written != nil {
			all = append(all, l.Steps[i].Written)
		}
	}
	return all
}

// NoteChecks files the run under its tree and its commands.
var NoteChecks = declare(Op[Ran, *record.Checks]{
	Route: Route{Name: "note-checks", Summary: "Record how the caller's checks ended",
		May: authors, Needs: FreshTips},
	Changes: ofRan,
	Handle: func(ctx context.Context, s Session, in Ran) (*record.Checks, error) {
		return s.Desk.NoteChecks(ctx, s.Caller, in.Proposal, in.Results)
	},
})

// GreenChecks gives nil when there is no such run.
var GreenChecks = declare(Op[record.Proposal, *record.Checks]{
	Route: Route{Name: "green-checks", Summary: "Find a green run of the checks on the same tree",
		May: readers, Needs: FreshTips},
	Changes: itself,
	Handle: func(ctx context.Context, s Session, in record.Proposal) (*record.Checks, error) {
		return s.Desk.GreenChecks(ctx, in)
	},
})

// DecideLanding records nothing.
var DecideLanding = declare(Op[desk.Landing, gate.Decision]{
	Route: Route{Name: "decide-landing", Summary: "Decide on composed branches and their checks",
		May: readers, Needs: FreshTips},
	Changes:  ofLanding,
	Withheld: asIs,
	Handle: func(ctx context.Context, s Session, in desk.Landing) (gate.Decision, error) {
		return s.Desk.DecideLanding(ctx, in)
	},
})

// DecideLandingPush records the push if only a pause admits it.
var DecideLandingPush = declare(Op[desk.Landing, gate.Decision]{
	Route: Route{Name: "pass-landing", Summary: "Decide on composed branches, for a push that follows at once",
		May: authors, Needs: FreshTips},
	Changes:  ofLanding,
	Withheld: asIs,
	Handle: func(ctx context.Context, s Session, in desk.Landing) (gate.Decision, error) {
		return s.Desk.DecideLandingPush(ctx, s.Caller, in)
	},
})
