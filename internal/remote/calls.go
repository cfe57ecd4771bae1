package remote

import (
	"context"
	"errors"
	"time"

	"seconder/internal/audit"
	"seconder/internal/coverage"
	"seconder/internal/desk"
	"seconder/internal/gate"
	"seconder/internal/record"
	"seconder/internal/wire"
)

// Decide calls the server.
func (d *Desk) Decide(ctx context.Context, p record.Proposal) (gate.Decision, error) {
	return orWithheld(send(ctx, d, wire.Decide, p))
}

// Submit calls the server.
func (d *Desk) Submit(ctx context.Context, _ record.Seat, p record.Proposal) (desk.Receipt, error) {
	receipt, err := send(ctx, d, wire.Submit, p)
	if w, is := errors.AsType[withheld](err); is {
		return desk.Receipt{Decision: &w.decision}, nil
	}
	return receipt, err
}

// Pass calls the server.
func (d *Desk) Pass(ctx context.Context, _ record.Seat, p record.Proposal) (gate.Decision, error) {
	return orWithheld(send(ctx, d, wire.Pass, p))
}

// Made calls the server.
func (d *Desk) Made(ctx context.Context, _ record.Seat, p record.Proposal) (bool, error) {
	return send(ctx, d, wire.Made, p)
}

// Candidate calls the server.
func (d *Desk) Candidate(ctx context.Context, id string) (*record.Candidate, error) {
	return send(ctx, d, wire.Candidate, wire.ID{ID: id})
}

// Raised calls the server.
func (d *Desk) Raised(ctx context.Context, id string) (*record.Review, error) {
	return send(ctx, d, wire.Raised, wire.ID{ID: id})
}

// Preview calls the server.
func (d *Desk) Preview(ctx context.Context, by record.Seat, act desk.Act) (desk.Preview, error) {
	return asPerson(ctx, d, by, wire.PreviewAct, act)
}

// Act calls the server.
func (d *Desk) Act(ctx context.Context, by record.Seat, act desk.Act) (gate.Decision, error) {
	return asPerson(ctx, d, by, wire.Act, act)
}

// Forget calls the server.
func (d *Desk) Forget(ctx context.Context, by record.Seat, id string) (desk.Forgot, error) {
	return asPerson(ctx, d, by, wire.Forget, wire.ID{ID: id})
}

// Paused calls the server.
func (d *Desk) Paused(ctx context.Context) (*record.Exception, error) {
	return send(ctx, d, wire.Paused, wire.None{})
}

// Pause calls the server.
func (d *Desk) Pause(ctx context.Context, by record.Seat, length time.Duration, reason string) (*record.Exception, error) {
	return asPerson(ctx, d, by, wire.Pause, wire.NewPause{Milliseconds: length.Milliseconds(), Reason: reason})
}

// Resume calls the server.
func (d *Desk) Resume(ctx context.Context, by record.Seat) (*record.Exception, error) {
	return asPerson(ctx, d, by, wire.Resume, wire.None{})
}

// PreviewDisposal calls the server.
func (d *Desk) PreviewDisposal(ctx context.Context, by record.Seat, ask desk.Disposal) (record.FindingStatus, error) {
	return asPerson(ctx, d, by, wire.PreviewDisposal, ask)
}

// Dispose calls the server.
func (d *Desk) Dispose(ctx context.Context, by record.Seat, ask desk.Disposal) (gate.Decision, error) {
	return asPerson(ctx, d, by, wire.Dispose, ask)
}

// AddDefect calls the server.
func (d *Desk) AddDefect(ctx context.Context, _ record.Seat, title, detail string) (*record.Defect, error) {
	return send(ctx, d, wire.AddDefect, wire.NewDefect{Title: title, Detail: detail})
}

// Defect calls the server.
func (d *Desk) Defect(ctx context.Context, id string) (*record.Defect, error) {
	return send(ctx, d, wire.Defect, wire.ID{ID: id})
}

// Roster calls the server.
func (d *Desk) Roster(ctx context.Context) (coverage.Roster, error) {
	return send(ctx, d, wire.Roster, wire.None{})
}

// Join calls the server.
func (d *Desk) Join(ctx context.Context, by record.Seat, roles []string) (record.Member, error) {
	return asPerson(ctx, d, by, wire.Join, wire.Roles{Roles: roles})
}

// Leave calls the server.
func (d *Desk) Leave(ctx context.Context, by record.Seat, name string) (record.Member, error) {
	return asPerson(ctx, d, by, wire.Leave, wire.ID{ID: name})
}

// PreviewGrant calls the server.
func (d *Desk) PreviewGrant(ctx context.Context, by record.Seat, g *desk.Grant) (record.Member, error) {
	return asPerson(ctx, d, by, wire.PreviewGrant, *g)
}

// Grant calls the server.
func (d *Desk) Grant(ctx context.Context, by record.Seat, g desk.Grant) (record.Member, error) {
	return asPerson(ctx, d, by, wire.Grant, g)
}

// Attend calls the server.
func (d *Desk) Attend(ctx context.Context, _ record.Seat, read int64) error {
	return done(send(ctx, d, wire.Attend, wire.Seq{Seq: read}))
}

// Brief calls the server.
func (d *Desk) Brief(ctx context.Context, id string) (string, error) {
	return send(ctx, d, wire.Brief, wire.ID{ID: id})
}

// Verdict calls the server.
func (d *Desk) Verdict(ctx context.Context, by record.Seat, v desk.Verdict) (desk.Recorded, error) {
	return asPerson(ctx, d, by, wire.Verdict, v)
}

// NoteChecks calls the server.
func (d *Desk) NoteChecks(ctx context.Context, _ record.Seat, p record.Proposal, results []record.CheckResult) (*record.Checks, error) {
	return send(ctx, d, wire.NoteChecks, wire.Ran{Proposal: p, Results: results})
}

// GreenChecks calls the server.
func (d *Desk) GreenChecks(ctx context.Context, p record.Proposal) (*record.Checks, error) {
	return send(ctx, d, wire.GreenChecks, p)
}

// DecideLanding calls the server.
func (d *Desk) DecideLanding(ctx context.Context, l desk.Landing) (gate.Decision, error) {
	return orWithheld(send(ctx, d, wire.DecideLanding, l))
}

// PassLanding calls the server.
func (d *Desk) PassLanding(ctx context.Context, _ record.Seat, l desk.Landing) (gate.Decision, error) {
	return orWithheld(send(ctx, d, wire.PassLanding, l))
}

// Audit calls the server.
func (d *Desk) Audit(ctx context.Context, req audit.Request) (audit.Report, error) {
	req.Now = time.Now()
	return send(ctx, d, wire.Audit, req)
}
