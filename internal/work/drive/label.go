package drive

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/sys/forge"
)

// window is how near an event must be to what it is taken for. It also allows for two clocks.
const window = 30 * time.Second

func near(a, b time.Time) bool { return !b.IsZero() && a.Sub(b).Abs() <= window }

func (t *turn) labelled() bool {
	return slices.ContainsFunc(t.pull.Labels, func(name string) bool { return strings.EqualFold(name, t.policy.Drive.Label) })
}

// readLabel works out from the events who applied the hold label. The account alone never says, since
// agents and the drive often use their owner's account.
func (t *turn) readLabel(ctx context.Context) {
	t.state.HeldBy, t.unknown = "", ""
	events, err := t.Forge.LabelEvents(ctx, t.Number, t.policy.Drive.Label)
	if err != nil {
		t.unknown = err.Error()
		return
	}
	// These are the applications since the label was last taken off.
	var since []forge.LabelEvent
	for _, e := range events {
		since = append(since, e)
		if !e.Applied {
			since = nil
		}
		// An application by the drive accounts for one event: the first that fits, even if it was undone since.
		if e.Applied && e.ID > t.state.LastEvent && e.By.Is(t.self) && near(e.At, t.state.Labelling) {
			t.state.OwnEvents = append(slices.Clone(t.state.OwnEvents), e.ID)
			t.state.Labelling = time.Time{}
		}
		t.state.LastEvent = max(t.state.LastEvent, e.ID)
	}
	if t.labelled() != (len(since) > 0) {
		t.unknown = "the forge's events do not yet agree with its labels"
		return
	}
	for _, e := range since {
		if !slices.Contains(t.state.OwnEvents, e.ID) && !t.byAuthor(e) {
			t.state.HeldBy = cmp.Or(e.By.Login, "an account that is gone")
		}
	}
}

// byAuthor reports an application by which the author only asked for the review.
func (t *turn) byAuthor(e forge.LabelEvent) bool {
	return e.By.Is(t.pull.Author) && (near(e.At, t.pull.Created) || near(e.At, t.state.Requested))
}

// setLabel puts the drive's label on a held pull request and takes it off any other. A label that a person applied stays.
func (t *turn) setLabel(ctx context.Context, d gate.Decision) error {
	label := t.policy.Drive.Label
	wanted := d.State == gate.Held && t.policy.Mode == policy.Enforce && !d.Holds(gate.MissingSection)
	if wanted == t.labelled() || t.state.HeldBy != "" || t.unknown != "" {
		return nil
	}
	t.state.Read = ""
	// No forge changes a label on a condition, so the events are read as late as can be.
	t.readLabel(ctx)
	if t.state.HeldBy != "" || t.unknown != "" {
		return nil
	}
	if wanted {
		return t.do("add the label "+label, func() error {
			// The intent is stored first, so that a drive that dies here still knows the label for its own.
			t.state.Labelling = now()
			if err := t.save(ctx); err != nil {
				return err
			}
			return t.Forge.AddLabel(ctx, t.Number, label)
		})
	}
	return t.do("remove the label "+label, func() error { return t.Forge.RemoveLabel(ctx, t.Number, label) })
}
