package git

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"seconder/internal/core/record"
)

// The modes that a tree gives its entries.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeLink       = "120000"
	ModeSubmodule  = "160000"
	ModeFolder     = "40000"
)

// The largest change that the gate takes on.
const (
	MaxFiles   = 20_000
	maxFolders = 200_000
	MaxPatch   = 64 << 20
)

// LimitError is a change that is too large.
type LimitError struct{ Limit string }

func (e *LimitError) Error() string {
	return "the change is past the limit of " + e.Limit + "; split it into smaller changes"
}

type treeEntry struct {
	name string
	record.Version
}

// tree returns a tree's entries by name. A tree that git would never write is refused, since
// two programs could disagree on what it holds.
func (s *Store) tree(ctx context.Context, id string) ([]treeEntry, error) {
	if known, ok := s.trees[id]; ok || id == "" {
		return known, nil
	}
	found, err := s.content(ctx, id, MaxPatch)
	if err != nil {
		return nil, err
	}
	entries, ok := parseTree(found.content, len(id)/2)
	if !ok || found.kind != "tree" {
		return nil, fmt.Errorf("tree %s is malformed; check the repository with git fsck", id)
	}
	s.trees[id] = entries
	return entries, nil
}

// readAhead asks for many trees at once, since waiting for each in turn takes longer than reading it.
// Whatever goes wrong is left for tree to meet again.
func (s *Store) readAhead(ids []string) {
	// So many questions fit any pipe, so that git never waits to write while they are being written.
	const atOnce = 60
	ids = slices.DeleteFunc(ids, func(id string) bool {
		_, known := s.trees[id]
		return known || !IsID(id)
	})
	slices.Sort(ids)
	for some := range slices.Chunk(slices.Compact(ids), atOnce) {
		if s.reader == nil {
			return
		}
		if _, err := io.WriteString(s.reader.in, revisions(some, nil)); err != nil {
			return
		}
		for _, id := range some {
			found, err := s.reader.answer(id, MaxPatch)
			if err != nil && !errors.Is(err, ErrMissing) {
				s.stopReader()
				return
			}
			if entries, ok := parseTree(found.content, len(id)/2); ok && found.kind == "tree" {
				s.trees[id] = entries
			}
		}
	}
}

// parseTree returns a tree's entries sorted by name, and whether the tree is well formed. width is an id's size in bytes.
func parseTree(content string, width int) (entries []treeEntry, ok bool) {
	entries = make([]treeEntry, 0, len(content)/(width+12))
	for rest := content; rest != ""; rest = rest[width:] {
		var head string
		head, rest, _ = strings.Cut(rest, "\x00")
		mode, name, _ := strings.Cut(head, " ")
		mode = canonical(mode)
		if mode == "" || len(rest) < width || name == "" || strings.Contains(name, "/") {
			return nil, false
		}
		id := hex.EncodeToString([]byte(rest[:width]))
		entries = append(entries, treeEntry{name, record.Version{Mode: mode, ID: id}})
	}
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.name, b.name) })
	count := len(entries)
	entries = slices.CompactFunc(entries, func(a, b treeEntry) bool { return a.name == b.name })
	return entries, len(entries) == count
}

// canonical returns a mode as git reads it, since old tools wrote other spellings, or "" for no mode.
func canonical(mode string) string {
	bits, err := strconv.ParseUint(mode, 8, 16)
	if err != nil {
		return ""
	}
	kind := bits & 0o170000
	switch {
	case kind == 0o100000 && bits&0o100 != 0:
		return ModeExecutable
	case kind == 0o100000:
		return ModeFile
	case kind == 0o120000:
		return ModeLink
	case kind == 0o040000:
		return ModeFolder
	}
	return ModeSubmodule
}

// Lookup returns what a tree holds at a path, which may be a folder.
func (s *Store) Lookup(ctx context.Context, tree, path string) (record.Version, error) {
	at := record.Version{Mode: ModeFolder, ID: tree}
	for name := range strings.SplitSeq(path, "/") {
		if at.Mode != ModeFolder {
			return record.Version{}, nil
		}
		entries, err := s.tree(ctx, at.ID)
		if err != nil {
			return record.Version{}, err
		}
		i, ok := slices.BinarySearchFunc(entries, name, func(e treeEntry, name string) int { return strings.Compare(e.name, name) })
		if !ok {
			return record.Version{}, nil
		}
		at = entries[i].Version
	}
	return at, nil
}
