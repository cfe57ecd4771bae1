package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"seconder/internal/core/record"
)

// Conflicts returns the paths that git cannot merge by itself.
func (s *Store) Conflicts(ctx context.Context, ours, theirs string) ([]string, error) {
	out, err := s.at().run(ctx, "merge-tree", "--write-tree", "--allow-unrelated-histories", "--name-only", "--no-messages", "-z",
		ours, theirs)
	if exitCode(err) != 1 {
		return nil, err
	}
	// Git prints the merged tree first, and then the paths.
	fields := strings.Split(strings.TrimRight(out, "\x00"), "\x00")
	return fields[1:], nil
}

// Overlay returns the tree with other versions at some paths, in scratch space.
func (s *Store) Overlay(ctx context.Context, tree string, versions map[string]record.Version) (string, error) {
	objects, err := s.scratchObjects()
	if err != nil {
		return "", err
	}
	index := filepath.Join(filepath.Dir(objects), "overlay")
	defer os.Remove(index)
	var entries strings.Builder
	for path, v := range versions {
		if v.ID == "" || v.Mode == ModeFolder {
			v = record.Version{Mode: "0", ID: strings.Repeat("0", len(tree))}
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", v.Mode, v.ID, path)
	}
	at := s.at().with("GIT_INDEX_FILE=" + index)
	if _, err := at.run(ctx, "read-tree", tree); err != nil {
		return "", err
	}
	if _, err := at.feed(ctx, entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return at.run(ctx, "write-tree")
}
