package coverage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seconder/internal/gate"
	"seconder/internal/git"
	"seconder/internal/ledger"
	"seconder/internal/policy"
	"seconder/internal/record"
)

// Case is a change with all that the ledger held on it at one moment.
type Case struct {
	Proposal record.Proposal
	Change   *Change
	Rules    Rules
	// Guide is the target's instructions to reviewers.
	Guide string
	Facts gate.Facts
	// Thread is the open thread that the change continues, if any. Threads are all that bear on it.
	Thread  string
	Threads []string
	// Landed lists the candidates that the target was found to hold, which the ledger does not yet say.
	Landed []*record.Candidate
	// Steps are the change's commits, where gate.commit has each judged by itself.
	Steps []*Case
	// read is every thread that was looked at, whether or not it bears on the change.
	read []ledger.Key
	// weighed finds the candidates of the pool that are in those threads.
	weighed []ledger.Key
	// Guard fails a write if anything that bears on the change was recorded since.
	Guard ledger.Guard
}

// Decide returns the decision on the case.
func (c *Case) Decide() gate.Decision { return gate.Decide(c.Rules.Policy, c.Facts) }

// Candidate returns one of the case's candidates, or nil.
func (c *Case) Candidate(id string) *record.Candidate {
	for _, candidate := range record.All[*record.Candidate](c.Facts.Records) {
		if candidate.ID == id {
			return candidate
		}
	}
	return nil
}

type gatherer struct {
	Case
	store *git.Store
	book  *ledger.Ledger
	lines Lines
	// touched is the change's paths.
	touched []string
	// pool is the target's candidates that share a path or lines with the change.
	pool   []*record.Candidate
	points gate.Point
	loaded map[string]record.Set
	spent  map[string]bool
	// past is set when the change has landed since, and the pool comes from there.
	past *Past
	// earlier is set when the ledger up to a point has been searched for this change before.
	earlier *search
	// patchID waits for the change's, which git works out beside the other steps.
	patchID func() (string, error)
}

func newGatherer(store *git.Store, book *ledger.Ledger) *gatherer {
	return &gatherer{store: store, book: book, loaded: map[string]record.Set{}, spent: map[string]bool{}}
}

// Gather reads everything that a decision on the proposal rests on. A nil ledger is an empty one.
func Gather(ctx context.Context, store *git.Store, book *ledger.Ledger, p record.Proposal, now time.Time) (*Case, error) {
	var head int64
	if book != nil {
		var err error
		if head, err = book.Head(ctx); err != nil {
			return nil, err
		}
	}
	return GatherAt(ctx, store, book, p, now, head)
}

// GatherAt is Gather with the ledger as it stood at a sequence number.
func GatherAt(ctx context.Context, store *git.Store, book *ledger.Ledger, p record.Proposal, now time.Time, upTo int64) (*Case, error) {
	return newGatherer(store, book).gather(ctx, p, now, upTo)
}

func (g *gatherer) gather(ctx context.Context, p record.Proposal, now time.Time, upTo int64) (*Case, error) {
	g.Guard.After = upTo
	// An audit has a process that writes patches as quickly.
	if g.book != nil && g.past == nil && g.store.Recall == nil {
		g.store.Recall = g.recall
		defer func() { g.store.Recall = nil }()
	}
	g.Proposal, g.Facts = p, gate.Facts{Now: now, Rewrite: p.Rewrite, AskWhole: p.Whole, Staged: p.Staged, Offer: p.Pull}
	if p.Committed {
		g.Facts.Commit = p.Head
	}
	for _, step := range []func(context.Context) error{g.readRules, g.readChange, g.findSteps, g.findPool, g.findLinks, g.findThreads, g.checkQuotes, g.awaitPatchID} {
		if err := step(ctx); err != nil {
			return nil, err
		}
		if g.Rules.Mode == policy.Off {
			g.Facts.Change = gate.Change{Target: p.Target, Head: p.Head, Files: []string{}}
			break
		}
	}
	for _, c := range g.pool {
		if _, read := g.loaded[c.Thread]; read {
			g.weighed = append(g.weighed, ledger.IDKey(c.ID))
		}
	}
	return &g.Case, nil
}

func (g *gatherer) readRules(ctx context.Context) (err error) {
	if g.Rules, err = RulesAt(ctx, g.store, g.Proposal.Trunk); err != nil {
		return fmt.Errorf("read the target's policy: %w", err)
	}
	g.Facts.PolicyFault = g.Rules.Fault
	if name := g.Rules.Review.Guide; name != "" {
		var file string
		if g.Guide, file, err = Guide(ctx, g.store, g.Proposal.Trunk, name); file != name {
			g.Facts.GuideLink = file
		}
	}
	return err
}

