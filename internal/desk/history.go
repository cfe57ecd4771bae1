package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/sys/git"
)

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
	if err != nil {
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

// editsOf returns what a commit did to the paths. The paths must be sorted, and a new file has no From.
// A commit that cannot be read did nothing.
func (d *Desk) editsOf(ctx context.Context, commit git.Commit, paths []string) []pathEdit {
	if len(commit.Parents) == 0 {
		return nil
	}
	parent, err := d.store.Commit(ctx, commit.Parents[0])
	if err != nil {
		return nil
	}
	files, _ := d.store.Files(ctx, parent.Tree, commit.Tree)
	var edits []pathEdit
	for _, f := range files {
		edit := pathEdit{Path: string(f.Path)}
		if _, touched := slices.BinarySearch(paths, edit.Path); !touched {
			continue
		}
		if f.Old.ID != "" {
			edit.From = parent.Tree
			edit.To = commit.Tree
		}
		edits = append(edits, edit)
	}
	return edits
}
