package desk

import (
	"context"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// except stores an exception on the change's last link, where its threads and each objection
// that the actor was shown will find it.
func (d *Desk) except(
	ctx context.Context, c *facts.Case, decision gate.Decision, e *record.Exception, submitter record.Caller,
) error {
	f, err := d.fileForAct(ctx, c, decision, submitter)
	if err != nil {
		return err
	}
	e.Meta = ledger.NewMeta("x")
	e.Candidate = f.candidate.ID
	e.Threads = slices.Clone(c.Facts.Threads)
	if !slices.Contains(e.Threads, f.candidate.Thread) {
		e.Threads = append(e.Threads, f.candidate.Thread)
	}
	for _, link := range decision.Plan.Before {
		e.Earlier = append(e.Earlier, liveCovers(link)...)
	}
	shown := slices.Concat(c.Bearing(), e.Candidates())
	slices.Sort(shown)
	e.Shown = slices.Compact(shown)

	f.entries = append(f.entries, ledger.Entry{Record: e, Keys: exceptionKeys(e)})
	if e.Kind == record.Hold {
		if err := d.fileHeld(ctx, f, e); err != nil {
			return err
		}
	}
	return d.commit(ctx, f)
}

// fileForAct submits the change only if no candidate stands for it. To submit one anew would supersede later ones.
func (d *Desk) fileForAct(ctx context.Context, c *facts.Case, decision gate.Decision, submitter record.Caller) (*filing, error) {
	if covered(decision) {
		return &filing{Case: c, candidate: c.Candidate(decision.Candidate)}, nil
	}
	return d.file(ctx, c, decision, submitter)
}

func exceptionKeys(e *record.Exception) []ledger.Key {
	var under []ledger.Key
	for _, id := range e.Shown {
		under = append(under, keys.Objections(id))
	}
	for _, thread := range e.Threads {
		under = append(under, keys.Thread(thread))
	}
	if e.Source != "" {
		under = append(under, sourceKey(e.Source))
	}
	if e.Kind == record.Waiver && !e.By.IsPerson() {
		under = append(under, keys.Announced)
	}
	return under
}

// fileHeld ties a hold to the edits of every link of the change.
func (d *Desk) fileHeld(ctx context.Context, f *filing, hold *record.Exception) error {
	held := []*record.Candidate{f.candidate}
	for _, id := range hold.Earlier {
		held = append(held, f.Candidate(id))
	}
	for _, c := range held {
		entries, err := facts.Object(ctx, d.store, d.ledger, c, nil)
		if err != nil {
			return err
		}
		f.entries = append(f.entries, entries...)
	}
	return nil
}