func (g *gatherer) readChange(ctx context.Context) (err error) {
	resolve := Resolve
	if g.past != nil {
		resolve = resolveLanded
	}
	if g.Change, err = resolve(ctx, g.store, g.Proposal); err != nil {
		return err
	}
	c := g.Change
	g.Facts.Empty, g.touched = c.Empty(), c.Touched()
	g.Facts.Change = gate.Change{Target: g.Proposal.Target, Base: c.Base, Head: c.Head, Files: record.Paths(c.Files), BaseTree: c.BaseTree}
	if c.Empty() {
		return nil
	}
	// The patch id is only shown, and an audit does not show it.
	if g.past == nil {
		if _, g.patchID, err = c.canonical(ctx); err != nil {
			return err
		}
	}
	if _, edited := fileAt(c.Files, policy.File); edited {
		after, err := RulesAt(ctx, g.store, c.Head)
		if err != nil {
			return err
		}
		g.Facts.BreaksPolicy = after.Fault
	}
	g.lines, err = c.Lines(ctx, false)
	return err
}

func (g *gatherer) awaitPatchID(context.Context) (err error) {
	if g.patchID != nil {
		g.Facts.Change.PatchID, err = g.patchID()
	}
	return err
}

func (g *gatherer) find(ctx context.Context, keys ...ledger.Key) (record.Set, error) {
	if g.book == nil {
		return nil, nil
	}
	return g.book.Find(ctx, g.Guard.After, keys...)
}

func (g *gatherer) findPool(ctx context.Context) error {
	if g.book == nil {
		return nil
	} else if g.past != nil {
		return g.past.fillPool(ctx, g)
	}
	g.Guard.Keys = append(spanKeys(g.Change.Span), lineKeys("candidate", g.lines, soughtLines)...)
	found, err := g.search(ctx, g.Guard.Keys)
	g.pool = slices.DeleteFunc(record.All[*record.Candidate](found), func(c *record.Candidate) bool { return c.Proposal.Target != g.Proposal.Target })
	return err
}

func (g *gatherer) candidate(ctx context.Context, id string) (*record.Candidate, error) {
	if i := slices.IndexFunc(g.pool, func(c *record.Candidate) bool { return c.ID == id }); i >= 0 {
		return g.pool[i], nil
	}
	found, err := g.find(ctx, ledger.IDKey(id))
	c := record.Last[*record.Candidate](found)
	if err == nil && (c == nil || c.ID != id) {
		err = fmt.Errorf("the ledger has lost candidate %s; run seconder doctor", id)
	}
	return c, err
}

func (g *gatherer) thread(ctx context.Context, id string) (records record.Set, err error) {
	if _, ok := g.loaded[id]; !ok {
		g.loaded[id], err = g.find(ctx, ThreadKey(id))
		g.read = append(g.read, ThreadKey(id))
	}
	return g.loaded[id], err
}

func (g *gatherer) hasLanded(ctx context.Context, c *record.Candidate) (bool, error) {
	if known, ok := g.spent[c.ID]; ok {
		return known, nil
	}
	records, err := g.thread(ctx, c.Thread)
	if err != nil {
		return false, err
	}
	spent := slices.ContainsFunc(record.All[*record.Landed](records), func(l *record.Landed) bool { return l.Candidate == c.ID })
	if !spent {
		spent, err = g.findLanding(ctx, c)
	}
	g.spent[c.ID] = spent
	return spent, err
}

// findLanding searches the destination's history, and the trunk's too when the destination is
// another remote's copy of it. Only a landing on the trunk is a fact for every destination.
func (g *gatherer) findLanding(ctx context.Context, c *record.Candidate) (bool, error) {
	p := g.Proposal
	landed, err := Landed(ctx, g.store, c, p.Tip)
	if landed && p.Tip == p.Trunk {
		g.Landed = append(g.Landed, c)
	}
	if landed || err != nil || p.Tip == p.Trunk {
		return landed, err
	}
	targets, err := g.book.Newest(ctx, g.Guard.After, 1, ledger.KindKey(&record.Target{}))
	if t := record.Last[*record.Target](targets); t == nil || t.Branch != p.Target {
		return false, err
	}
	return Landed(ctx, g.store, c, p.Trunk)
}
