package desk

import (
	"context"
	"errors"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/secret"
)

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
	if err != nil {
		return scan, preview, err
	}
	if len(preview.Lifts) == 0 {
		return scan, preview, errors.New("those hits are cleared already; run seconder review")
	}
	if act.Kind != record.Clearance {
		return scan, preview, RefuseForSecret(decision)
	}
	return scan, preview, nil
}

// clearHits records a person's word that the hits are no secrets. It bears on nothing else about their change.
func (d *Desk) clearHits(ctx context.Context, by record.Caller, act Act, hits []record.Hit) error {
	under := []ledger.Key{keys.FalseHits}
	if act.Source != "" {
		under = append(under, sourceKey(act.Source))
	}
	return d.add(ctx, func() ledger.Entry {
		e := &record.Exception{
			Meta: ledger.NewMeta("x"), Kind: record.FalseHit, By: by,
			Reason: secret.Redact(strings.TrimSpace(act.Reason)), Source: act.Source, Hits: hits,
		}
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
		return nil, p, errors.New("this change seems to hold a secret, which no hold has named yet; " +
			"run seconder review, and read what it says")
	}
	p.Kind = record.FalseHit
	p.Lifts = secretReasons(p.Decision)
	return c, p, nil
}
