package desk

import (
	"context"
	"errors"
	"slices"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/ledger"
)

// read fills in the review from the run, and returns the reviews to store.
func (d *Desk) read(
	ctx context.Context, task Task, c *record.Candidate, r *record.Review, run record.Run,
) (Completion, []*record.Review, error) {
	reply, err := review.Read(run, task.Request)
	doubt, mayObject := errors.AsType[*review.Doubt](err)
	switch {
	case mayObject:
		reply = doubt.Legible
		r.Cause = doubt.Why
		r.Words = doubt.Words
	case err != nil:
		if run.Failure == "" {
			r.Outcome = record.Unparsed
			r.Cause = err.Error()
		}
		return Completion{Failed: true}, withFirst(r, task.First), nil
	case reply.Verdict == record.Unsure:
		// A cause would be shown in place of the reviewer's own doubt.
		r.Cause = ""
	}
	ungrounded, err := d.ground(ctx, task, c, r, reply)
	if err != nil {
		return Completion{}, nil, err
	}

	var done Completion
	baseless := r.Outcome == record.Changes && !review.Blocks(r.Findings)
	switch {
	case task.First != nil:
		review.Merge(r, task.First)
	case mayObject || baseless || len(ungrounded) > 0:
		r.Provisional = true
		done.Again = askAgain(task, *r, ungrounded)
		if mayObject {
			done.Again.Request.Unread = doubt.Why
			done.Again.Request.Said = doubt.Words
		} else if baseless {
			done.Again.Request.Said = reply.Summary
		}
	}
	// A provisional review is concluded too, so that it holds the change even if the second asking never ends.
	review.Conclude(r)
	return done, []*record.Review{r}, nil
}

// askAgain returns the task for the second asking. Its prompt is yet to be rendered.
func askAgain(task Task, first record.Review, ungrounded []record.Finding) *Task {
	task.First = &first
	task.Prompt = ""
	task.Request.Token = newToken()
	task.Request.Again = true
	task.Request.Ungrounded = ungrounded
	return &task
}

// withFirst returns a failed review. If that was the second asking and the first answer was a no,
// it also returns that answer as final, since a failure takes nothing back.
func withFirst(failed, first *record.Review) []*record.Review {
	if first == nil || first.Outcome == record.Approve {
		return []*record.Review{failed}
	}
	final := *first
	final.Meta = ledger.NewMeta("r")
	final.Provisional = false
	// The provisional review has the cost already.
	final.Usage = record.Usage{}
	final.ElapsedMS = 0
	review.Conclude(&final)
	return []*record.Review{failed, &final}
}

// ground copies the reply into the review, and returns the findings whose quotes occur nowhere.
func (d *Desk) ground(
	ctx context.Context, task Task, c *record.Candidate, r *record.Review, reply review.Reply,
) ([]record.Finding, error) {
	r.Outcome = reply.Verdict
	r.Summary = reply.Summary
	r.Risk = reply.Risk
	r.RiskWord = reply.RiskWord
	r.RiskReason = reply.RiskReason
	r.Settled = slices.DeleteFunc(reply.Settled, func(s record.Settlement) bool {
		return strings.TrimSpace(s.How) == "" || !slices.Contains(task.Settleable, s.Finding)
	})
	if len(reply.Findings) == 0 {
		return nil, nil
	}
	var unread error
	sources, err := d.quotable(ctx, c, task.Request.Harsh, &unread)
	if err != nil {
		return nil, err
	}
	var ungrounded []record.Finding
	for _, f := range reply.Findings {
		if task.Request.Harsh {
			f.Severity = record.Blocking
		}
		found, grounded := review.Ground(f, sources)
		// A blocking finding overturns an approval, and one that is grounded makes a no of a reply without a verdict.
		overturns := r.Outcome == record.Approve || (grounded && r.Outcome == record.Unparsed)
		if f.Severity == record.Blocking && overturns {
			r.Outcome = record.Changes
		}
		if !grounded {
			ungrounded = append(ungrounded, f)
			continue
		}
		found.NearSecret = d.nearSecret(ctx, c, found)
		found.ID = ledger.ShortID("f")
		r.Findings = append(r.Findings, found)
	}
	r.Dropped = len(ungrounded)
	r.Unplaced = review.Unplaced(ungrounded)
	return ungrounded, unread
}

// quotable returns what a finding may quote. Files are read as they are asked for, and a failure then is left in unread.
func (d *Desk) quotable(ctx context.Context, c *record.Candidate, harsh bool, unread *error) (*review.Sources, error) {
	change, err := facts.Stored(ctx, d.store, c)
	if err != nil {
		return nil, err
	}
	sources, err := change.Sources(ctx, c.Message, unread)
	if err != nil {
		return nil, err
	}
	if harsh {
		sources.Read = nil
	}
	return sources, nil
}
