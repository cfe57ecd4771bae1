package desk

import (
	"context"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/ledger"
)

// Task is one run of a reviewer on one part. It goes back to Complete as it came.
type Task struct {
	Assignment string          `json:"assignment"`
	Round      string          `json:"round"`
	Plan       string          `json:"plan"`
	Reviewer   record.Reviewer `json:"reviewer"`
	Request    review.Request  `json:"request"`
	// Prompt is Request as it was rendered, once. A runner sends these bytes, and Complete stores them.
	Prompt string `json:"prompt"`
	// Settleable lists the findings that were raised on another version of the change.
	Settleable []string `json:"settleable,omitempty"`
	// First is the provisional answer, when the reviewer is asked once more.
	First *record.Review `json:"first,omitempty"`
}

// render writes the prompt. The request must not change afterwards.
func (t *Task) render() error {
	prompt, err := review.Prompt(t.Request)
	if err != nil {
		return err
	}
	t.Prompt = prompt
	return nil
}

func newToken() string { return ledger.RandomHex(12) }

// brief returns what every task of a round has in common.
func (d *Desk) brief(
	ctx context.Context, c *facts.Case, decision gate.Decision, candidate *record.Candidate, split division,
) (Task, error) {
	r := review.Request{
		Candidate: candidate.ID, PatchID: candidate.PatchID, Target: candidate.Proposal.Target, Parts: len(split.parts),
		AllPaths: candidate.Touched(), Named: split.named, Message: candidate.Message, Follows: candidate.FullSpan != nil,
		Guide: c.Guide, Rubric: c.Rules.Risk.Rubric, Harsh: c.Rules.Review.Harsh, Earlier: review.Gravest(decision.Findings),
	}
	r.Summary, r.Evidence = decision.Plan.Link.Account(c.Facts.Records)
	if err := d.addDefects(ctx, &r); err != nil {
		return Task{}, err
	}
	if err := d.addHistory(ctx, &r, candidate); err != nil {
		return Task{}, err
	}
	return Task{Plan: split.plan, Request: r, Settleable: settleable(c, decision, candidate)}, nil
}

// Brief returns what a launched reviewer would be told about a candidate, worded for a standing one.
func (d *Desk) Brief(ctx context.Context, id string) (string, error) {
	candidate, err := d.Candidate(ctx, id)
	if err != nil {
		return "", err
	}
	if err := refuseForgotten(candidate); err != nil {
		return "", err
	}
	c, err := d.gather(ctx, candidate.Proposal)
	if err != nil {
		return "", err
	}
	split, err := d.divide(ctx, c.Rules.Policy, candidate)
	if err != nil {
		return "", err
	}
	task, err := d.brief(ctx, c, c.Decide(), candidate, split)
	if err != nil {
		return "", err
	}
	r := task.Request
	// A standing reviewer gets the change in one part.
	r.Parts = 1
	r.SeatCommit = candidate.Head
	for _, part := range split.parts {
		r.Part.Files = append(r.Part.Files, part.Files...)
	}
	mask, err := d.redactorFor(ctx, candidate, r)
	if err != nil {
		return "", err
	}
	return review.Prompt(r.Redacted(mask))
}

// settleable lists the findings that were raised on an earlier version of the change. Under review.harsh there are none.
func settleable(c *facts.Case, decision gate.Decision, candidate *record.Candidate) []string {
	if c.Rules.Review.Harsh {
		return nil
	}
	same := c.Facts.Same()
	for _, cover := range decision.Plan.Link.Covers {
		same = append(same, cover.Candidate)
	}
	var ids []string
	for _, earlier := range record.All[*record.Review](c.Facts.Records) {
		on := c.Candidate(earlier.Candidate)
		if on == nil || on.Seq >= candidate.Seq || slices.Contains(same, on.ID) {
			continue
		}
		for _, f := range earlier.Findings {
			// No reviewer can tell that a finding is fixed when its words are erased.
			if f.Remains == nil {
				ids = append(ids, f.ID)
			}
		}
	}
	return ids
}

// addDefects spells out the defects that findings were disposed to, since an id tells a reviewer nothing.
func (d *Desk) addDefects(ctx context.Context, r *review.Request) error {
	r.Defects = map[string]string{}
	for _, f := range r.Earlier {
		if f.Disposal == nil || f.Disposal.Defect == "" {
			continue
		}
		if f.Disposal.Title != "" {
			r.Defects[f.Disposal.Defect] = f.Disposal.Title
			continue
		}
		defect, err := d.Defect(ctx, f.Disposal.Defect)
		if err != nil {
			return err
		}
		r.Defects[defect.ID] = strings.TrimSpace(defect.Title + "\n" + defect.Detail)
	}
	return nil
}
