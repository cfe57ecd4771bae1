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

func (r Reader) failedPages(ctx context.Context, thread string) (failed []FailedPage, err error) {
	records, err := r.Ledger.Latest(ctx, math.MaxInt32, keys.Pages(thread))
	for _, page := range record.All[*record.Page](records) {
		for _, channel := range page.Channels {
			if d := page.On(channel, records); !d.Over() && d.Error != "" {
				failed = append(failed, FailedPage{page.Person, channel, d.Attempt, d.Error, d.Retry})
			}
		}
	}
	return failed, err
}
