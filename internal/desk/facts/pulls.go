package facts

import (
	"context"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// PullOf returns the drive's newest record of a pull request, which is zero if there is none.
func PullOf(ctx context.Context, l *ledger.Ledger, number int) (record.Pull, error) {
	found, err := l.Latest(ctx, 1, keys.Pull(number))
	if err != nil {
		return record.Pull{}, err
	}
	if pull := record.Last[*record.Pull](found); pull != nil {
		return *pull, nil
	}
	return record.Pull{}, nil
}
