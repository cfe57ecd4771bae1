package desk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"seconder/internal/coverage"
	"seconder/internal/ledger"
	"seconder/internal/objection"
	"seconder/internal/record"
	"seconder/internal/review"
)

// Completion tells a runner how to go on.
type Completion struct {
	// Again asks the same reviewer once more.
	Again *Task `json:"again,omitempty"`
	// Failed ends the round, so that the next reviewer gets the parts that are left.
	Failed bool `json:"failed,omitempty"`
}

// Complete reads what a reviewer made of a task, and stores it with the prompt and the reply.
// A verdict is stored although the lease has passed on, since a no must stick.
func (d *Desk) Complete(ctx context.Context, task Task, run record.Run) (Completion, error) {
	candidate, err := d.Candidate(ctx, task.Request.Candidate)
	if err != nil {
		return Completion{}, err
	}
	prompt, err := review.Prompt(task.Request)
	if err != nil {
		return Completion{}, err
	}
	output := cmp.Or(run.Reply, run.Log)
	return retry(func() (Completion, error) {
		r := &record.Review{Meta: ledger.NewMeta("r"), Thread: candidate.Thread, Candidate: candidate.ID, Assignment: task.Assignment,
			Round: task.Round, Part: task.Request.Index, Parts: task.Request.Parts, Plan: task.Plan, Named: task.Request.Named,
			Reviewer: task.Reviewer.Name, Vendor: cmp.Or(task.Reviewer.Vendor, run.Vendor), Model: run.Model, Session: run.Session,
			Outcome: run.Failure, Cause: run.Cause, Quota: run.Quota, Usage: run.Usage, ElapsedMS: run.Elapsed.Milliseconds(),
			Prompt: record.DigestOf([]byte(prompt)), Reply: record.DigestOf([]byte(output))}
		done, reviews, err := d.read(ctx, task, candidate, r, run.Reply)
		if err != nil {
			return done, err
		}
		// The write can have succeeded although its caller never heard so.
		ran := ledger.Key("run " + task.Round + " " + task.Request.Token)
		if stored, err := d.book.Latest(ctx, 1, ran); err != nil || len(stored) > 0 {
			return done, err
		}
		var entries []ledger.Entry
		for _, r := range reviews {
			entries = append(entries, reviewEntry(r))
		}
		entries[0].Texts, entries[0].Keys = []string{prompt, output}, append(entries[0].Keys, ran)
		objections, err := d.objectionIn(ctx, candidate, reviews[len(reviews)-1])
		if err != nil {
			return done, err
		}
		return done, d.book.Append(ctx, freshFindings(r, task.First), append(entries, objections...)...)
	})
}

func reviewEntry(r *record.Review) ledger.Entry {
	entry := inThread(r.Thread, r)
	for _, f := range r.Findings {
		entry.Keys = append(entry.Keys, findingKey(f.ID))
	}
	for _, s := range r.Settled {
		entry.Keys = append(entry.Keys, coverage.SettlesKey(s.Finding))
	}
	return entry
}

// objectionIn returns what must be stored with a review if it objects to its candidate.
func (d *Desk) objectionIn(ctx context.Context, c *record.Candidate, r *record.Review) ([]ledger.Entry, error) {
	rules, unread := d.Rules(ctx, c.Proposal.Trunk)
	callsPerson := func(risk record.Risk) bool { return unread != nil || rules.CallsPerson(risk) }
	if !objection.Raises(r, callsPerson) {
		return nil, nil
	}
	return coverage.Object(ctx, d.store, d.book, c, objection.Blocking(r))
}

func findingKey(id string) ledger.Key { return ledger.Key("finding " + id) }

// freshFindings fails a write whose new findings have drawn an id that is taken.
func freshFindings(r, first *record.Review) (guard ledger.Guard) {
	for _, f := range r.Findings {
		if first == nil || !slices.Contains(first.Findings, f) {
			guard.Keys = append(guard.Keys, findingKey(f.ID))
		}
	}
	return guard
}

