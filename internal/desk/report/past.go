package report

import (
	"context"
	"errors"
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
	named, unread := originals(found)
	h, c := record.Last[*record.History](found), record.Last[*record.Candidate](named)
	if c == nil || c.ID != id {
		return nil, errors.Join(err, unread)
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
func (r Reader) recount(ctx context.Context, p *Past, c *record.Candidate, thread record.Set) (err error) {
	p.Forgotten = c.Forgotten
	p.Candidate, p.Message, p.Findings = c.ID, c.Message, []record.Finding{}
	for _, review := range record.All[*record.Review](thread) {
		p.Findings = append(p.Findings, review.Findings...)
	}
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
	return err == nil && r.Store.Lacks(ctx, []string{c.Head, c.Base, c.Proposal.Tip, c.Proposal.PolicyCommit}, now.Tip)
}
