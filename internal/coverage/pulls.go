package coverage

import (
	"context"
	"fmt"

	"seconder/internal/ledger"
	"seconder/internal/record"
)

// PullKey finds the drive's records of a pull request. Like the other keys, it is a stored format.
func PullKey(number int) ledger.Key { return ledger.Key(fmt.Sprint("pull ", number)) }

// PullOf returns the newest of them, which is zero if there is none.
func PullOf(ctx context.Context, book *ledger.Ledger, number int) (record.Pull, error) {
	pull, err := latest[*record.Pull](ctx, book, PullKey(number))
	if pull == nil {
		return record.Pull{}, err
	}
	return *pull, err
}
