package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Event is one line of the log.
type Event struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Kind is candidate, review, disposal, defect, target, seat, forget, or a kind of exception.
	Kind      string         `json:"kind"`
	Who       string         `json:"who"`
	Candidate string         `json:"candidate,omitempty"`
	Outcome   record.Outcome `json:"outcome,omitempty"`
	Risk      record.Risk    `json:"risk,omitempty"`
	Until     time.Time      `json:"until,omitzero"`
	// Text is the subject, summary, cause or reason.
	Text string `json:"text"`
	// Imported marks history, which admits nothing.
	Imported bool `json:"imported,omitempty"`
}

// Log returns the latest events, newest first. A count of 0 means all.
func (r Reader) Log(ctx context.Context, count int) ([]Event, error) {
	under := []ledger.Key{keys.ImportedEvent}
	for _, kind := range []record.Record{&record.Candidate{}, &record.Review{}, &record.Exception{}, &record.Disposal{}, &record.Defect{}, &record.Target{}, &record.Roster{},
		&record.Forgetting{}} {
		under = append(under, ledger.KindKey(kind))
	}
	found, err := r.Ledger.Latest(ctx, int64(cmp.Or(count, math.MaxInt32)), under...)
	events := []Event{}
	for _, rec := range slices.Backward(found) {
		events = append(events, eventOf(rec))
	}
	return events, err
}

func eventOf(rec record.Record) Event {
	e := Event{ID: rec.Header().ID, At: rec.Header().At, Kind: rec.StoredAs()}
	switch r := rec.(type) {
	case *record.History:
		if original, err := r.Original(); err == nil {
			e = eventOf(original)
		}
		e.Imported = true
	case *record.Candidate:
		e.Who, e.Candidate, e.Text = r.By.String(), r.ID, Subject(r)
	case *record.Review:
		e.Who, e.Candidate, e.Outcome, e.Risk, e.Text = r.By().String(), r.Candidate, r.Outcome, r.Risk, cmp.Or(r.Cause, r.Summary)
		if r.Parts > 1 {
			e.Text = fmt.Sprintf("part %d of %d: %s", r.Part+1, r.Parts, e.Text)
		}
		if r.Provisional {
			e.Text = "first answer; asked again for findings that quote the change"
		}
	case *record.Exception:
		e.Kind, e.Who, e.Candidate, e.Text, e.Until = string(r.Kind), r.By.String(), r.Candidate, r.Reason, r.Until
		for _, hit := range r.Hits {
			e.Text = strings.TrimSpace(fmt.Sprintf("%s (%s in %s)", e.Text, hit.Kind, cmp.Or(string(hit.Path), "the "+hit.In)))
		}
	case *record.Disposal:
		e.Who, e.Text = r.By.String(), r.Finding+" is wrong: "+r.Wrong
		if r.Defect != "" {
			e.Text = r.Finding + " is the defect " + r.Defect
		}
	case *record.Forgetting:
		e.Kind, e.Who, e.Candidate, e.Text = "forget", r.By.String(), r.Candidate, "its code, prompts and replies are forgotten"
	case *record.Defect:
		e.Who, e.Text = r.By.String(), r.ID+" "+r.Title
	case *record.Roster:
		e.Kind, e.Who, e.Text = "seat", r.By.String(), r.Change
	case *record.Target:
		e.Who, e.Text = r.By.String(), r.Place()
		if !r.Published {
			e.Text += ", not pushed yet; baseline " + cmp.Or(r.Baseline[:min(10, len(r.Baseline))], "empty")
		}
	}
	return e
}

// Defects returns the built-in list, oldest first.
func (r Reader) Defects(ctx context.Context) ([]*record.Defect, error) {
	found, err := r.Ledger.Latest(ctx, math.MaxInt32, ledger.KindKey(&record.Defect{}))
	return append([]*record.Defect{}, record.All[*record.Defect](found)...), err
}
