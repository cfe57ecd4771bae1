package workspace

import (
	"cmp"
	"context"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/secret"
)

// Screen is Status for a door through which a change is about to be published. It scans for secrets first,
// since an approval covers neither a reworded message nor the commits that another history has.
func (w *Workspace) Screen(ctx context.Context, p record.Proposal) (gate.Decision, error) {
	d, err := w.Status(ctx, p)
	if err != nil {
		return d, err
	}
	if d.State == gate.Off {
		return d, nil
	}
	held, err := w.SecretHold(ctx, p)
	if err != nil {
		return d, err
	}
	if !held.Holds(gate.SecretFound) {
		return d, nil
	}
	if len(d.Change.Files) > 0 {
		held.Change = d.Change
		// A file's name can be the secret.
		names := secret.Redact(strings.Join(d.Change.Files, "\x00"))
		held.Change.Files = strings.Split(names, "\x00")
	}
	return w.AddHints(ctx, p, held)
}

// SecretHold scans a change, and decides by its secrets alone. The hits go on the record, if that can be written.
func (w *Workspace) SecretHold(ctx context.Context, p record.Proposal) (gate.Decision, error) {
	found, err := facts.ScanSecrets(ctx, w.Store, p)
	if err != nil {
		return gate.Decision{}, err
	}
	return w.noteSecrets(ctx, p, found)
}

// TagHold scans the messages of the tags that a push creates or moves. It returns the decision on the first that a secret holds,
// or one with no state.
func (w *Workspace) TagHold(ctx context.Context, updates []Update) (gate.Decision, error) {
	for _, u := range updates {
		name, isTag := strings.CutPrefix(u.Ref, tagPrefix)
		if !isTag || u.New == "" {
			continue
		}
		t, err := w.Target(ctx)
		if err != nil {
			return gate.Decision{}, err
		}
		tip, err := w.ref(ctx, t.Tracking(t.Branch))
		if err != nil {
			return gate.Decision{}, err
		}
		p := record.Proposal{Target: t.Branch, PolicyCommit: cmp.Or(tip, t.Baseline), Head: u.New}
		found, err := facts.ScanTag(ctx, w.Store, p, name)
		if err != nil {
			return gate.Decision{}, err
		}
		held, err := w.noteSecrets(ctx, p, found)
		if err != nil {
			return held, err
		}
		if held.Holds(gate.SecretFound) {
			return held, nil
		}
	}
	return gate.Decision{}, nil
}

func (w *Workspace) noteSecrets(ctx context.Context, p record.Proposal, found *facts.Scanned) (gate.Decision, error) {
	if len(found.Hits) == 0 {
		return gate.Decision{}, nil
	}
	op := ops.NoteSecrets
	if w.Writable() != nil {
		op = ops.WeighSecrets
	}
	return op.Call(ctx, w, ops.Found{Scan: found.Scan, PolicyCommit: p.PolicyCommit})
}
