package desk

import (
	"context"
	"fmt"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Sighting is what a caller found in a change of which it has sent nothing.
type Sighting struct {
	Scan record.Scan `json:"scan"`
	// PolicyCommit is the target's tip now.
	PolicyCommit string `json:"trunk,omitempty"`
	// Trial asks for the decision, and records nothing.
	Trial bool `json:"trial,omitempty"`
}

// NoteSecrets records a scan, and decides by it alone. The decision has no state if a person has cleared every hit.
func (d *Desk) NoteSecrets(ctx context.Context, by record.Caller, s Sighting) (gate.Decision, error) {
	rules, err := d.Rules(ctx, s.PolicyCommit)
	if err != nil {
		return gate.Decision{}, err
	}
	s.Scan.Meta = record.Meta{}
	if !s.Trial && rules.Mode != policy.Off {
		if _, err := d.storeScan(ctx, by, s.Scan); err != nil {
			return gate.Decision{}, err
		}
	}
	same, err := d.storedScan(ctx, s.Scan)
	if err != nil {
		return gate.Decision{}, err
	}
	if same != nil {
		s.Scan.Meta = same.Meta
	}
	return d.decideScan(ctx, rules.Policy, &s.Scan)
}

func (d *Desk) decideScan(ctx context.Context, rules policy.Policy, scan *record.Scan) (gate.Decision, error) {
	secrets, err := d.secretsOf(ctx, scan)
	return gate.DecideSecrets(rules, gate.Change{Target: scan.Target, Head: scan.Head, Files: []string{}}, secrets), err
}

func (d *Desk) secretsOf(ctx context.Context, scan *record.Scan) (gate.Secrets, error) {
	const all = 1 << 62
	acts, err := d.ledger.Latest(ctx, all, keys.FalseHits)
	return gate.Secrets{Scan: scan, Cleared: record.All[*record.Exception](acts)}, err
}

// screened is gather for a caller that may go on to store the change or to send it. The facts have its
// secrets as they are now. New hits go on the record, unless this is a trial.
func (d *Desk) screened(ctx context.Context, by record.Caller, p record.Proposal, trial bool) (*facts.Case, error) {
	c, err := d.gather(ctx, p)
	if err != nil {
		return nil, err
	}
	if c.Rules.Mode == policy.Off {
		return c, nil
	}
	found, err := facts.ScanSecrets(ctx, d.store, p)
	if err != nil {
		return nil, err
	}
	var known []record.Hit
	if scan := c.Facts.Secrets.Scan; scan != nil {
		known = scan.Hits
	}
	if slices.Equal(known, found.Hits) {
		return c, nil
	}
	if !trial {
		found.Meta, err = d.storeScan(ctx, by, found.Scan)
		if err != nil {
			return nil, err
		}
	}
	c.Facts.Secrets, err = d.secretsOf(ctx, &found.Scan)
	return c, err
}

// storedScan returns the latest scan of the same commit if it has the same hits, and otherwise nil.
func (d *Desk) storedScan(ctx context.Context, scan record.Scan) (*record.Scan, error) {
	stored, err := d.ledger.Latest(ctx, 1, keys.Scan(scan.Head))
	if err != nil {
		return nil, err
	}
	last := record.Last[*record.Scan](stored)
	if last == nil || !slices.Equal(last.Hits, scan.Hits) {
		return nil, nil
	}
	return last, nil
}

// storeScan stores a scan unless the ledger has it already, and returns its header there.
func (d *Desk) storeScan(ctx context.Context, by record.Caller, scan record.Scan) (record.Meta, error) {
	same, err := d.storedScan(ctx, scan)
	if err != nil {
		return record.Meta{}, err
	}
	if same != nil {
		return same.Meta, nil
	}
	err = d.add(ctx, func() ledger.Entry {
		scan.Meta = ledger.Stamp(ledger.ShortID(record.ScanPrefix))
		scan.By = by
		return ledger.Entry{Record: &scan, Keys: []ledger.Key{keys.Scan(scan.Head)}}
	})
	return scan.Meta, err
}

// Screen is Decide after a scan for secrets, whose hits go on the record.
func (d *Desk) Screen(ctx context.Context, by record.Caller, p record.Proposal) (gate.Decision, error) {
	c, err := d.screened(ctx, by, p, false)
	if err != nil {
		return gate.Decision{}, err
	}
	return c.Decide(), nil
}

func secretReasons(d gate.Decision) []gate.Reason {
	return slices.DeleteFunc(slices.Clone(d.Reasons), func(r gate.Reason) bool { return r.Rule != gate.SecretFound })
}

// RefuseForSecret is the error for anything but a clear that is asked of a change which a secret holds.
func RefuseForSecret(d gate.Decision) error {
	reasons := secretReasons(d)
	return fmt.Errorf("nothing was recorded, since %s holds this change, and no waiver or pause lifts that: %s",
		gate.SecretFound, reasons[len(reasons)-1].Message)
}
