package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/secret"
)

// Shown is a change with its decision and its author's account.
type Shown struct {
	gate.Decision
	// Landed is set when the target holds the change. The decision is then the one from before that.
	Landed bool `json:"landed"`
	// SupersededBy names the thread's latest candidate, when that is another.
	SupersededBy string   `json:"superseded_by,omitempty"`
	Branch       string   `json:"branch,omitempty"`
	Issue        string   `json:"issue,omitempty"`
	Authors      []string `json:"authors"`
	Message      string   `json:"message"`
	Summary      string   `json:"summary,omitempty"`
	Evidence     string   `json:"evidence,omitempty"`
	Patch        string   `json:"patch,omitempty"`
	// Forgotten is set when the candidate's code, prompts and replies are erased.
	Forgotten *record.Forgotten `json:"forgotten,omitempty"`

	records record.Set
}

// Rounds is the record of a commit in the making, with no verdict. Its lists are never null.
type Rounds struct {
	Rounds   []gate.Round           `json:"rounds"`
	Reviews  []gate.Review          `json:"reviews"`
	Findings []record.FindingStatus `json:"findings"`
}

// RoundsOf takes the rounds from the decision on a staged change.
func RoundsOf(d gate.Decision) Rounds {
	return Rounds{Rounds: append([]gate.Round{}, d.Rounds...), Reviews: d.Reviews, Findings: d.Findings}
}

// ShowChange describes a change, whether or not it was submitted.
func (r Reader) ShowChange(ctx context.Context, p record.Proposal) (Shown, error) {
	c, err := facts.Gather(ctx, r.Store, r.Ledger, p, time.Now())
	if err != nil {
		return Shown{}, err
	}
	return describe(ctx, c)
}

// Show describes a stored candidate.
func (r Reader) Show(ctx context.Context, c *record.Candidate) (Shown, error) {
	shown, err := r.show(ctx, c)
	if c.Forgotten == nil {
		return shown, err
	}
	if err != nil {
		return Shown{}, fmt.Errorf("%s was forgotten, and no decision can be worked out without its commits; "+
			"read its record with seconder show %s: %w", c.ID, c.ID, err)
	}
	// The user's repository may still have the commits, but they are no part of the record.
	shown.Forgotten = c.Forgotten
	shown.Message = c.Message
	shown.Patch = ""
	return shown, nil
}

func (r Reader) show(ctx context.Context, c *record.Candidate) (Shown, error) {
	p, err := r.Current(ctx, c)
	if err != nil {
		return Shown{}, err
	}
	records, err := r.thread(ctx, c.Thread)
	if err != nil {
		return Shown{}, err
	}
	landed, err := facts.HasLanded(ctx, r.Store, c, p.Tip, records)
	if err != nil {
		return Shown{}, err
	}
	var shown Shown
	if landed {
		shown, err = r.recall(ctx, c, records)
	} else {
		shown, err = r.ShowChange(ctx, p)
	}
	shown.Candidate, shown.Landed = c.ID, landed
	if last := record.Last[*record.Candidate](records); last != nil && last.ID != c.ID {
		shown.SupersededBy = last.ID
	}
	return shown, err
}

// recall decides as of the thread's last record from before anything was seen to have landed it.
func (r Reader) recall(ctx context.Context, c *record.Candidate, records record.Set) (Shown, error) {
	last := lastBeforeLanding(c, records).Header()
	// Unless a rewrite was allowed, the change landed later, by an ordinary push.
	p := c.Proposal
	allowsRewrite := func(e *record.Exception) bool { return e.Rewrite != nil }
	if !slices.ContainsFunc(record.All[*record.Exception](records), allowsRewrite) {
		p.Rewrite = nil
	}
	past, err := facts.GatherAt(ctx, r.Store, r.Ledger, p, last.At, last.Seq)
	if err != nil {
		return Shown{}, err
	}
	return describe(ctx, past)
}

func describe(ctx context.Context, c *facts.Case) (Shown, error) {
	p := c.Proposal
	shown := Shown{
		Decision: c.Decide(), Branch: p.Branch, Issue: p.Issue, Summary: p.Summary, Evidence: p.Evidence,
		Authors: []string{}, records: c.Facts.Records,
	}
	if p.Summary+p.Evidence == "" {
		shown.Summary, shown.Evidence = shown.Plan.Link.Account(c.Facts.Records)
	}
	for _, thread := range c.Facts.Threads {
		for _, author := range gate.ThreadAuthors(c.Facts.Records, thread).Seats {
			if !slices.Contains(shown.Authors, author.String()) {
				shown.Authors = append(shown.Authors, author.String())
			}
		}
	}
	if c.Change == nil {
		return shown, nil
	}
	secrets, err := c.Unlifted(ctx)
	if err != nil {
		return Shown{}, err
	}
	mask := secret.Redactor(secrets)
	shown.Message = mask(c.Change.Message())
	shown.Summary = mask(shown.Summary)
	shown.Evidence = mask(shown.Evidence)
	shown.Patch, _, err = c.Change.Redacted(ctx, secrets...)
	return shown, err
}

// lastBeforeLanding returns the thread's last record that came before the candidate's landing was noted.
// An order to forget and the notes of other landings do not count.
func lastBeforeLanding(c *record.Candidate, records record.Set) record.Record {
	var last record.Record = c
	for _, rec := range records {
		switch r := rec.(type) {
		case *record.Forgetting:
		case *record.Landed:
			if r.Candidate == c.ID {
				return last
			}
		default:
			last = rec
		}
	}
	return last
}
