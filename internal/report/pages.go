package report

import (
	"context"
	"math"
	"net/url"
	"time"

	"seconder/internal/coverage"
	"seconder/internal/gate"
	"seconder/internal/record"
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
	records, err := r.newest(ctx, math.MaxInt32, coverage.PagesKey(thread))
	for _, page := range record.All[*record.Page](records) {
		for _, channel := range page.Channels {
			if d := page.On(channel, records); !d.Over() && d.Error != "" {
				failed = append(failed, FailedPage{page.Person, channel, d.Attempt, d.Error, d.Retry})
			}
		}
	}
	return failed, err
}

// Pending decides on a candidate as the inbox does, given its thread's records. The decision
// has no state when the candidate has landed, or its pull request is closed.
func (r Reader) Pending(ctx context.Context, c *record.Candidate, records record.Set) (gate.Decision, error) {
	t := &thread{candidate: c, records: records}
	var err error
	if t.mark, err = r.Book.Mark(ctx); err == nil {
		err = t.gather(ctx, r)
	}
	if err != nil || t.facts == nil {
		return gate.Decision{}, err
	}
	return t.facts.Decide(time.Now()), nil
}

// Subject is the line by which people know a candidate.
func Subject(c *record.Candidate) string { return subject(c) }

// ChangePath is where a site shows a candidate. Messages that were sent long ago link to it.
func ChangePath(project, candidate string) string {
	return "/ui/" + url.PathEscape(project) + "/changes/" + candidate
}
