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
	ids = slices.DeleteFunc(ids, func(id string) bool { _, known := s.trees[id]; return known || !IsID(id) })
	slices.Sort(ids)
	for some := range slices.Chunk(slices.Compact(ids), atOnce) {
		if s.reader == nil {
			return
		} else if _, err := io.WriteString(s.reader.in, revisions(some, nil)); err != nil {
			return
		}
		for _, id := range some {
			found, err := s.reader.answer(id, MaxPatch)
			if err != nil && !errors.Is(err, ErrMissing) {
				s.stopReader()
				return
			} else if entries, ok := parseTree(found.content, len(id)/2); ok && found.kind == "tree" {
				s.trees[id] = entries
			}
		}
	}
}

// parseTree takes the width of an id in bytes.
func parseTree(content string, width int) (entries []treeEntry, ok bool) {
	entries = make([]treeEntry, 0, len(content)/(width+12))
	for rest := content; rest != ""; rest = rest[width:] {
		var head string
		head, rest, _ = strings.Cut(rest, "\x00")
		mode, name, _ := strings.Cut(head, " ")
		if mode = canonical(mode); mode == "" || len(rest) < width || name == "" || strings.Contains(name, "/") {
			return nil, false
		}
		entries = append(entries, treeEntry{name, record.Version{Mode: mode, ID: hex.EncodeToString([]byte(rest[:width]))}})
	}
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.name, b.name) })
	count := len(entries)
	entries = slices.CompactFunc(entries, func(a, b treeEntry) bool { return a.name == b.name })
	return entries, len(entries) == count
}

// canonical returns a mode as git reads it, since old tools wrote other spellings, or "" for no mode.
func canonical(mode string) string {
	bits, err := strconv.ParseUint(mode, 8, 16)
	switch kind := bits & 0o170000; {
	case err != nil:
		return ""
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

// Files returns the paths at which two trees differ, in order. Callers must not change the result.
func (s *Store) Files(ctx context.Context, from, to string) ([]record.File, error) {
	if known, ok := s.files[[2]string{from, to}]; ok {
		return known, nil
	}
	found, err := s.differences(ctx, from, to, MaxFiles)
	if err != nil {
		return nil, err
	}
	s.files[[2]string{from, to}] = found
	return found, nil
}

// ManyFiles is Files for a search of a change that is too large to review. Its limit is ten times as high.
func (s *Store) ManyFiles(ctx context.Context, from, to string) ([]record.File, error) {
	return s.differences(ctx, from, to, 10*MaxFiles)
}

func (s *Store) differences(ctx context.Context, from, to string, most int) ([]record.File, error) {
	found := comparison{most: most, files: []record.File{}, folders: []folderPair{{"", from, to}}}
	for done := 0; done < len(found.folders) && from != to; {
		level := found.folders[done:]
		var ids []string
		for _, f := range level {
			ids = append(ids, f.from, f.to)
		}
		s.readAhead(ids)
		for _, f := range level {
			if err := s.compare(ctx, f, &found); err != nil {
				return nil, err
			}
		}
		done += len(level)
	}
	files := found.files
	slices.SortFunc(files, func(a, b record.File) int { return strings.Compare(string(a.Path), string(b.Path)) })
	return files, nil
}

// comparison limits folders too, since a few trees can name one empty folder a billion times.
type comparison struct {
	most    int
	files   []record.File
	folders []folderPair
}

// folderPair is a folder's path, with its slash, and the two trees that stand there.
type folderPair struct{ path, from, to string }

// compare adds the files in which the two trees differ, and the folders that are yet to be compared.
func (s *Store) compare(ctx context.Context, folder folderPair, found *comparison) error {
	before, err := s.tree(ctx, folder.from)
	if err != nil {
		return err
	}
	after, err := s.tree(ctx, folder.to)
	if err != nil {
		return err
	}
	for len(before)+len(after) > 0 {
		var was, now treeEntry
		switch {
		case len(after) == 0 || (len(before) > 0 && before[0].name < after[0].name):
			was, before, now.name = before[0], before[1:], before[0].name
		case len(before) == 0 || after[0].name < before[0].name:
			now, after = after[0], after[1:]
		default:
			was, now, before, after = before[0], after[0], before[1:], after[1:]
		}
		if was.Version == now.Version {
			continue
		}
		oldFile, oldFolder := fileOrFolder(was.Version)
		newFile, newFolder := fileOrFolder(now.Version)
		if oldFile != newFile {
			if found.files = append(found.files, record.File{Path: record.Path(folder.path + now.name), Old: oldFile, New: newFile}); len(found.files) > found.most {
				return &LimitError{fmt.Sprintf("%d,000 files", found.most/1000)}
			}
		}
		if oldFolder != newFolder {
			if found.folders = append(found.folders, folderPair{folder.path + now.name + "/", oldFolder, newFolder}); len(found.folders) > maxFolders {
				return &LimitError{"200,000 folders"}
			}
		}
	}
	return nil
}

func fileOrFolder(v record.Version) (file record.Version, folder string) {
	if v.Mode == ModeFolder {
		return record.Version{}, v.ID
	}
	return v, ""
}
