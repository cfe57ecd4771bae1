package desk

import (
	"context"
	"errors"
	"fmt"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Pull returns what the drive has done about a pull request, which is zero for a new one.
func (d *Desk) Pull(ctx context.Context, number int) (record.Pull, error) {
	return facts.PullOf(ctx, d.ledger, number)
}

// openPulls finds each opening and closing.
const openPulls ledger.Key = "pulls"

// NotePull stores what the drive has done. It fails if another drive has stored anything
// on the pull request since it was read.
func (d *Desk) NotePull(ctx context.Context, pull *record.Pull, wasOpen bool) error {
	under := []ledger.Key{keys.Pull(pull.Number)}
	guard := ledger.Guard{Keys: under, After: pull.Seq}
	isOpen := !pull.Closed
	if isOpen != wasOpen {
		under = append(under, openPulls)
	}
	pull.Meta = ledger.NewMeta("q")
	return d.ledger.Append(ctx, guard, ledger.Entry{Record: pull, Keys: under})
}

// OpenPulls returns the numbers of those that the drive last saw open.
func (d *Desk) OpenPulls(ctx context.Context) (map[int]bool, error) {
	const recent = 5000
	found, err := d.ledger.Latest(ctx, recent, openPulls)
	open := map[int]bool{}
	for _, pull := range record.All[*record.Pull](found) {
		if pull.Closed {
			delete(open, pull.Number)
		} else {
			open[pull.Number] = true
		}
	}
	return open, err
}

// HoldAgain records a hold in the name of whoever made an earlier one.
func (d *Desk) HoldAgain(ctx context.Context, earlier string, act Act) error {
	found, err := d.ledger.Latest(ctx, 1, ledger.IDKey(earlier))
	hold := record.Last[*record.Exception](found)
	if hold == nil {
		return errors.Join(err, fmt.Errorf("cannot read the hold %s; run seconder doctor", earlier))
	}
	act.Kind = record.Hold
	_, err = d.Act(ctx, hold.By, act)
	return err
}
