package desk

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/secret"
)

// Paused returns the pause that is in force, or nil.
func (d *Desk) Paused(ctx context.Context) (*record.Exception, error) {
	found, err := d.ledger.Latest(ctx, 1, keys.Pause)
	return gate.ActivePause(record.All[*record.Exception](found), time.Now()), err
}

// CheckPause refuses what Pause would.
func CheckPause(by record.Caller, length time.Duration, reason string) error {
	if err := RequirePerson(by, "pause the gate"); err != nil {
		return err
	}
	if length <= 0 || length > gate.LongestPause {
		return fmt.Errorf("a pause lasts more than 0s and at most 24h, not %s; for longer, set mode: advise in the policy", length)
	}
	return checkReason("--reason", reason)
}

// Pause admits, for a while, what a person's plain waiver would. It replaces an earlier pause.
func (d *Desk) Pause(ctx context.Context, by record.Caller, length time.Duration, reason string) (*record.Exception, error) {
	if err := CheckPause(by, length, reason); err != nil {
		return nil, err
	}
	e := &record.Exception{Kind: record.Pause, By: by, Reason: secret.Redact(strings.TrimSpace(reason))}
	return e, d.add(ctx, func() ledger.Entry {
		e.Meta = ledger.NewMeta("x")
		e.Until = e.At.Add(length)
		return ledger.Entry{Record: e, Keys: []ledger.Key{keys.Pause}}
	})
}

// ErrNotPaused means that there is no pause to end.
var ErrNotPaused = errors.New("the gate is not paused, so there is nothing to resume")

// Resume ends the pause.
func (d *Desk) Resume(ctx context.Context, by record.Caller) (*record.Exception, error) {
	if err := RequirePerson(by, "end a pause"); err != nil {
		return nil, err
	}
	pause, err := d.Paused(ctx)
	if err != nil {
		return nil, err
	}
	if pause == nil {
		return nil, ErrNotPaused
	}
	e := &record.Exception{Kind: record.Resume, By: by}
	return e, d.add(ctx, func() ledger.Entry {
		e.Meta = ledger.NewMeta("x")
		return ledger.Entry{Record: e, Keys: []ledger.Key{keys.Pause}}
	})
}
