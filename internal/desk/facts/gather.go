package facts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/objection"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// gatherer builds one case. It remembers what it has read, so that no step reads anything twice.
type gatherer struct {
	Case
	store  *git.Store
	ledger *ledger.Ledger

	// touched is the change's paths.
	touched []string
	// pool is the candidates that share a path or a telling line with the change.
	pool []*record.Candidate
	// known has every candidate that was read, by its id.
	known map[string]*record.Candidate
	// loaded has the records of every thread that was read.
	loaded map[string]record.Set
	// spent says of each candidate that was looked for whether it has landed.
	spent map[string]bool
	// points is the highest point that a link has been given.
	points gate.Point
	// submittedAs are the proposals under which other clones submitted the change.
	submittedAs []record.Proposal

	// work is the change as objections are matched with it, and base is the tree that the matching reads.
	work *objection.Change
	base *baseTree
	// edits has candidates' fingerprints.
	edits map[string]*record.Edits
	// answers has, for each candidate that has been tied, what is filed under its objections.
	answers map[string]record.Set
	// akin marks the tied candidates that come from where the change does.
	akin map[string]bool

	// past is set in an audit, and then supplies the pool.
	past *Past
	// earlier is set when the ledger up to a point has been searched for this change before.
	earlier *search
	// patchID waits for the change's patch id, which git works out beside the other steps.
	patchID func() (string, error)
}

func newGatherer(store *git.Store, l *ledger.Ledger) *gatherer {
	return &gatherer{
		Case:    Case{quoted: map[string]bool{}},
		store:   store,
		ledger:  l,
		known:   map[string]*record.Candidate{},
		loaded:  map[string]record.Set{},
		spent:   map[string]bool{},
		edits:   map[string]*record.Edits{},
		answers: map[string]record.Set{},
		akin:    map[string]bool{},
	}
}

// Gather reads everything that a decision on the proposal rests on. A nil ledger is an empty one.
func Gather(ctx context.Context, store *git.Store, l *ledger.Ledger, p record.Proposal, now time.Time) (*Case, error) {
	if l == nil {
		return GatherAt(ctx, store, nil, p, now, 0)
	}
	head, err := l.Head(ctx)
	if err != nil {
		return nil, err
	}
	return GatherAt(ctx, store, l, p, now, head)
}

// GatherAt is Gather with the ledger as it stood at a sequence number.
func GatherAt(ctx context.Context, store *git.Store, l *ledger.Ledger, p record.Proposal, now time.Time, upTo int64) (*Case, error) {
	return newGatherer(store, l).gather(ctx, p, now, upTo)
}

// gather collects the facts. If the change is past a limit, it starts again and knows the change by its trees alone.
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
	// An audit needs no stored patches, since it keeps a git process that writes them as quickly.
	if g.ledger != nil && g.past == nil && g.store.Recall == nil {
		g.store.Recall = g.recall
		defer func() { g.store.Recall = nil }()
	}
	g.Proposal = p
	g.Facts = gate.Facts{Now: now, Rewrite: p.Rewrite, AskWhole: p.Whole, Staged: p.Staged, PullRef: p.Pull, TooLarge: tooLarge}
	if p.Committed {
		g.Facts.Commit = p.Head
	}
	steps := []func(context.Context) error{
		g.readRules, g.readChange, g.findSecrets, g.findSteps,
		g.findPool, g.findLinks,
		g.findObjections, g.findThreads, g.tieThreads, g.addObjections, g.dropLaterCommits,
		g.checkQuotes, g.checkFixes, g.awaitPatchID,
	}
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

func (g *gatherer) readRules(ctx context.Context) error {
	rules, err := RulesAt(ctx, g.store, g.Proposal.PolicyCommit)
	if err != nil {
		return fmt.Errorf("read the target's policy: %w", err)
	}
	g.Rules = rules
	g.Facts.PolicyFault = rules.Fault
	name := rules.Review.Guide
	if name == "" {
		return nil
	}
	text, file, err := Guide(ctx, g.store, g.Proposal.PolicyCommit, name)
	if err != nil {
		return err
	}
	g.Guide = text
	if file != name {
		g.Facts.GuideLink = file
	}
	return nil
}

func (g *gatherer) readChange(ctx context.Context) error {
	if g.Facts.TooLarge != "" {
		return g.readTooLarge(ctx)
	}
	resolve := Resolve
	if g.past != nil {
		resolve = resolveLanded
	}
	c, err := resolve(ctx, g.store, g.Proposal)
	if err != nil {
		return err
	}
	g.Change = c
	g.describeChange()
	if c.Empty() {
		return nil
	}
	// The patch id is only shown, and an audit does not show it.
	if g.past == nil {
		_, g.patchID, err = c.canonical(ctx)
		if err != nil {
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
	g.touched = c.Touched()
	g.Facts.Empty = c.Empty()
	g.Facts.Change = gate.Change{
		Target: g.Proposal.Target, Base: c.Base, Head: c.Head, Files: record.Paths(c.Files), BaseTree: c.BaseTree,
	}
}

func (g *gatherer) awaitPatchID(context.Context) error {
	if g.patchID == nil {
		return nil
	}
	id, err := g.patchID()
	g.Facts.Change.PatchID = id
	return err
}
