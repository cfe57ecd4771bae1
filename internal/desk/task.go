package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/git"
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
func (d *Desk) brief(ctx context.Context, c *facts.Case, decision gate.Decision, candidate *record.Candidate, split division) (Task, error) {
	r := review.Request{Candidate: candidate.ID, PatchID: candidate.PatchID, Target: candidate.Proposal.Target, Parts: len(split.parts),
		AllPaths: candidate.Touched(), Named: split.named, Message: candidate.Message, Guide: c.Guide, Rubric: c.Rules.Risk.Rubric,
		Harsh: c.Rules.Review.Harsh, Follows: candidate.FullSpan != nil, Earlier: review.Gravest(decision.Findings)}
	r.Summary, r.Evidence = decision.Plan.Link.Account(c.Facts.Records)
	if err := d.addDefects(ctx, &r); err != nil {
		return Task{}, err
	}
	err := d.addHistory(ctx, &r, candidate)
	return Task{Plan: split.plan, Request: r, Settleable: settleable(c, decision, candidate)}, err
}

// settleable lists the findings that were raised on an earlier version of the change.
func settleable(c *facts.Case, decision gate.Decision, candidate *record.Candidate) (ids []string) {
	same := c.Facts.Same()
	for _, cover := range decision.Plan.Link.Covers {
		same = append(same, cover.Candidate)
	}
	for _, earlier := range record.All[*record.Review](c.Facts.Records) {
		on := c.Candidate(earlier.Candidate)
		for _, f := range earlier.Findings {
			// No reviewer can tell that a finding is fixed when its words are erased.
			if f.Remains == nil && !c.Rules.Review.Harsh && on != nil && on.Seq < candidate.Seq && !slices.Contains(same, on.ID) {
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

// addHistory shows what was done lately to the touched files, so that a second loosening of a check stands out.
func (d *Desk) addHistory(ctx context.Context, r *review.Request, c *record.Candidate) error {
	const commits, depth, patches = 8, 500, 4
	var existing []string
	for _, f := range c.Files {
		if f.Old.ID != "" {
			existing = append(existing, string(f.Path))
		}
	}
	if len(existing) == 0 {
		return nil
	}
	recent, err := d.store.Recent(ctx, c.Base, existing, commits, depth)
	if err != nil || len(recent) == 0 {
		return err
	}
	var text strings.Builder
	shown := 0
	for _, commit := range recent {
		entry := review.Commit{ID: commit.ID, Subject: commit.Subject()}
		for _, edit := range d.editsOf(ctx, commit, existing) {
			entry.Paths = append(entry.Paths, edit.Path)
			if edit.From == "" || shown == patches {
				continue
			}
			shown++
			// History is a help, and a commit that is too large or cut off by a shallow clone is only named.
			if diff, _ := d.store.PatchOf(ctx, edit.From, edit.To, edit.Path); diff != "" {
				fmt.Fprintf(&text, "commit %.10s %s\n%s", commit.ID, commit.Subject(), diff)
			}
		}
		r.History = append(r.History, entry)
	}
	r.HistoryPatch = text.String()
	return nil
}

// pathEdit is what happened to a path between two trees.
type pathEdit struct{ From, To, Path string }

// editsOf returns what a commit did to the paths. A new file has no From.
func (d *Desk) editsOf(ctx context.Context, commit git.Commit, paths []string) (edits []pathEdit) {
	if len(commit.Parents) == 0 {
		return nil
	}
	parent, err := d.store.Commit(ctx, commit.Parents[0])
	if err != nil {
		return nil
	}
	files, _ := d.store.Files(ctx, parent.Tree, commit.Tree)
	for _, f := range files {
		if _, touched := slices.BinarySearch(paths, string(f.Path)); touched && f.Old.ID == "" {
			edits = append(edits, pathEdit{Path: string(f.Path)})
		} else if touched {
			edits = append(edits, pathEdit{From: parent.Tree, To: commit.Tree, Path: string(f.Path)})
		}
	}
	return edits
}
