package report

import (
	"context"
	"math"
	"slices"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// Forgotten returns the candidates that were forgotten at a time or later.
func (r Reader) Forgotten(ctx context.Context, since time.Time) ([]string, error) {
	found, err := r.Ledger.Latest(ctx, math.MaxInt32, ledger.KindKey(&record.Forgetting{}))
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, order := range record.All[*record.Forgetting](found) {
		if !order.At.Before(since) && !slices.Contains(ids, order.Candidate) {
			ids = append(ids, order.Candidate)
		}
	}
	return ids, nil
}
