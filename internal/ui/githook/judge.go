package githook

import (
	"context"
	"errors"
	"fmt"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/sys/caller"
	"seconder/internal/ui/view"
)

// judge decides on the refs of one push, and starts the reviews that are missing.
type judge struct {
	w    *workspace.Workspace
	page *view.Printer
	// patient is set when it waits for those reviews.
	patient bool
	// refused is set once any ref is held.
	refused bool
}

// push reports whether every gated ref is admitted.
func (j *judge) push(ctx context.Context, remote string, updates []workspace.Update) (bool, error) {
	clean, err := screenTags(ctx, j.w, updates, j.page)
	if err != nil {
		return false, err
	}
	if !clean {
		return false, nil
	}
	branches, err := j.branches(ctx, remote, updates)
	if err != nil {
		return false, err
	}
	if err := j.tags(ctx, updates, branches); err != nil {
		return false, err
	}
	if j.refused && len(updates) > 1 {
		j.page.Line("seconder: nothing was pushed, since one refused ref stops them all")
	}
	return !j.refused, nil
}

// branches decides on the gated branches of a push, and returns them.
func (j *judge) branches(ctx context.Context, remote string, updates []workspace.Update) ([]*workspace.GatedUpdate, error) {
	var branches []*workspace.GatedUpdate
	for _, u := range updates {
		gated, err := j.w.ProposePush(ctx, remote, u)
		// A failed proposal can still say which mode its policy has.
		mode := policy.Enforce
		if gated != nil {
			mode = gated.Policy.Mode
		}
		if j.stops(err, mode) {
			return nil, fmt.Errorf("push to %s refused: %w", record.ShortRef(u.Ref), err)
		}
		if err != nil {
			continue
		}
		if gated == nil {
			continue
		}
		branches = append(branches, gated)
		err = j.decide(ctx, gated)
		if j.stops(err, mode) {
			return nil, fmt.Errorf("push to %s refused: %w", record.ShortRef(u.Ref), err)
		}
	}
	return branches, nil
}

// tags decides on the gated tags of a push, given its gated branches.
func (j *judge) tags(ctx context.Context, updates []workspace.Update, branches []*workspace.GatedUpdate) error {
	tags, rules, err := j.w.ProposeTags(ctx, updates, branches)
	if j.stops(err, rules.Mode) {
		return fmt.Errorf("push refused: %w", err)
	}
	for _, tag := range tags {
		err := j.decide(ctx, tag)
		if j.stops(err, rules.Mode) {
			return fmt.Errorf("push to %s refused: %w", tag.Ref, err)
		}
		if j.refused && tag.Crowded {
			break
		}
	}
	return nil
}

func (j *judge) decide(ctx context.Context, update *workspace.GatedUpdate) error {
	if !j.patient {
		update.Policy.Gate.Wait = 0
	}
	admitted, err := decideUpdate(ctx, j.w, update, j.page)
	if err != nil {
		return err
	}
	if !admitted {
		j.refused = true
	}
	return nil
}

// stops reports whether an error refuses the push, which it does not under a policy that holds nothing.
func (j *judge) stops(err error, mode policy.Mode) bool {
	if err == nil {
		return false
	}
	if mode == policy.Advise {
		j.page.Error(fmt.Errorf("no advice on this push: %w", err))
		return false
	}
	return mode != policy.Off
}

// screenTags reports whether the tags of a push may be published, as far as their own messages go.
func screenTags(ctx context.Context, w *workspace.Workspace, updates []workspace.Update, page *view.Printer) (bool, error) {
	d, err := w.TagHold(ctx, updates)
	if err != nil {
		return false, fmt.Errorf("push refused: %w", err)
	}
	if !d.Holds(gate.SecretFound) {
		return true, nil
	}
	announce(ctx, w, "push of a tag", d, page)
	return d.Admitted, nil
}

// decideUpdate reports whether one gated ref is admitted, and says why.
func decideUpdate(ctx context.Context, w *workspace.Workspace, update *workspace.GatedUpdate, page *view.Printer) (bool, error) {
	if caller.InsideReviewer() {
		return false, errors.New("a reviewer does not push")
	}
	wait := page.Wait()
	d, err := w.DecideUpdate(ctx, update, wait.Watch)
	wait.End()
	if err != nil {
		return d.Admitted, err
	}
	if d.State == gate.Off || d.State == gate.Empty {
		return d.Admitted, nil
	}
	announce(ctx, w, "push to "+record.ShortRef(update.Ref), d, page)
	return d.Admitted, nil
}
