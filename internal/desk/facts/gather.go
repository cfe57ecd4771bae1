package facts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/objection"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// Case is a change with all that the ledger held on it at one moment.
type Case struct {
	Proposal record.Proposal
	Change   *Change
	Rules    Rules
	// Guide is the target's instructions to reviewers.
	Guide string
	Facts gate.Facts
	// Thread is the open thread that the change continues, if any.
	Thread string
	// Landed lists the candidates that the target was found to hold, which the ledger does not yet say.
	Landed []*record.Candidate
	// Steps are the change's commits, where gate.commit has each judged by itself.
	Steps []*Case
	// quoted marks the candidates that have a finding whose quote the change has.
	quoted map[string]bool
	// read finds all else that was looked at, whether or not it bears on the change.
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
	store  *git.Store
	ledger *ledger.Ledger
	// touched is the change's paths.
	touched []string
	// pool is the candidates that share a path or a telling line with the change. known has them by id, and all others that were read.
	pool   []*record.Candidate
	known  map[string]*record.Candidate
	points gate.Point
	// submittedAs are the proposals under which other clones submitted the change.
	submittedAs []record.Proposal
	loaded      map[string]record.Set
	spent       map[string]bool
	// work is the change as objections are matched with it, and base the tree that it reads.
	work *objection.Change
	base *baseTree
	// These three are by candidate. answers has what is filed under its objections, once it has been tied.
	edits   map[string]*record.Edits
	answers map[string]record.Set
	akin    map[string]bool
	// past is set when the change has landed since, and the pool comes from there.
	past *Past
	// earlier is set when the ledger up to a point has been searched for this change before.
	earlier *search
	// patchID waits for the change's, which git works out beside the other steps.
	patchID func() (string, error)
}

func newGatherer(store *git.Store, book *ledger.Ledger) *gatherer {
	return &gatherer{Case: Case{quoted: map[string]bool{}}, store: store, ledger: book, known: map[string]*record.Candidate{},
		loaded: map[string]record.Set{}, spent: map[string]bool{}, edits: map[string]*record.Edits{}, answers: map[string]record.Set{},
		akin: map[string]bool{}}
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
	c, err := g.collect(ctx, p, now, upTo, "")
	limit, large := errors.AsType[*git.LimitError](err)
	if !large {
		return c, err
	}
	again := newGatherer(g.store, g.ledger)
	again.spent, again.past = g.spent, g.past
	*g = *again
	return g.collect(ctx, p, now, upTo, limit.Limit)
}

