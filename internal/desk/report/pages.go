package report

import (
	"context"
	"math"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
)

// FailedPage is a page that has not reached a person on one channel, and will be tried again.
type FailedPage struct {
	Person   string    `json:"person"`
	Channel  string    `json:"channel"`
	Attempts int       `json:"attempts"`
	Error    string    `json:"error"`
	Retry    time.Time `json:"retry"`
}

func (r Reader) failedPages(ctx context.Context, thread string) ([]FailedPage, error) {
	records, err := r.Ledger.Latest(ctx, math.MaxInt32, keys.Pages(thread))
	if err != nil {
		return nil, err
	}
	var failed []FailedPage
	for _, page := range record.All[*record.Page](records) {
		for _, channel := range page.Channels {
			d := page.On(channel, records)
			if d.Over() || d.Error == "" {
				continue
			}
			failed = append(failed, FailedPage{Person: page.Person, Channel: channel, Attempts: d.Attempt, Error: d.Error, Retry: d.Retry})
		}
	}
	return failed, nil
}
