package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/secret"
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
	stored, err := d.ledger.Latest(ctx, 1, keys.Scan(s.Scan.Head))
	if err != nil {
		return gate.Decision{}, err
	}
	if same := record.Last[*record.Scan](stored); same != nil && slices.Equal(same.Hits, s.Scan.Hits) {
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

// screened is gather for a caller that may go on to store the change or to send it. The facts have its secrets as they are now.
func (d *Desk) screened(ctx context.Context, by record.Caller, p record.Proposal, trial bool) (*facts.Case, error) {
	c, err := d.gather(ctx, p)
	if err != nil || c.Rules.Mode == policy.Off {
		return c, err
	}
	found, err := facts.ScanSecrets(ctx, d.store, p)
	if err != nil {
		return nil, err
	}
	known := c.Facts.Secrets.Scan
	if (known == nil && len(found.Hits) == 0) || (known != nil && slices.Equal(known.Hits, found.Hits)) {
		return c, nil
	}
	if !trial {
		if found.Meta, err = d.storeScan(ctx, by, found.Scan); err != nil {
			return nil, err
		}
	}
	c.Facts.Secrets, err = d.secretsOf(ctx, &found.Scan)
	return c, err
}

// storeScan returns the header of the scan as the ledger has it, where it may be already.
func (d *Desk) storeScan(ctx context.Context, by record.Caller, scan record.Scan) (record.Meta, error) {
	stored, err := d.ledger.Latest(ctx, 1, keys.Scan(scan.Head))
	if err != nil {
		return record.Meta{}, err
	}
	if same := record.Last[*record.Scan](stored); same != nil && slices.Equal(same.Hits, scan.Hits) {
		return same.Meta, nil
	}
	err = d.add(ctx, func() ledger.Entry {
		scan.Meta, scan.By = ledger.Stamp(ledger.ShortID(record.ScanPrefix)), by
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

// RefuseForSecret is the error for anything but a clear that is asked of a change which a secret holds.
func RefuseForSecret(d gate.Decision) error {
	reasons := slices.DeleteFunc(slices.Clone(d.Reasons), func(r gate.Reason) bool { return r.Rule != gate.SecretFound })
	return fmt.Errorf("nothing was recorded, since %s holds this change, and no waiver or pause lifts that: %s",
		gate.SecretFound, reasons[len(reasons)-1].Message)
}

// previewFalseHits returns the scan that an act names, and what clearing its hits would lift.
func (d *Desk) previewFalseHits(ctx context.Context, by record.Caller, act Act) (*record.Scan, Preview, error) {
	if err := act.Check(by); err != nil {
		return nil, Preview{}, err
	}
	scan, err := byID[*record.Scan](ctx, d, act.Scan, "run seconder review, which names it")
	if err != nil {
		return nil, Preview{}, err
	}
	decision, err := d.decideScan(ctx, policy.Default(), scan)
	preview := Preview{Kind: record.FalseHit, Decision: decision, Lifts: decision.Reasons, Seen: scan.Seq}
	switch {
	case err != nil:
	case len(preview.Lifts) == 0:
		err = errors.New("those hits are cleared already; run seconder review")
	case act.Kind != record.Clearance:
		err = RefuseForSecret(decision)
	}
	return scan, preview, err
}

// clearHits records a person's word that the hits are no secrets. It bears on nothing else about their change.
func (d *Desk) clearHits(ctx context.Context, by record.Caller, act Act, hits []record.Hit) error {
	under := []ledger.Key{keys.FalseHits}
	if act.Source != "" {
		under = append(under, sourceKey(act.Source))
	}
	return d.add(ctx, func() ledger.Entry {
		e := &record.Exception{Meta: ledger.NewMeta("x"), Kind: record.FalseHit, By: by, Reason: secret.Redact(strings.TrimSpace(act.Reason)),
			Source: act.Source, Hits: hits}
		return ledger.Entry{Record: e, Keys: under}
	})
}

// clearScan is Act for an act that names a scan. The decision has no state, since the change may not be at hand.
func (d *Desk) clearScan(ctx context.Context, by record.Caller, act Act) (gate.Decision, error) {
	scan, _, err := d.previewFalseHits(ctx, by, act)
	if err != nil {
		return gate.Decision{}, err
	}
	if err := d.clearHits(ctx, by, act, scan.Hits); err != nil {
		return gate.Decision{}, err
	}
	return d.decideScan(ctx, policy.Default(), scan)
}

// weighSecrets finishes the preview of an act on a change that a secret holds.
func weighSecrets(c *facts.Case, p Preview) (*facts.Case, Preview, error) {
	if p.Kind != record.Clearance {
		return nil, p, RefuseForSecret(p.Decision)
	}
	// A scan that is not on the record can have hits that the person has never been told of.
	if c.Facts.Secrets.Scan.ID == "" {
		return nil, p, errors.New("this change seems to hold a secret, which no hold has named yet; run seconder review, and read what it says")
	}
	p.Kind = record.FalseHit
	p.Lifts = slices.DeleteFunc(slices.Clone(p.Decision.Reasons), func(r gate.Reason) bool { return r.Rule != gate.SecretFound })
	return c, p, nil
}
