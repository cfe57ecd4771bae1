package desk

import (
	"context"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

func targetKey() ledger.Key { return ledger.KindKey(&record.Target{}) }

// Target returns the recorded target, or nil before first use.
func (d *Desk) Target(ctx context.Context) (*record.Target, error) {
	found, err := d.ledger.Latest(ctx, 1, targetKey())
	return record.Last[*record.Target](found), err
}

// SetTarget records the target. After first use, only a person can name another.
func (d *Desk) SetTarget(ctx context.Context, by record.Caller, t record.Target) (*record.Target, error) {
	return d.reviseTarget(ctx, by, func(was *record.Target) (*record.Target, error) {
		switch {
		case was == nil:
			return &t, nil
		case was.Remote == t.Remote && was.Branch == t.Branch:
			return nil, nil
		}
		return &t, RequirePerson(by, "change the target")
	})
}

// Published records that the target's branch was seen on its remote, after which the baseline is no longer used.
func (d *Desk) Published(ctx context.Context, by record.Caller) (*record.Target, error) {
	return d.reviseTarget(ctx, by, func(was *record.Target) (*record.Target, error) {
		if was == nil || was.Published {
			return nil, nil
		}
		next := *was
		next.Published = true
		return &next, nil
	})
}

// Advance moves the baseline of a target that no remote has yet up to work on it that is approved or waived.
func (d *Desk) Advance(ctx context.Context, by record.Caller, p record.Proposal) (*record.Target, error) {
	return d.reviseTarget(ctx, by, func(was *record.Target) (*record.Target, error) {
		if was == nil || was.Published {
			return nil, nil
		}
		wholeCommits := !p.Dirty && !p.Staged && p.Start == ""
		onTarget := p.Branch == was.Branch && p.Target == was.Branch
		fromBaseline := p.Tip == was.Baseline && p.PolicyCommit == was.Baseline
		if !wholeCommits || !onTarget || !fromBaseline {
			return nil, nil
		}
		decision, err := d.Decide(ctx, p)
		if err != nil {
			return nil, err
		}
		if decision.State != gate.Approved && decision.State != gate.Waived {
			return nil, nil
		}
		next := *was
		next.Previous = &was.Baseline
		next.Baseline = p.Head
		return &next, nil
	})
}

// reviseTarget stores what revise returns, unless that is nil, and returns the target in force.
func (d *Desk) reviseTarget(
	ctx context.Context, by record.Caller, revise func(*record.Target) (*record.Target, error),
) (*record.Target, error) {
	return retry(func() (*record.Target, error) {
		was, err := d.Target(ctx)
		if err != nil {
			return nil, err
		}
		next, err := revise(was)
		if err != nil {
			return was, err
		}
		if next == nil {
			return was, nil
		}
		guard := ledger.Guard{Keys: []ledger.Key{targetKey()}}
		if was != nil {
			guard.After = was.Seq
		}
		if next.Baseline != "" && !next.Published {
			// Nothing else keeps a baseline that its author amends.
			if err := d.store.Keep(ctx, []string{next.Baseline}, nil); err != nil {
				return nil, err
			}
		}
		next.Meta = ledger.NewMeta("t")
		next.By = by
		return next, d.ledger.Append(ctx, guard, ledger.Entry{Record: next})
	})
}
