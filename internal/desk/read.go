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
func (d *Desk) read(ctx context.Context, task Task, c *record.Candidate, r *record.Review, run record.Run) (Completion, []*record.Review, error) {
	reply, err := review.Read(run, task.Request)
	doubt, mayObject := errors.AsType[*review.Doubt](err)
	switch {
	case mayObject:
		reply, r.Cause, r.Words = doubt.Legible, doubt.Why, doubt.Words
	case err != nil:
		if run.Failure == "" {
			r.Outcome, r.Cause = record.Unparsed, err.Error()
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
	baseless := r.Outcome == record.Changes && !review.Blocks(r.Findings)
	if task.First == nil && (mayObject || baseless || len(ungrounded) > 0) {
		// The stored review is concluded, so that it holds the change even if the second asking never ends.
		r.Provisional = true
		task.First = new(*r)
		review.Conclude(r)
		again := &task.Request
		again.Token, again.Again, again.Ungrounded = newToken(), true, ungrounded
		if mayObject {
			again.Unread, again.Said = doubt.Why, doubt.Words
		} else if baseless {
			again.Said = reply.Summary
		}
		return Completion{Again: &task}, []*record.Review{r}, nil
	}
	if task.First != nil {
		review.Merge(r, task.First)
	}
	review.Conclude(r)
	return Completion{}, []*record.Review{r}, nil
}

// withFirst returns a failed review and, where that was the second asking, the first answer's no, which a failure does not take back.
func withFirst(failed, first *record.Review) []*record.Review {
	if first == nil || first.Outcome == record.Approve {
		return []*record.Review{failed}
	}
	final := *first
	final.Meta, final.Provisional, final.Usage, final.ElapsedMS = ledger.NewMeta("r"), false, record.Usage{}, 0
	review.Conclude(&final)
	return []*record.Review{failed, &final}
}

// ground copies the reply into the review, and returns the findings whose quotes occur nowhere.
func (d *Desk) ground(ctx context.Context, task Task, c *record.Candidate, r *record.Review, reply review.Reply) (ungrounded []record.Finding, failed error) {
	r.Outcome, r.Summary = reply.Verdict, reply.Summary
	r.Risk, r.RiskWord, r.RiskReason = reply.Risk, reply.RiskWord, reply.RiskReason
	r.Settled = slices.DeleteFunc(reply.Settled, func(s record.Settlement) bool {
		return strings.TrimSpace(s.How) == "" || !slices.Contains(task.Settleable, s.Finding)
	})
	if len(reply.Findings) == 0 {
		return nil, nil
	}
	change, err := facts.Stored(ctx, d.store, c)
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
		found, ok := review.Ground(f, sources)
		if f.Severity == record.Blocking && (r.Outcome == record.Approve || ok && r.Outcome == record.Unparsed) {
			r.Outcome = record.Changes
		}
		if ok {
			found.ID, found.NearSecret = ledger.ShortID("f"), d.nearSecret(ctx, c, found)
			r.Findings = append(r.Findings, found)
		} else {
			ungrounded = append(ungrounded, f)
		}
	}
	r.Dropped, r.Unplaced = len(ungrounded), review.Unplaced(ungrounded)
	return ungrounded, failed
}
