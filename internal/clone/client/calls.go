package client

import (
	"context"
	"errors"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/audit"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/roster"
)

// Decide calls the server.
func (d *Desk) Decide(ctx context.Context, p record.Proposal) (gate.Decision, error) {
	return orWithheld(send(ctx, d, ops.Decide, p))
}

// Submit calls the server.
func (d *Desk) Submit(ctx context.Context, _ record.Caller, p record.Proposal) (desk.Receipt, error) {
	receipt, err := send(ctx, d, ops.Submit, p)
	if w, is := errors.AsType[withheld](err); is {
		return desk.Receipt{Decision: &w.decision}, nil
	}
	return receipt, err
}

// DecidePush calls the server.
func (d *Desk) DecidePush(ctx context.Context, _ record.Caller, p record.Proposal) (gate.Decision, error) {
	return orWithheld(send(ctx, d, ops.DecidePush, p))
}

// Made calls the server.
func (d *Desk) Made(ctx context.Context, _ record.Caller, p record.Proposal) (bool, error) {
	return send(ctx, d, ops.Made, p)
}

// Candidate calls the server.
func (d *Desk) Candidate(ctx context.Context, id string) (*record.Candidate, error) {
	return send(ctx, d, ops.Candidate, ops.ID{ID: id})
}

// Raised calls the server.
func (d *Desk) Raised(ctx context.Context, id string) (*record.Review, error) {
	return send(ctx, d, ops.Raised, ops.ID{ID: id})
}

// Preview calls the server.
func (d *Desk) Preview(ctx context.Context, by record.Caller, act desk.Act) (desk.Preview, error) {
	return asPerson(ctx, d, by, ops.PreviewAct, act)
}

// Act calls the server.
func (d *Desk) Act(ctx context.Context, by record.Caller, act desk.Act) (gate.Decision, error) {
	return asPerson(ctx, d, by, ops.Act, act)
}

// Forget calls the server.
func (d *Desk) Forget(ctx context.Context, by record.Caller, id string) (desk.Forgot, error) {
	return asPerson(ctx, d, by, ops.Forget, ops.ID{ID: id})
}

// Paused calls the server.
func (d *Desk) Paused(ctx context.Context) (*record.Exception, error) {
	return send(ctx, d, ops.Paused, ops.None{})
}

// Pause calls the server.
func (d *Desk) Pause(ctx context.Context, by record.Caller, length time.Duration, reason string) (*record.Exception, error) {
	return asPerson(ctx, d, by, ops.Pause, ops.NewPause{Milliseconds: length.Milliseconds(), Reason: reason})
}

// Resume calls the server.
func (d *Desk) Resume(ctx context.Context, by record.Caller) (*record.Exception, error) {
	return asPerson(ctx, d, by, ops.Resume, ops.None{})
}

// PreviewDisposal calls the server.
func (d *Desk) PreviewDisposal(ctx context.Context, by record.Caller, ask desk.Disposal) (record.FindingStatus, error) {
	return asPerson(ctx, d, by, ops.PreviewDisposal, ask)
}

// Dispose calls the server.
func (d *Desk) Dispose(ctx context.Context, by record.Caller, ask desk.Disposal) (gate.Decision, error) {
	return asPerson(ctx, d, by, ops.Dispose, ask)
}

// AddDefect calls the server.
func (d *Desk) AddDefect(ctx context.Context, _ record.Caller, title, detail string) (*record.Defect, error) {
	return send(ctx, d, ops.AddDefect, ops.NewDefect{Title: title, Detail: detail})
}

// Defect calls the server.
func (d *Desk) Defect(ctx context.Context, id string) (*record.Defect, error) {
	return send(ctx, d, ops.Defect, ops.ID{ID: id})
}

// Roster calls the server.
func (d *Desk) Roster(ctx context.Context) (roster.Roster, error) {
	return send(ctx, d, ops.Roster, ops.None{})
}

// Join calls the server.
func (d *Desk) Join(ctx context.Context, by record.Caller, roles []string) (record.Member, error) {
	return asPerson(ctx, d, by, ops.Join, ops.Roles{Roles: roles})
}

// Leave calls the server.
func (d *Desk) Leave(ctx context.Context, by record.Caller, name string) (record.Member, error) {
	return asPerson(ctx, d, by, ops.Leave, ops.ID{ID: name})
}

// PreviewGrant calls the server.
func (d *Desk) PreviewGrant(ctx context.Context, by record.Caller, g *desk.Grant) (record.Member, error) {
	return asPerson(ctx, d, by, ops.PreviewGrant, *g)
}

// Grant calls the server.
func (d *Desk) Grant(ctx context.Context, by record.Caller, g desk.Grant) (record.Member, error) {
	return asPerson(ctx, d, by, ops.Grant, g)
}

// Attend calls the server.
func (d *Desk) Attend(ctx context.Context, _ record.Caller, read int64) error {
	return done(send(ctx, d, ops.Attend, ops.Seq{Seq: read}))
}

// Brief calls the server.
func (d *Desk) Brief(ctx context.Context, id string) (string, error) {
	return send(ctx, d, ops.Brief, ops.ID{ID: id})
}

// Verdict calls the server.
func (d *Desk) Verdict(ctx context.Context, by record.Caller, v desk.Verdict) (desk.Recorded, error) {
	return asPerson(ctx, d, by, ops.Verdict, v)
}

// NoteChecks calls the server.
func (d *Desk) NoteChecks(ctx context.Context, _ record.Caller, p record.Proposal, results []record.CheckResult) (*record.Checks, error) {
	return send(ctx, d, ops.NoteChecks, ops.Ran{Proposal: p, Results: results})
}

// GreenChecks calls the server.
func (d *Desk) GreenChecks(ctx context.Context, p record.Proposal) (*record.Checks, error) {
	return send(ctx, d, ops.GreenChecks, p)
}

// DecideLanding calls the server.
func (d *Desk) DecideLanding(ctx context.Context, l desk.Landing) (gate.Decision, error) {
	return orWithheld(send(ctx, d, ops.DecideLanding, l))
}

// DecideLandingPush calls the server.
func (d *Desk) DecideLandingPush(ctx context.Context, _ record.Caller, l desk.Landing) (gate.Decision, error) {
	return orWithheld(send(ctx, d, ops.DecideLandingPush, l))
}

// Audit calls the server.
func (d *Desk) Audit(ctx context.Context, req audit.Request) (audit.Report, error) {
	req.Now = time.Now()
	return send(ctx, d, ops.Audit, req)
}
