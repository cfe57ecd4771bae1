package desk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seconder/internal/core/content"
	"seconder/internal/core/gate"
	"seconder/internal/core/patch"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/git"
)

// division is a candidate as reviewers get it.
type division struct {
	parts []review.Part
	named []record.Unshown
	// plan is empty for a single part, which is the same question on any base.
	plan string
}

// smallGenerated is the largest patch of a generated file that is shown all the same.
const smallGenerated = 8 << 10

// divide chooses what reviewers are shown of a candidate, and splits that into parts.
func (d *Desk) divide(ctx context.Context, rules policy.Policy, c *record.Candidate) (division, error) {
	change, err := facts.Stored(ctx, d.store, c)
	if err != nil {
		return division{}, err
	}
	text, err := change.Text(ctx)
	if err != nil {
		return division{}, err
	}
	// Where nothing else changes, the generated files are the change, so they are shown if they fit.
	isWritten := func(f patch.File) bool { return !isGenerated(rules, c, f.Path) }
	if !slices.ContainsFunc(slices.Concat(text.Files, text.Transient), isWritten) {
		split, err := d.show(ctx, c, text, func(patch.File) bool { return false })
		if !errors.Is(err, review.ErrTooManyParts) {
			return split, err
		}
	}
	isBulk := func(f patch.File) bool { return len(f.Text) > smallGenerated && isGenerated(rules, c, f.Path) }
	split, err := d.show(ctx, c, text, isBulk)
	if errors.Is(err, review.ErrTooManyParts) {
		err = fmt.Errorf("%w; submit it in smaller steps, or have a person run seconder waive --reason REASON. "+
			"Any of its files that a program wrote, and that review.generated lacks, can be listed there", err)
	}
	return split, err
}

// isGenerated takes nothing that can be run, and no link, for a lock file.
func isGenerated(rules policy.Policy, c *record.Candidate, path string) bool {
	isSpecial := func(f record.File) bool {
		return string(f.Path) == path && f.New.ID != "" && f.New.Mode != git.ModeFile
	}
	if !rules.IsGenerated(path) {
		return false
	}
	return rules.NamesGenerated(path) || !slices.ContainsFunc(slices.Concat(c.Files, c.Transient), isSpecial)
}

// show gives each file's patch, unless it is binary or leftOut says so.
func (d *Desk) show(ctx context.Context, c *record.Candidate, text *facts.Text, leftOut func(patch.File) bool) (division, error) {
	var split division
	var shown []review.File
	for i, f := range slices.Concat(text.Files, text.Transient) {
		file := review.File{Path: f.Path, Text: f.Text, Transient: i >= len(text.Files), Fleeting: f.Fleeting}
		if f.Binary {
			why, err := d.describeBinary(ctx, c, f.Path)
			if err != nil {
				return split, err
			}
			split.name(f.Path, why)
		}
		switch {
		case f.Binary && len(f.Hunks()) == 0:
			continue
		case leftOut(f):
			split.name(f.Path, gate.NotShownGenerated)
			if !policy.IsLockFile(f.Path) {
				continue
			}
			news, err := d.lockNews(ctx, c, f)
			if err != nil {
				return split, err
			}
			file.Text = news
		}
		shown = append(shown, file)
	}
	parts, err := review.Split(shown)
	if err != nil {
		return split, err
	}
	split.parts = parts
	if len(parts) > 1 {
		split.plan = planOf(parts)
	}
	return split, nil
}

func (s *division) name(path, why string) {
	named := record.Unshown{Path: path, Why: why}
	if !slices.Contains(s.named, named) {
		s.named = append(s.named, named)
	}
}

// lockNews stands in for the patch of a large lock file.
func (d *Desk) lockNews(ctx context.Context, c *record.Candidate, f patch.File) (string, error) {
	was, err := d.store.Lookup(ctx, c.BaseTree, f.Path)
	if err != nil {
		return "", err
	}
	old := ""
	if was.Mode == git.ModeFile || was.Mode == git.ModeExecutable {
		if old, _, err = d.store.Blob(ctx, was.ID, git.MaxPatch); err != nil {
			return "", err
		}
	}
	news := content.NewsIn(old, func(yield func(string) bool) {
		for mark, line := range f.Changed() {
			if mark == '+' && !yield(line) {
				return
			}
		}
	})
	list := func(items []string) string { return cmp.Or(strings.Join(items, " "), "none") }
	header, _, _ := strings.Cut(f.Text, "\n")
	return fmt.Sprintf("%s\nThis lock file's patch is too large to show. "+
		"Apart from versions and checksums, this is what it gains.\n"+
		"New hosts: %s\nNew packages and other words: %s\nOther new links: %s\n",
		header, list(news.Hosts), list(news.Names), list(news.Links)), nil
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
	files := slices.Concat(c.Files, c.Transient)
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
