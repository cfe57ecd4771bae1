package desk

import (
	"cmp"
	"context"
	"slices"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Completion tells a runner how to go on.
type Completion struct {
	// Again asks the same reviewer once more.
	Again *Task `json:"again,omitempty"`
	// Failed ends the round, so that the next reviewer gets the parts that are left.
	Failed bool `json:"failed,omitempty"`
}

// Complete reads what a reviewer made of a task, and stores it with the task's prompt and the reply.
// A verdict is stored although the lease has passed on, since a no must stick.
func (d *Desk) Complete(ctx context.Context, task Task, run record.Run) (Completion, error) {
	candidate, err := d.Candidate(ctx, task.Request.Candidate)
	if err != nil {
		return Completion{}, err
	}
	if err := d.redactWords(ctx, candidate, task.Request.Token, &run.Reply, &run.Log, &run.Cause); err != nil {
		return Completion{}, err
	}
	done, err := retry(func() (Completion, error) { return d.storeRun(ctx, task, candidate, run) })
	if err != nil {
		return done, err
	}
	if done.Again == nil {
		return done, nil
	}
	return done, done.Again.render()
}

// storeRun is one attempt at Complete.
func (d *Desk) storeRun(ctx context.Context, task Task, candidate *record.Candidate, run record.Run) (Completion, error) {
	output := cmp.Or(run.Reply, run.Log)
	r := &record.Review{
		Meta: ledger.NewMeta("r"), Thread: candidate.Thread, Candidate: candidate.ID, Assignment: task.Assignment,
		Round: task.Round, Part: task.Request.Index, Parts: task.Request.Parts, Plan: task.Plan, Named: task.Request.Named,
		Reviewer: task.Reviewer.Name, Vendor: cmp.Or(task.Reviewer.Vendor, run.Vendor), Model: run.Model, Session: run.Session,
		Outcome: run.Failure, Cause: run.Cause, Quota: run.Quota, Usage: run.Usage, ElapsedMS: run.Elapsed.Milliseconds(),
		Prompt: record.DigestOf([]byte(task.Prompt)), Reply: record.DigestOf([]byte(output)),
	}
	done, reviews, err := d.read(ctx, task, candidate, r, run)
	if err != nil {
		return done, err
	}

	// An earlier write can have succeeded although its caller never heard so.
	ran := ledger.Key("run " + task.Round + " " + task.Request.Token)
	stored, err := d.ledger.Latest(ctx, 1, ran)
	if err != nil {
		return done, err
	}
	if len(stored) > 0 {
		return done, nil
	}

	var entries []ledger.Entry
	for _, r := range reviews {
		entries = append(entries, reviewEntry(r))
	}
	entries[0].Texts = []string{task.Prompt, output}
	entries[0].Keys = append(entries[0].Keys, ran)
	objections, err := d.objectionIn(ctx, candidate, reviews[len(reviews)-1])
	if err != nil {
		return done, err
	}
	entries = append(entries, objections...)
	return done, d.ledger.Append(ctx, freshFindings(r, task.First), entries...)
}

func reviewEntry(r *record.Review) ledger.Entry {
	entry := inThread(r.Thread, r)
	for _, f := range r.Findings {
		entry.Keys = append(entry.Keys, findingKey(f.ID))
	}
	for _, s := range r.Settled {
		entry.Keys = append(entry.Keys, keys.Settles(s.Finding))
	}
	return entry
}

// objectionIn returns what must be stored with a review if it objects to its candidate.
func (d *Desk) objectionIn(ctx context.Context, c *record.Candidate, r *record.Review) ([]ledger.Entry, error) {
	rules, unread := d.Rules(ctx, c.Proposal.PolicyCommit)
	// The review must be stored although the policy cannot be read, so any risk is then taken to call a person.
	callsPerson := func(risk record.Risk) bool { return unread != nil || rules.CallsPerson(risk) }
	if !objection.Raises(r, callsPerson) {
		return nil, nil
	}
	return facts.Object(ctx, d.store, d.ledger, c, objection.Blocking(r))
}

func findingKey(id string) ledger.Key { return ledger.Key("finding " + id) }

// freshFindings fails a write whose new findings have drawn an id that is taken.
func freshFindings(r, first *record.Review) ledger.Guard {
	var guard ledger.Guard
	for _, f := range r.Findings {
		if first == nil || !slices.Contains(first.Findings, f) {
			guard.Keys = append(guard.Keys, findingKey(f.ID))
		}
	}
	return guard
}
