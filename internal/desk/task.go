package desk

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seconder/internal/coverage"
	"seconder/internal/gate"
	"seconder/internal/git"
	"seconder/internal/ledger"
	"seconder/internal/patch"
	"seconder/internal/policy"
	"seconder/internal/record"
	"seconder/internal/review"
)

// Task is one run of a reviewer on one part. It goes back to Complete as it came.
type Task struct {
	Assignment string          `json:"assignment"`
	Round      string          `json:"round"`
	Plan       string          `json:"plan"`
	Reviewer   record.Reviewer `json:"reviewer"`
	Request    review.Request  `json:"request"`
	// Settleable lists the findings that were raised on another version of the change.
	Settleable []string `json:"settleable,omitempty"`
	// First is the provisional answer, when the reviewer is asked once more.
	First *record.Review `json:"first,omitempty"`
}

func newToken() string { return ledger.RandomHex(12) }

// division is a candidate as reviewers get it.
type division struct {
	parts []review.Part
	named []record.Unshown
	// plan is empty for a single part, which is the same question on any base.
	plan string
}

// smallGenerated is the largest patch of a generated file that is shown all the same.
const smallGenerated = 8 << 10

func (d *Desk) divide(ctx context.Context, rules policy.Policy, c *record.Candidate) (split division, err error) {
	change, err := coverage.Stored(ctx, d.store, c)
	if err != nil {
		return split, err
	}
	text, err := change.Text(ctx)
	if err != nil {
		return split, err
	}
	all := slices.Concat(text.Files, text.Passing)
	onlyGenerated := !slices.ContainsFunc(all, func(f patch.File) bool { return !rules.IsGenerated(f.Path) })
	var shown []review.File
	for i, f := range all {
		passing := i >= len(text.Files)
		if f.Binary {
			why, err := d.describeBinary(ctx, c, f.Path)
			if err != nil {
				return split, err
			}
			split.named = append(split.named, record.Unshown{Path: f.Path, Why: why})
		}
		switch {
		case f.Binary && len(f.Hunks()) == 0:
		case rules.IsGenerated(f.Path) && len(f.Text) > smallGenerated && !onlyGenerated:
			split.named = append(split.named, record.Unshown{Path: f.Path, Why: gate.NotShownGenerated})
		default:
			shown = append(shown, review.File{Path: f.Path, Text: f.Text, Passing: passing})
		}
	}
	if split.parts, err = review.Split(shown); err == nil && len(split.parts) > 1 {
		split.plan = planOf(split.parts)
	}
	return split, err
}

func planOf(parts []review.Part) string {
	sum := sha256.New()
	for i, part := range parts {
		for _, f := range part.Files {
			fmt.Fprintf(sum, "%d %d %s", i, len(f.Text), f.Text)
		}
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

func (d *Desk) describeBinary(ctx context.Context, c *record.Candidate, path string) (string, error) {
	files := slices.Concat(c.Files, c.Passing)
	i := slices.IndexFunc(files, func(f record.File) bool { return string(f.Path) == path })
	if i < 0 || files[i].New.ID == "" || files[i].New.Mode == git.ModeSubmodule {
		return "binary, deleted", nil
	}
	_, size, err := d.store.Blob(ctx, files[i].New.ID, 0)
	why := "binary, " + humanize.Bytes(uint64(max(size, 0)))
	if files[i].New.Mode == git.ModeExecutable {
		why += ", executable"
	}
	return why, err
}

// brief returns what every task of a round has in common.
func (d *Desk) brief(ctx context.Context, c *coverage.Case, decision gate.Decision, candidate *record.Candidate, split division) (Task, error) {
	r := review.Request{Candidate: candidate.ID, PatchID: candidate.PatchID, Target: candidate.Proposal.Target, Parts: len(split.parts),
		AllPaths: candidate.Touched(), Named: split.named, Message: candidate.Message, Guide: c.Guide, Rubric: c.Rules.Risk.Rubric,
		Harsh: c.Rules.Review.Harsh, Follows: candidate.Onto != nil, Earlier: review.Gravest(decision.Findings)}
	r.Summary, r.Evidence = decision.Plan.Link.Account(c.Facts.Records)
	if err := d.addDefects(ctx, &r); err != nil {
		return Task{}, err
	}
	err := d.addHistory(ctx, &r, candidate)
	return Task{Plan: split.plan, Request: r, Settleable: settleable(c, decision, candidate)}, err
}

// settleable lists the findings that were raised on an earlier version of the change.
func settleable(c *coverage.Case, decision gate.Decision, candidate *record.Candidate) (ids []string) {
	same := c.Facts.Same()
	for _, cover := range decision.Plan.Link.Covers {
		same = append(same, cover.Candidate)
	}
	for _, earlier := range record.All[*record.Review](c.Facts.Records) {
		on := c.Candidate(earlier.Candidate)
		for _, f := range earlier.Findings {
			if !c.Rules.Review.Harsh && on != nil && on.Seq < candidate.Seq && !slices.Contains(same, on.ID) {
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
	var shown []git.Edit
	var titles []string
	var diffs func() []string
	for i, commit := range recent {
		entry := review.Commit{ID: commit.ID, Subject: commit.Subject()}
		for _, edit := range d.editsOf(ctx, commit, existing) {
			if entry.Paths = append(entry.Paths, edit.Path); edit.From != "" && len(shown) < patches {
				shown, titles = append(shown, edit), append(titles, fmt.Sprintf("commit %.10s %s\n", commit.ID, commit.Subject()))
			}
		}
		r.History = append(r.History, entry)
		// Git writes the patches while the older commits are read.
		if diffs == nil && (len(shown) == patches || i == len(recent)-1) {
			diffs = d.store.PatchesOf(ctx, shown)
		}
	}
	// History is a help, and a commit that is too large or cut off by a shallow clone is only named.
	var text strings.Builder
	for i, diff := range diffs() {
		if diff != "" {
			text.WriteString(titles[i] + diff)
		}
	}
	r.HistoryPatch = text.String()
	return nil
}

// editsOf returns what a commit did to the paths. A new file has no From.
func (d *Desk) editsOf(ctx context.Context, commit git.Commit, paths []string) (edits []git.Edit) {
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
			edits = append(edits, git.Edit{Path: string(f.Path)})
		} else if touched {
			edits = append(edits, git.Edit{From: parent.Tree, To: commit.Tree, Path: string(f.Path)})
		}
	}
	return edits
}
