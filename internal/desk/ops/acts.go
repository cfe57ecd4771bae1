package ops

import (
	"context"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
)

func ofAct(a *desk.Act) []*record.Proposal {
	if a.Scan != "" {
		return nil
	}
	return itself(&a.Proposal)
}

func ofDisposal(d *desk.Disposal) []*record.Proposal { return itself(&d.Proposal) }

// PreviewAct refuses what Act would.
var PreviewAct = declare(Op[desk.Act, desk.Preview]{
	Route: Route{Name: "preview-act", Summary: "Clear, waive, hold or release a change; a trial, which says what that would lift",
		May: judges, Needs: FreshTips, Personal: true},
	Changes: ofAct,
	Handle: func(ctx context.Context, s Session, in desk.Act) (desk.Preview, error) {
		return s.Desk.Preview(ctx, s.Caller, in)
	},
})

// Act returns the decision that follows.
var Act = declare(Op[desk.Act, gate.Decision]{
	Route: Route{Name: "act", Summary: "Clear, waive, hold or release a change; a lead can only waive",
		May: judges, Needs: FreshTips, Personal: true},
	Changes: ofAct,
	Handle: func(ctx context.Context, s Session, in desk.Act) (gate.Decision, error) {
		return s.Desk.Act(ctx, s.Caller, in)
	},
})

// Forget keeps the decisions on the candidate.
var Forget = declare(Op[ID, desk.Forgot]{
	Route: Route{Name: "forget", Summary: "Erase a candidate's code, prompts and replies",
		May: person, Needs: Objects, Personal: true},
	Handle: func(ctx context.Context, s Session, in ID) (desk.Forgot, error) {
		return s.Desk.Forget(ctx, s.Caller, in.ID)
	},
})

// Paused gives nil when the gate is not paused.
var Paused = declare(Op[None, *record.Exception]{
	Route: Route{Name: "paused", Summary: "Read the pause that is in force",
		May: readers},
	Handle: func(ctx context.Context, s Session, _ None) (*record.Exception, error) {
		return s.Desk.Paused(ctx)
	},
})

// NewPause is a pause to begin.
type NewPause struct {
	Milliseconds int64  `json:"milliseconds"`
	Reason       string `json:"reason"`
}

// Pause replaces an earlier pause.
var Pause = declare(Op[NewPause, *record.Exception]{
	Route: Route{Name: "pause", Summary: "Pause the gate",
		May: person, Personal: true},
	Handle: func(ctx context.Context, s Session, in NewPause) (*record.Exception, error) {
		return s.Desk.Pause(ctx, s.Caller, time.Duration(in.Milliseconds)*time.Millisecond, in.Reason)
	},
})

// Resume fails when the gate is not paused.
var Resume = declare(Op[None, *record.Exception]{
	Route: Route{Name: "resume", Summary: "End the pause",
		May: person, Personal: true},
	Handle: func(ctx context.Context, s Session, _ None) (*record.Exception, error) {
		return s.Desk.Resume(ctx, s.Caller)
	},
})

// Raised takes the id of a finding.
var Raised = declare(Op[ID, *record.Review]{
	Route: Route{Name: "raised", Summary: "Read the review that raised a finding",
		May: readers},
	Handle: func(ctx context.Context, s Session, in ID) (*record.Review, error) {
		return s.Desk.Raised(ctx, in.ID)
	},
})

// PreviewDisposal refuses what Dispose would.
var PreviewDisposal = declare(Op[desk.Disposal, record.FindingStatus]{
	Route: Route{Name: "preview-disposal", Summary: "Set a finding aside; a trial, which records nothing",
		May: authors, Needs: FreshTips, Personal: true},
	Changes: ofDisposal,
	Handle: func(ctx context.Context, s Session, in desk.Disposal) (record.FindingStatus, error) {
		return s.Desk.PreviewDisposal(ctx, s.Caller, in)
	},
})

// Dispose returns the decision that follows.
var Dispose = declare(Op[desk.Disposal, gate.Decision]{
	Route: Route{Name: "dispose", Summary: "Set a finding aside",
		May: authors, Needs: FreshTips, Personal: true},
	Changes: ofDisposal,
	Handle: func(ctx context.Context, s Session, in desk.Disposal) (gate.Decision, error) {
		return s.Desk.Dispose(ctx, s.Caller, in)
	},
})

// NewDefect is a fault to record.
type NewDefect struct {
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
}

// AddDefect adds to the built-in list.
var AddDefect = declare(Op[NewDefect, *record.Defect]{
	Route: Route{Name: "add-defect", Summary: "Record a defect",
		May: authors},
	Handle: func(ctx context.Context, s Session, in NewDefect) (*record.Defect, error) {
		return s.Desk.AddDefect(ctx, s.Caller, in.Title, in.Detail)
	},
})

// Defect looks in the built-in list, and then in the user's tracker.
var Defect = declare(Op[ID, *record.Defect]{
	Route: Route{Name: "defect", Summary: "Read a defect",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in ID) (*record.Defect, error) {
		return s.Desk.Defect(ctx, in.ID)
	},
})
