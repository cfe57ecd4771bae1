package workspace

import (
	"context"

	"seconder/internal/coverage"
	"seconder/internal/desk"
	"seconder/internal/gate"
	"seconder/internal/record"
)

// Screen is Status for a door through which a change is about to be published. It scans for secrets first,
// since an approval covers neither a reworded message nor the commits that another history has.
func (w *Workspace) Screen(ctx context.Context, p record.Proposal) (gate.Decision, error) {
	d, err := w.Status(ctx, p)
	if err != nil || d.State == gate.Off {
		return d, err
	}
	held, err := w.SecretHold(ctx, p)
	if err != nil || !held.Holds(gate.SecretFound) {
		return d, err
	}
	if len(d.Change.Files) > 0 {
		held.Change = d.Change
	}
	return w.Localise(ctx, p, held)
}

// SecretHold scans a change, and decides by its secrets alone. The hits go on the record, if that can be written.
func (w *Workspace) SecretHold(ctx context.Context, p record.Proposal) (gate.Decision, error) {
	found, err := coverage.ScanSecrets(ctx, w.Store, p)
	if err != nil || len(found.Hits) == 0 {
		return gate.Decision{}, err
	}
	return w.Desk.NoteSecrets(ctx, w.Caller, desk.Sighting{Scan: found.Scan, Trunk: p.Trunk, Trial: w.Writable() != nil})
}
