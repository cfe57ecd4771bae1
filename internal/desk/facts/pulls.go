package facts

import (
	"context"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// PullOf returns the drive's newest record of a pull request, which is zero if there is none.
func PullOf(ctx context.Context, book *ledger.Ledger, number int) (record.Pull, error) {
	pull, err := latest[*record.Pull](ctx, book, PullKey(number))
	if pull == nil {
		return record.Pull{}, err
	}
	return *pull, err
}
