package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// Past gathers the facts on a target's landings, oldest first, as their pushes had them. Gather
// searches the ledger and the history for each change, which would make such a walk quadratic.
type Past struct {
	store  *git.Store
	ledger *ledger.Ledger

	*summer
	bySum map[Sum][]*record.Candidate

	// waiting holds the candidates that were stored after every landing so far.
	waiting []*record.Candidate
	// open holds the other candidates, by the paths that they touch.
	open map[string][]*record.Candidate
	// spent has every candidate, so that the gatherer never searches for one.
	spent map[string]bool
}

// NewPast starts a walk. records holds all of the ledger's candidates.
func NewPast(ctx context.Context, store *git.Store, l *ledger.Ledger, target string, records record.Set) (*Past, error) {
	p := &Past{
		store:  store,
		ledger: l,
		summer: newSummer(store),
		bySum:  map[Sum][]*record.Candidate{},
		open:   map[string][]*record.Candidate{},
		spent:  map[string]bool{},
	}
	for _, c := range record.All[*record.Candidate](records) {
		p.spent[c.ID] = false
		if c.Proposal.Target != target {
			continue
		}
		p.waiting = append(p.waiting, c)
		for _, span := range spansOf(c) {
			sum, err := p.sumOf(ctx, span.Files)
			if err != nil {
				return nil, err
			}
			p.bySum[sum] = append(p.bySum[sum], c)
		}
	}
	return p, nil
}

// spansOf returns a candidate's own span and, for a follow-up, the span of the whole change.
func spansOf(c *record.Candidate) []record.Span {
	if c.FullSpan == nil {
		return []record.Span{c.Span}
	}
	return []record.Span{c.Span, *c.FullSpan}
}

// Matching returns the candidates with a sum that the ledger had by then, and that have not landed.
func (p *Past) Matching(sum Sum, upTo int64) []*record.Candidate {
	return slices.DeleteFunc(slices.Clone(p.bySum[sum]), func(c *record.Candidate) bool { return c.Seq > upTo || p.spent[c.ID] })
}

// Open returns the candidates on a path that the ledger had by then, and whose work has not landed.
func (p *Past) Open(path string, upTo int64) []*record.Candidate {
	for ; len(p.waiting) > 0 && p.waiting[0].Seq <= upTo; p.waiting = p.waiting[1:] {
		c := p.waiting[0]
		for _, span := range spansOf(c) {
			for _, touched := range span.Touched() {
				p.open[touched] = append(p.open[touched], c)
			}
		}
	}
	p.open[path] = slices.DeleteFunc(p.open[path], func(c *record.Candidate) bool { return p.spent[c.ID] })
	return slices.DeleteFunc(slices.Clone(p.open[path]), func(c *record.Candidate) bool { return c.Seq > upTo })
}

// Landing is the case of a change that has landed.
type Landing struct {
	*Case
	pool []*record.Candidate
}

// Gather is GatherAt for the next landing.
func (p *Past) Gather(ctx context.Context, proposal record.Proposal, now time.Time, upTo int64) (Landing, error) {
	g := p.gatherer()
	c, err := g.gather(ctx, proposal, now, upTo)
	return Landing{Case: c, pool: g.pool}, err
}

func (p *Past) gatherer() *gatherer {
	g := newGatherer(p.store, p.ledger)
	g.spent, g.past = p.spent, p
	return g
}

// resolveLanded is Resolve with fewer git processes, for commits that stand on the tip.
func resolveLanded(ctx context.Context, store *git.Store, p record.Proposal) (*Change, error) {
	if p.Staged || p.Start != "" || p.Tip != p.PolicyCommit {
		return Resolve(ctx, store, p)
	}
	var commits []git.Commit
	for id := p.Head; id != p.Tip; {
		c, err := store.Commit(ctx, id)
		if err != nil {
			return nil, err
		}
		if len(c.Parents) == 1 {
			commits = slices.Insert(commits, 0, c)
			id = c.Parents[0]
			continue
		}
		if !slices.Contains(c.Parents, p.Tip) {
			return Resolve(ctx, store, p)
		}
		// The tip is a parent of this merge, so it is the base. Only git can list the other side.
		commits, err = store.Between(ctx, p.Head, p.Tip)
		if err != nil {
			return nil, err
		}
		break
	}
	return between(ctx, store, p.Tip, p.Head, commits)
}

// poolFromPast picks the candidates that could cover a stretch of the change, or that it continues.
// Each of them costs a replay, so sharing a path is not enough.
func (g *gatherer) poolFromPast(ctx context.Context) ([]*record.Candidate, error) {
	p, upTo := g.past, g.Guard.After
	pool := map[string]*record.Candidate{}
	var sums []Sum
	for _, id := range g.Change.stops() {
		stop, err := p.store.Commit(ctx, id)
		if err != nil {
			return nil, err
		}
		sum, err := p.Sum(ctx, g.Change.BaseTree, stop.Tree)
		if err != nil {
			return nil, err
		}
		for _, earlier := range sums {
			for _, c := range p.bySum[sum-earlier] {
				if c.Seq <= upTo {
					pool[c.ID] = c
				}
			}
		}
		sums = append(sums, sum)
	}
	lines, err := g.Change.Lines(ctx, false)
	if err != nil {
		return nil, err
	}
	found := len(p.Matching(sums[len(sums)-1], upTo)) > 0
	for _, path := range g.Change.Touched() {
		for _, c := range p.Open(path, upTo) {
			if g.hasCommit(c.Head) || lines.HasMostOf(c.Sketch) || (!found && lines.couldBeIn(c.Sketch)) {
				pool[c.ID] = c
			}
		}
	}
	return slices.SortedFunc(maps.Values(pool), func(a, b *record.Candidate) int { return cmp.Compare(a.Seq, b.Seq) }), nil
}

// couldBeIn reports whether the lines may be what is left of a change when its new base holds the rest.
func (l Lines) couldBeIn(s record.Sketch) bool {
	sampled := len(l)
	if len(s) == sketchSize {
		sampled, _ = slices.BinarySearch(l, s[len(s)-1])
	}
	return 2*l.shared(s) >= sampled
}

// Spend notes the candidates that a landing took in, so that none of them covers a later one.
func (p *Past) Spend(ctx context.Context, l Landing) error {
	if l.Change == nil {
		return nil
	}
	for _, c := range append([]*Case{l.Case}, l.Steps...) {
		for _, id := range c.Facts.Covering() {
			p.spent[id] = true
		}
	}
	// A candidate can also land as a part of something larger.
	whole := git.Commit{Tree: l.Change.Tree, Parents: []string{l.Change.Base}}
	for _, c := range l.pool {
		for _, span := range spansOf(c) {
			if p.spent[c.ID] || len(span.Files) == 0 {
				continue
			}
			brought, err := brings(ctx, p.store, whole, span)
			if err != nil {
				return err
			}
			p.spent[c.ID] = brought
		}
	}
	return nil
}
