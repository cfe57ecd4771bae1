package desk

import (
	"context"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// checksKey is a stored format: runs are found by it.
func checksKey(tree string, commands record.Digest) ledger.Key {
	return ledger.Key("checks " + tree + " " + string(commands))
}

// NoteChecks stores how the checks of the proposal's policy ended on its head.
func (d *Desk) NoteChecks(
	ctx context.Context, by record.Caller, p record.Proposal, results []record.CheckResult,
) (*record.Checks, error) {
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
	if err != nil {
		return nil, err
	}
	run := record.Last[*record.Checks](found)
	if !gate.Green(rules.Checks, head.Tree, run) {
		return nil, nil
	}
	return run, nil
}
