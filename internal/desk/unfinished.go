package desk

import (
	"context"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// Unfinished returns the recent assignments that are still open, oldest first.
func (d *Desk) Unfinished(ctx context.Context) ([]*record.Assignment, error) {
	const recent = 1000
	found, err := d.ledger.Latest(ctx, recent, ledger.KindKey(&record.Assignment{}), ledger.KindKey(&record.Close{}))
	return record.OpenAssignments(found), err
}
