package report

import (
	"context"
	"math"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Past is a candidate on which no decision is made: it was imported as history, or its git objects are gone.
type Past struct {
	Imported    bool `json:"imported"`
	ObjectsGone bool `json:"objects_gone,omitempty"`
	// Forgotten is set when its code, prompts and replies are erased.
	Forgotten *record.Forgotten `json:"forgotten,omitempty"`
	// Admitted is always false, for scripts that expect a decision.
	Admitted   bool      `json:"admitted"`
	Candidate  string    `json:"candidate"`
	ImportedAt time.Time `json:"imported_at,omitzero"`
	ImportedBy string    `json:"imported_by,omitempty"`
	Message    string    `json:"message"`
	// Events and Findings are those of its thread, oldest first.
	Events   []Event          `json:"events"`
	Findings []record.Finding `json:"findings"`
	Patch    string           `json:"patch,omitempty"`
	Versions []Version        `json:"versions,omitempty"`
	Runs     []Run            `json:"runs,omitempty"`
}

// originals returns imported records as they were first stored.
func originals(found record.Set) (record.Set, error) {
	var all record.Set
	for _, h := range record.All[*record.History](found) {
		original, err := h.Original()
		if err != nil {
			return nil, err
		}
		all = append(all, original)
	}
	return all, nil
}

// Past returns an imported or a forgotten candidate with its thread, or nil.
func (r Reader) Past(ctx context.Context, id string) (*Past, error) {
	id = strings.ToLower(id)
	stored, err := r.Ledger.Latest(ctx, 1, ledger.IDKey(id))
	if err != nil {
		return nil, err
	}
	if c := record.Last[*record.Candidate](stored); c != nil && c.Forgotten != nil {
		return r.withoutObjects(ctx, c)
	}
	found, err := r.Ledger.Latest(ctx, 1, keys.ImportedCandidate(id))
	if err != nil {
		return nil, err
	}
	named, err := originals(found)
	if err != nil {
		return nil, err
	}
	h := record.Last[*record.History](found)
	c := record.Last[*record.Candidate](named)
	if c == nil || c.ID != id {
		return nil, nil
	}
	if found, err = r.Ledger.Latest(ctx, math.MaxInt32, keys.ImportedThread(c.Thread)); err != nil {
		return nil, err
	}
	thread, err := originals(found)
	if err != nil {
		return nil, err
	}
	p := &Past{Imported: true, ImportedAt: h.At, ImportedBy: h.By.String()}
	for _, rec := range found {
		p.Events = append(p.Events, eventOf(rec))
	}
	return p, r.recount(ctx, p, c, thread)
}

// recount fills in what the ledger alone says of a candidate.
func (r Reader) recount(ctx context.Context, p *Past, c *record.Candidate, thread record.Set) error {
	p.Forgotten = c.Forgotten
	p.Candidate = c.ID
	p.Message = c.Message
	p.Findings = []record.Finding{}
	for _, review := range record.All[*record.Review](thread) {
		p.Findings = append(p.Findings, review.Findings...)
	}
	var err error
	if p.Patch, err = r.Ledger.Text(ctx, c.Patch); err != nil {
		return err
	}
	p.Versions, p.Runs, err = r.words(ctx, thread)
	return err
}

// Gone returns the record of a candidate whose git objects are gone, or nil if they are there.
func (r Reader) Gone(ctx context.Context, c *record.Candidate) (*Past, error) {
	if !r.isGone(ctx, c) {
		return nil, nil
	}
	return r.withoutObjects(ctx, c)
}

func (r Reader) withoutObjects(ctx context.Context, c *record.Candidate) (*Past, error) {
	thread, err := r.thread(ctx, c.Thread)
	if err != nil {
		return nil, err
	}
	p := &Past{ObjectsGone: true}
	for _, rec := range thread {
		if e := eventOf(rec); e.Who != "" {
			p.Events = append(p.Events, e)
		}
	}
	return p, r.recount(ctx, p, c, thread)
}

// isGone reports whether a commit that the candidate stands on is surely missing.
func (r Reader) isGone(ctx context.Context, c *record.Candidate) bool {
	now, err := r.Current(ctx, c)
	if err != nil {
		return false
	}
	return r.Store.Lacks(ctx, []string{c.Head, c.Base, c.Proposal.Tip, c.Proposal.PolicyCommit}, now.Tip)
}
