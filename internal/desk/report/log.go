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
	listed := keys.Kinds(
		&record.Candidate{}, &record.Review{}, &record.Exception{}, &record.Disposal{},
		&record.Defect{}, &record.Target{}, &record.Roster{}, &record.Forgetting{},
	)
	events := []Event{}
	found, err := r.Ledger.Latest(ctx, int64(cmp.Or(count, math.MaxInt32)), append(listed, keys.ImportedEvent)...)
	if err != nil {
		return events, err
	}
	for _, rec := range slices.Backward(found) {
		events = append(events, eventOf(rec))
	}
	return events, nil
}

func eventOf(rec record.Record) Event {
	e := Event{ID: rec.Header().ID, At: rec.Header().At, Kind: rec.StoredAs()}
	switch r := rec.(type) {
	case *record.History:
		// An imported record that cannot be read is still listed, by its own id and time.
		if original, err := r.Original(); err == nil {
			e = eventOf(original)
		}
		e.Imported = true
	case *record.Candidate:
		e.Who = r.By.String()
		e.Candidate = r.ID
		e.Text = Subject(r)
	case *record.Review:
		e.Who = r.By().String()
		e.Candidate = r.Candidate
		e.Outcome = r.Outcome
		e.Risk = r.Risk
		e.Text = reviewText(r)
	case *record.Exception:
		e.Kind = string(r.Kind)
		e.Who = r.By.String()
		e.Candidate = r.Candidate
		e.Until = r.Until
		e.Text = r.Reason
		for _, hit := range r.Hits {
			e.Text = strings.TrimSpace(fmt.Sprintf("%s (%s in %s)", e.Text, hit.Kind, cmp.Or(string(hit.Path), "the "+hit.In)))
		}
	case *record.Disposal:
		e.Who = r.By.String()
		e.Text = r.Finding + " is wrong: " + r.Wrong
		if r.Defect != "" {
			e.Text = r.Finding + " is the defect " + r.Defect
		}
	case *record.Forgetting:
		e.Kind = "forget"
		e.Who = r.By.String()
		e.Candidate = r.Candidate
		e.Text = "its code, prompts and replies are forgotten"
	case *record.Defect:
		e.Who = r.By.String()
		e.Text = r.ID + " " + r.Title
	case *record.Roster:
		e.Kind = "seat"
		e.Who = r.By.String()
		e.Text = r.Change
	case *record.Target:
		e.Who = r.By.String()
		e.Text = r.Place()
		if !r.Published {
			e.Text += ", not pushed yet; baseline " + cmp.Or(r.Baseline[:min(10, len(r.Baseline))], "empty")
		}
	}
	return e
}

func reviewText(r *record.Review) string {
	if r.Provisional {
		return "first answer; asked again for findings that quote the change"
	}
	text := cmp.Or(r.Cause, r.Summary)
	if r.Parts > 1 {
		return fmt.Sprintf("part %d of %d: %s", r.Part+1, r.Parts, text)
	}
	return text
}

// Defects returns the built-in list, oldest first.
func (r Reader) Defects(ctx context.Context) ([]*record.Defect, error) {
	found, err := r.Ledger.Latest(ctx, math.MaxInt32, ledger.KindKey(&record.Defect{}))
	return append([]*record.Defect{}, record.All[*record.Defect](found)...), err
}
