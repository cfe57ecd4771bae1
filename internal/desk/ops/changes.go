package ops

import (
	"context"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
)

func itself(p *record.Proposal) []*record.Proposal { return []*record.Proposal{p} }

func asIs(d gate.Decision) gate.Decision { return d }

// Decide answers status, and every hook asks it first.
var Decide = declare(Op[record.Proposal, gate.Decision]{
	Route: Route{Name: "decide", Summary: "Decide on a change, and record nothing",
		May: readers | hook},
	Changes:  itself,
	Withheld: asIs,
	Handle: func(ctx context.Context, s Session, in record.Proposal) (gate.Decision, error) {
		return s.Desk.Decide(ctx, in)
	},
})

// Submit makes the caller an author of the change.
// No operation claims or completes a launched review: only runners do, at the ledger.
var Submit = declare(Op[record.Proposal, desk.Receipt]{
	Route: Route{Name: "submit", Summary: "Store a change, and start the review that it is owed",
		May: authors, Needs: FreshTips},
	Changes:  itself,
	Withheld: func(d gate.Decision) desk.Receipt { return desk.Receipt{Decision: &d} },
	Handle: func(ctx context.Context, s Session, in record.Proposal) (desk.Receipt, error) {
		return s.Desk.Submit(ctx, s.Caller, in)
	},
})

// DecidePush is Decide for a push that follows at once.
var DecidePush = declare(Op[record.Proposal, gate.Decision]{
	Route: Route{Name: "pass", Summary: "Decide on a push, and record it if only a pause admits it",
		May: authors | hook, Needs: FreshTips},
	Changes:  itself,
	Withheld: asIs,
	Handle: func(ctx context.Context, s Session, in record.Proposal) (gate.Decision, error) {
		return s.Desk.DecidePush(ctx, s.Caller, in)
	},
})

// Made lets an agent's hook leave other people's work alone.
var Made = declare(Op[record.Proposal, bool]{
	Route: Route{Name: "made", Summary: "Say whether the caller made one of a change's commits",
		May: authors, Needs: Objects},
	Changes: itself,
	Handle: func(ctx context.Context, s Session, in record.Proposal) (bool, error) {
		return s.Desk.Made(ctx, s.Caller, in)
	},
})

// Found is a scan of a change of which nothing has been sent.
type Found struct {
	record.Scan
	// PolicyCommit is the target's tip. A server takes its own.
	PolicyCommit string `json:"-"`
}

// NoteSecrets gives a decision with no state if a person has cleared every hit.
var NoteSecrets = declare(Op[Found, gate.Decision]{
	Route: Route{Name: "note-secrets", Summary: "Record where a change that is not sent has secrets",
		May: authors | hook, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in Found) (gate.Decision, error) {
		return s.Desk.NoteSecrets(ctx, s.Caller, desk.Sighting{Scan: in.Scan, PolicyCommit: in.PolicyCommit})
	},
})

// WeighSecrets is NoteSecrets that records nothing.
var WeighSecrets = declare(Op[Found, gate.Decision]{
	Route: Route{Name: "weigh-secrets", Summary: "Ask whether a change's secrets are cleared",
		May: readers | hook, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in Found) (gate.Decision, error) {
		return s.Desk.NoteSecrets(ctx, s.Caller, desk.Sighting{Scan: in.Scan, PolicyCommit: in.PolicyCommit, Trial: true})
	},
})

// Commit names a commit that the caller made, with a sample of its lines' hashes.
type Commit struct {
	Commit string        `json:"commit"`
	Sketch record.Sketch `json:"sketch"`
}

// NoteCommit is called by the hook that runs after a commit.
var NoteCommit = declare(Op[Commit, None]{
	Route: Route{Name: "note-commit", Summary: "Make the caller an author of a commit",
		May: authors},
	Handle: func(ctx context.Context, s Session, in Commit) (None, error) {
		return None{}, s.Desk.NoteCommit(ctx, s.Caller, in.Commit, in.Sketch)
	},
})

// Candidate fails for an id that names none.
var Candidate = declare(Op[ID, *record.Candidate]{
	Route: Route{Name: "candidate", Summary: "Read a stored candidate",
		May: readers},
	Handle: func(ctx context.Context, s Session, in ID) (*record.Candidate, error) {
		return s.Desk.Candidate(ctx, in.ID)
	},
})

// Target is served only by a server. A clone knows its target itself, so that it can commit without one.
var Target = Op[None, record.Target]{
	Route: Route{Name: "target", Summary: "Name the branch that holds the policy",
		May: readers | hook},
}

// Wait asks for an assignment's state once it is newer than After.
type Wait struct {
	Assignment string `json:"assignment"`
	After      int64  `json:"after"`
}

// Waited is that state. Unattended is set when the review needs a worker and none is running.
type Waited struct {
	desk.Progress
	Unattended bool `json:"unattended,omitempty"`
}

// Progress is served only by a server. With its own ledger, a clone follows its runner.
var Progress = Op[Wait, Waited]{
	Route: Route{Name: "progress", Summary: "Wait for news of a review",
		May: readers},
}
