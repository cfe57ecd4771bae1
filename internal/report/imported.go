package report

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"seconder/internal/coverage"
	"seconder/internal/record"
)

// Past is a candidate that was imported as history, in the words of the file. No decision is made on it.
type Past struct {
	// Imported is always true and Admitted always false, for scripts that expect a decision.
	Imported   bool      `json:"imported"`
	Admitted   bool      `json:"admitted"`
	Candidate  string    `json:"candidate"`
	ImportedAt time.Time `json:"imported_at"`
	ImportedBy string    `json:"imported_by"`
	Message    string    `json:"message"`
	// Events and Findings are the thread's, oldest first.
	Events   []Event          `json:"events"`
	Findings []record.Finding `json:"findings"`
	Patch    string           `json:"patch,omitempty"`
	Versions []Version        `json:"versions,omitempty"`
	Runs     []Run            `json:"runs,omitempty"`
}

func originals(found record.Set) (all record.Set, err error) {
	for _, h := range record.All[*record.History](found) {
		original, err := h.Original()
		if err != nil {
			return nil, err
		}
		all = append(all, original)
	}
	return all, nil
}

// Past returns an imported candidate with its thread, or nil.
func (r Reader) Past(ctx context.Context, id string) (*Past, error) {
	id = strings.ToLower(id)
	found, err := r.newest(ctx, 1, coverage.ImportedCandidateKey(id))
	named, unread := originals(found)
	h, c := record.Last[*record.History](found), record.Last[*record.Candidate](named)
	if c == nil || c.ID != id {
		return nil, errors.Join(err, unread)
	}
	if found, err = r.newest(ctx, math.MaxInt32, coverage.ImportedThreadKey(c.Thread)); err != nil {
		return nil, err
	}
	thread, err := originals(found)
	if err != nil {
		return nil, err
	}
	p := &Past{Imported: true, Candidate: id, ImportedAt: h.At, ImportedBy: h.By.String(), Message: c.Message, Findings: []record.Finding{}}
	for _, rec := range found {
		p.Events = append(p.Events, eventOf(rec))
	}
	for _, review := range record.All[*record.Review](thread) {
		p.Findings = append(p.Findings, review.Findings...)
	}
	if p.Patch, err = r.Book.Text(ctx, c.Patch); err != nil {
		return nil, err
	}
	p.Versions, p.Runs, err = r.words(ctx, thread)
	return p, err
}