// collect takes each step of the gathering. tooLarge is the limit that an earlier attempt has met, if any.
func (g *gatherer) collect(ctx context.Context, p record.Proposal, now time.Time, upTo int64, tooLarge string) (*Case, error) {
	g.Guard.After = upTo
	// An audit has a process that writes patches as quickly.
	if g.ledger != nil && g.past == nil && g.store.Recall == nil {
		g.store.Recall = g.recall
		defer func() { g.store.Recall = nil }()
	}
	g.Proposal, g.Facts = p, gate.Facts{Now: now, Rewrite: p.Rewrite, AskWhole: p.Whole, Staged: p.Staged, PullRef: p.Pull, TooLarge: tooLarge}
	if p.Committed {
		g.Facts.Commit = p.Head
	}
	steps := []func(context.Context) error{g.readRules, g.readChange, g.findSecrets, g.findSteps, g.findPool, g.findLinks, g.findObjections,
		g.findThreads, g.tieThreads, g.addObjections, g.dropLaterCommits, g.checkQuotes, g.checkFixes, g.awaitPatchID}
	for _, step := range steps {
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
	if g.Rules, err = RulesAt(ctx, g.store, g.Proposal.PolicyCommit); err != nil {
		return fmt.Errorf("read the target's policy: %w", err)
	}
	g.Facts.PolicyFault = g.Rules.Fault
	if name := g.Rules.Review.Guide; name != "" {
		var file string
		if g.Guide, file, err = Guide(ctx, g.store, g.Proposal.PolicyCommit, name); file != name {
			g.Facts.GuideLink = file
		}
	}
	return err
}

func (g *gatherer) readChange(ctx context.Context) (err error) {
	if g.Facts.TooLarge != "" {
		return g.readTooLarge(ctx)
	}
	resolve := Resolve
	if g.past != nil {
		resolve = resolveLanded
	}
	if g.Change, err = resolve(ctx, g.store, g.Proposal); err != nil {
		return err
	}
	c := g.Change
	g.describeChange()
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
	return nil
}

func (g *gatherer) describeChange() {
	c := g.Change
	g.Facts.Empty, g.touched = c.Empty(), c.Touched()
	g.Facts.Change = gate.Change{Target: g.Proposal.Target, Base: c.Base, Head: c.Head, Files: record.Paths(c.Files), BaseTree: c.BaseTree}
}

func (g *gatherer) awaitPatchID(context.Context) (err error) {
	if g.patchID != nil {
		g.Facts.Change.PatchID, err = g.patchID()
	}
	return err
}

func (g *gatherer) find(ctx context.Context, under ...ledger.Key) (record.Set, error) {
	if g.ledger == nil {
		return nil, nil
	}
	return g.ledger.Find(ctx, g.Guard.After, under...)
}

func (g *gatherer) findPool(ctx context.Context) (err error) {
	switch {
	case g.ledger == nil:
	case g.past != nil && g.Facts.TooLarge == "":
		err = g.past.fillPool(ctx, g)
	default:
		err = g.fillPool(ctx)
	}
	for _, c := range g.pool {
		g.known[c.ID] = c
	}
	return err
}

func (g *gatherer) fillPool(ctx context.Context) error {
	// Any other line would find every candidate that has an import or an error check.
	telling, err := g.Change.hashLines(ctx, false, objection.IsTelling)
	if err != nil {
		return err
	}
	g.Guard.Keys = append(keys.Span(g.Change.Span), keys.CandidateLines(telling)...)
	found, err := g.search(ctx, g.Guard.Keys)
	g.pool = record.All[*record.Candidate](found)
	return err
}

// candidate returns one that another record names.
func (g *gatherer) candidate(ctx context.Context, id string) (*record.Candidate, error) {
	c, err := g.lookUp(ctx, id)
	if err == nil && c == nil {
		err = fmt.Errorf("the ledger has lost candidate %s; run seconder doctor", id)
	}
	return c, err
}

// lookUp returns nil for a candidate that the ledger did not have yet.
func (g *gatherer) lookUp(ctx context.Context, id string) (*record.Candidate, error) {
	if g.known[id] != nil {
		return g.known[id], nil
	}
	found, err := g.find(ctx, ledger.IDKey(id))
	if c := record.Last[*record.Candidate](found); c != nil && c.ID == id {
		g.known[id] = c
	}
	return g.known[id], err
}

func (g *gatherer) thread(ctx context.Context, id string) (records record.Set, err error) {
	if loaded, ok := g.loaded[id]; ok {
		return loaded, nil
	}
	records, err = g.find(ctx, keys.Thread(id))
	g.loaded[id], g.read = records, append(g.read, keys.Thread(id))
	for _, c := range record.All[*record.Candidate](records) {
		g.known[c.ID] = c
	}
	return records, err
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
	if landed && p.Tip == p.PolicyCommit {
		g.Landed = append(g.Landed, c)
	}
	if landed || err != nil || p.Tip == p.PolicyCommit {
		return landed, err
	}
	targets, err := g.ledger.Newest(ctx, g.Guard.After, 1, ledger.KindKey(&record.Target{}))
	if t := record.Last[*record.Target](targets); t == nil || t.Branch != p.Target {
		return false, err
	}
	return Landed(ctx, g.store, c, p.PolicyCommit)
}
