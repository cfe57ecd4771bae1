package facts

import (
	"context"
	"fmt"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// find reads the ledger as it stood when the gathering began.
func (g *gatherer) find(ctx context.Context, under ...ledger.Key) (record.Set, error) {
	if g.ledger == nil {
		return nil, nil
	}
	return g.ledger.Find(ctx, g.Guard.After, under...)
}

// findPool finds the candidates that are worth comparing with the change.
func (g *gatherer) findPool(ctx context.Context) error {
	if g.ledger == nil {
		return nil
	}
	fill := g.searchPool
	if g.past != nil && g.Facts.TooLarge == "" {
		fill = g.poolFromPast
	}
	pool, err := fill(ctx)
	if err != nil {
		return err
	}
	g.pool = pool
	for _, c := range pool {
		g.known[c.ID] = c
	}
	return nil
}

func (g *gatherer) searchPool(ctx context.Context) ([]*record.Candidate, error) {
	// Any other line would find every candidate that has an import or an error check.
	telling, err := g.Change.hashLines(ctx, false, objection.IsTelling)
	if err != nil {
		return nil, err
	}
	g.Guard.Keys = append(keys.Span(g.Change.Span), keys.CandidateLines(telling)...)
	found, err := g.search(ctx, g.Guard.Keys)
	if err != nil {
		return nil, err
	}
	return record.All[*record.Candidate](found), nil
}

// candidate returns a candidate that another record names, so the ledger must have it.
func (g *gatherer) candidate(ctx context.Context, id string) (*record.Candidate, error) {
	c, err := g.lookUp(ctx, id)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return nil, fmt.Errorf("the ledger has lost candidate %s; run seconder doctor", id)
	}
	return c, nil
}

// lookUp returns a candidate, or nil if the ledger did not have it yet.
func (g *gatherer) lookUp(ctx context.Context, id string) (*record.Candidate, error) {
	if g.known[id] != nil {
		return g.known[id], nil
	}
	found, err := g.find(ctx, ledger.IDKey(id))
	if err != nil {
		return nil, err
	}
	c := record.Last[*record.Candidate](found)
	if c == nil || c.ID != id {
		return nil, nil
	}
	g.known[id] = c
	return c, nil
}

// thread returns all of a thread's records, oldest first.
func (g *gatherer) thread(ctx context.Context, id string) (record.Set, error) {
	if loaded, ok := g.loaded[id]; ok {
		return loaded, nil
	}
	records, err := g.find(ctx, keys.Thread(id))
	if err != nil {
		return nil, err
	}
	g.loaded[id] = records
	g.read = append(g.read, keys.Thread(id))
	for _, c := range record.All[*record.Candidate](records) {
		g.known[c.ID] = c
	}
	return records, nil
}
