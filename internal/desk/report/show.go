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

// RoundsOf takes them from the decision on a staged change.
func RoundsOf(d gate.Decision) Rounds {
	return Rounds{append([]gate.Round{}, d.Rounds...), d.Reviews, d.Findings}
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
		return Shown{}, fmt.Errorf("%s was forgotten, and no decision can be worked out without its commits; read its record with seconder show %s: %w",
			c.ID, c.ID, err)
	}
	// The user's repository may still have the commits, but they are no part of the record.
	shown.Forgotten, shown.Message, shown.Patch = c.Forgotten, c.Message, ""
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
	landed, err := r.landed(ctx, c, p, records)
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

func (r Reader) landed(ctx context.Context, c *record.Candidate, p record.Proposal, records record.Set) (bool, error) {
	if slices.ContainsFunc(record.All[*record.Landed](records), func(l *record.Landed) bool { return l.Candidate == c.ID }) {
		return true, nil
	}
	if p.Tip == "" || p.Tip == c.Proposal.Tip {
		return false, nil
	}
	if landed, err := facts.Landed(ctx, r.Store, c, p.Tip); landed || err != nil {
		return landed, err
	}
	// A later commit of the same push can have changed every file again.
	return r.Store.IsAncestor(ctx, c.Head, p.Tip)
}

// recall decides as of the thread's last record from before anything was seen to have landed it.
func (r Reader) recall(ctx context.Context, c *record.Candidate, records record.Set) (Shown, error) {
	last := c.Header()
	for _, rec := range records {
		if _, erases := rec.(*record.Forgetting); erases {
			continue
		}
		if l, ok := rec.(*record.Landed); ok && l.Candidate == c.ID {
			break
		} else if !ok {
			last = rec.Header()
		}
	}
	// Unless a rewrite was allowed, the change landed later, by an ordinary push.
	p := c.Proposal
	if !slices.ContainsFunc(record.All[*record.Exception](records), func(e *record.Exception) bool { return e.Rewrite != nil }) {
		p.Rewrite = nil
	}
	past, err := facts.GatherAt(ctx, r.Store, r.Ledger, p, last.At, last.Seq)
	if err != nil {
		return Shown{}, err
	}
	return describe(ctx, past)
}

func describe(ctx context.Context, c *facts.Case) (shown Shown, err error) {
	p := c.Proposal
	shown = Shown{Decision: c.Decide(), Branch: p.Branch, Issue: p.Issue, Summary: p.Summary, Evidence: p.Evidence, Authors: []string{}, records: c.Facts.Records}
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
	shown.Message, shown.Summary, shown.Evidence = mask(c.Change.Message()), mask(shown.Summary), mask(shown.Evidence)
	shown.Patch, _, err = c.Change.Redacted(ctx, secrets...)
	return shown, err
}
