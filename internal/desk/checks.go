package desk

import (
	"context"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// Landing is a composition of branches that is about to be pushed.
type Landing struct {
	Whole record.Proposal `json:"whole"`
	// Steps has one entry for each branch, if there are several or the one has Written.
	Steps []Step `json:"steps,omitempty"`
	// Checks is the id of the run of the checks that it rests on.
	Checks string `json:"checks,omitempty"`
}

// Step is what one branch adds to those before it.
type Step struct {
	Name     string          `json:"name"`
	Proposal record.Proposal `json:"proposal"`
	// Written is the branch as its author has it, if it builds on a submitted change that Proposal's merge hides.
	Written *record.Proposal `json:"written,omitempty"`
}

// checksKey is a stored format: runs are found by it.
func checksKey(tree string, commands record.Digest) ledger.Key {
	return ledger.Key("checks " + tree + " " + string(commands))
}

// NoteChecks stores how the checks of the proposal's policy ended on its head.
func (d *Desk) NoteChecks(ctx context.Context, by record.Caller, p record.Proposal, results []record.CheckResult) (*record.Checks, error) {
	rules, err := d.Rules(ctx, p.PolicyCommit)
	if err != nil {
		return nil, err
	}
	head, err := d.store.Commit(ctx, p.Head)
	if err != nil {
		return nil, err
	}
	run := &record.Checks{Commit: head.ID, Tree: head.Tree, Commands: gate.Commands(rules.Checks), Results: results, By: by}
	return run, d.add(ctx, func() ledger.Entry {
		run.Meta = ledger.NewMeta("k")
		return ledger.Entry{Record: run, Keys: []ledger.Key{checksKey(run.Tree, run.Commands)}}
	})
}

// GreenChecks returns the latest run of the same commands on the same tree if it passed, and otherwise nil.
func (d *Desk) GreenChecks(ctx context.Context, p record.Proposal) (*record.Checks, error) {
	rules, err := d.Rules(ctx, p.PolicyCommit)
	if err != nil {
		return nil, err
	}
	head, err := d.store.Commit(ctx, p.Head)
	if err != nil {
		return nil, err
	}
	found, err := d.ledger.Latest(ctx, 1, checksKey(head.Tree, gate.Commands(rules.Checks)))
	if run := record.Last[*record.Checks](found); err == nil && gate.Green(rules.Checks, head.Tree, run) {
		return run, nil
	}
	return nil, err
}

// DecideLanding returns the decision on a landing, and records nothing.
func (d *Desk) DecideLanding(ctx context.Context, l Landing) (gate.Decision, error) {
	return d.weighLanding(ctx, l, d.Decide)
}

// DecideLandingPush is DecideLanding for a push that follows at once. What only a pause admits goes on the record.
func (d *Desk) DecideLandingPush(ctx context.Context, by record.Caller, l Landing) (gate.Decision, error) {
	decision, err := d.DecideLanding(ctx, l)
	if err != nil || decision.State != gate.Paused {
		return decision, err
	}
	return d.weighLanding(ctx, l, func(ctx context.Context, p record.Proposal) (gate.Decision, error) { return d.DecidePush(ctx, by, p) })
}

func (d *Desk) weighLanding(ctx context.Context, l Landing, decide func(context.Context, record.Proposal) (gate.Decision, error)) (none gate.Decision, err error) {
	rules, err := d.Rules(ctx, l.Whole.PolicyCommit)
	if err != nil {
		return none, err
	}
	head, err := d.store.Commit(ctx, l.Whole.Head)
	if err != nil {
		return none, err
	}
	facts := gate.Landing{Tree: head.Tree}
	if l.Checks != "" {
		if facts.Checks, err = byID[*record.Checks](ctx, d, l.Checks, "run seconder land again"); err != nil {
			return none, err
		}
	}
	for _, step := range l.Steps {
		decision, err := decide(ctx, step.Proposal)
		if err != nil {
			return none, err
		}
		weighed := gate.BranchStep{Branch: step.Name, Decision: decision}
		if step.Written != nil {
			written, err := decide(ctx, *step.Written)
			if err != nil {
				return none, err
			}
			weighed.Written = &written
		}
		facts.Steps = append(facts.Steps, weighed)
	}
	if facts.Whole, err = decide(ctx, l.Whole); err != nil {
		return none, err
	}
	return gate.DecideLanding(rules.Policy, facts), nil
}
