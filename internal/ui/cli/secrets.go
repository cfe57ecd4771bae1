package cli

import (
	"context"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
)

// aimAct names what an act is on.
// A clear of a change that a secret holds is on the hits, which a server has without the change.
func aimAct(ctx context.Context, w *workspace.Workspace, act *desk.Act, id string) error {
	if strings.HasPrefix(strings.ToLower(id), record.ScanPrefix) {
		act.Scan = id
		return nil
	}
	p, err := w.Named(ctx, id, act.Rewrite)
	if err != nil {
		return err
	}
	act.Proposal = p
	if act.Kind != record.Clearance {
		return nil
	}
	// The record also has the hits in an author's summary, which no scan from here would find.
	held, err := ops.Decide.Call(ctx, w, act.Proposal)
	if err != nil {
		return err
	}
	if held.Scan == "" {
		held, err = w.SecretHold(ctx, act.Proposal)
		if err != nil {
			return err
		}
	}
	act.Scan = held.Scan
	return nil
}

// clearedHits prints what follows a clear of hits. The proposal is empty where they were named by their id.
func (a *app) clearedHits(ctx context.Context, w *workspace.Workspace, p record.Proposal, d gate.Decision) error {
	if p.Head == "" {
		a.talk.Line("seconder: recorded that those hits are no secrets")
		return a.print(d, func() { a.out.Line("cleared: run the command that was held again, and the review goes ahead") })
	}
	d, err := ops.Decide.Call(ctx, w, p)
	if err != nil {
		return err
	}
	return a.recorded(ctx, w, p, d, "that those hits are no secrets")
}