// read fills in the review from the reply, and returns the reviews to store.
func (d *Desk) read(ctx context.Context, task Task, c *record.Candidate, r *record.Review, text string) (Completion, []*record.Review, error) {
	var reply review.Reply
	if r.Outcome == "" {
		var err error
		if reply, err = review.Parse(text, task.Request.Token, task.Request.Part.Paths()); err != nil {
			r.Outcome, r.Cause = record.Unparsed, err.Error()
		}
	}
	if r.Outcome != "" {
		if task.First == nil || task.First.Outcome == record.Approve {
			return Completion{Failed: true}, []*record.Review{r}, nil
		}
		// A failure on the second asking does not take back the first answer's no.
		final := *task.First
		final.Meta, final.Provisional, final.Usage, final.ElapsedMS = ledger.NewMeta("r"), false, record.Usage{}, 0
		conclude(&final)
		return Completion{Failed: true}, []*record.Review{r, &final}, nil
	}
	ungrounded, err := d.ground(ctx, task, c, r, reply)
	if err != nil {
		return Completion{}, nil, err
	}
	if task.First == nil && (len(ungrounded) > 0 || (r.Outcome == record.Changes && !blocks(r.Findings))) {
		r.Provisional, task.First = true, r
		task.Request.Token, task.Request.Again, task.Request.Ungrounded = newToken(), true, ungrounded
		return Completion{Again: &task}, []*record.Review{r}, nil
	}
	if task.First != nil {
		merge(r, task.First)
	}
	conclude(r)
	return Completion{}, []*record.Review{r}, nil
}

// ground copies the reply into the review, and returns the findings whose quotes occur nowhere.
func (d *Desk) ground(ctx context.Context, task Task, c *record.Candidate, r *record.Review, reply review.Reply) (ungrounded []record.Finding, failed error) {
	r.Outcome, r.Risk, r.RiskReason, r.Summary = reply.Verdict, reply.Risk, reply.RiskReason, reply.Summary
	r.Settled = slices.DeleteFunc(reply.Settled, func(s record.Settlement) bool {
		return strings.TrimSpace(s.How) == "" || !slices.Contains(task.Settleable, s.Finding)
	})
	if len(reply.Findings) == 0 {
		return nil, nil
	}
	change, err := coverage.Stored(ctx, d.store, c)
	if err != nil {
		return nil, err
	}
	sources, err := change.Sources(ctx, c.Message, &failed)
	if err != nil {
		return nil, err
	}
	if task.Request.Harsh {
		sources.Read = nil
	}
	for _, f := range reply.Findings {
		if task.Request.Harsh {
			f.Severity = record.Blocking
		}
		if f.Severity == record.Blocking && r.Outcome == record.Approve {
			r.Outcome = record.Changes
		}
		if found, ok := review.Ground(f, sources); ok {
			found.ID = ledger.ShortID("f")
			r.Findings = append(r.Findings, found)
		} else {
			ungrounded = append(ungrounded, f)
		}
	}
	r.Dropped = len(ungrounded)
	return ungrounded, failed
}

// merge keeps of a first answer all that could hold the change: asking again mends quotes, and takes nothing back.
func merge(r, first *record.Review) {
	fresh := slices.DeleteFunc(r.Findings, func(f record.Finding) bool {
		return slices.ContainsFunc(first.Findings, func(was record.Finding) bool { return review.Repeats(was, f) })
	})
	r.Findings = slices.Concat(first.Findings, fresh)
	if first.Risk.Rank() > r.Risk.Rank() {
		r.Risk, r.RiskReason = first.Risk, first.RiskReason
	}
	switch {
	case first.Outcome == record.Changes && blocks(first.Findings):
		r.Outcome = record.Changes
	case r.Outcome == record.Approve && (first.Outcome == record.Bandage || first.Outcome == record.Unsure):
		r.Outcome, r.Summary = first.Outcome, first.Summary
	}
	r.ElapsedMS += first.ElapsedMS
}

// conclude makes a doubt of a rejection that has no finding left, so that a person decides.
func conclude(r *record.Review) {
	if r.Outcome == record.Changes && !blocks(r.Findings) {
		r.Outcome, r.Cause = record.Unsure, "it asked for changes, and gave no blocking finding whose quote is in the change"
	}
}

func blocks(findings []record.Finding) bool {
	return slices.ContainsFunc(findings, func(f record.Finding) bool { return f.Severity == record.Blocking })
}
