package facts

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// A push publishes every commit, so it publishes the lines that one commit adds to a file and a later one removes.
// They are in no patch of the change. This file finds them, so that they are shown and an approval is bound to them.

// fleetingFile is the fleeting lines of one file.
type fleetingFile struct {
	path record.Path
	// hunks are as in a patch, with each line's number in the commit that added it.
	hunks  strings.Builder
	binary bool
	hashes record.Lines
}

// findFleeting fills in the span's Fleeting. It does so once.
func (c *Change) findFleeting(ctx context.Context) error {
	if c.found {
		return nil
	}
	versions, err := c.versionsBetween(ctx)
	if err != nil {
		return err
	}
	c.Fleeting = []record.Fleeting{}
	for _, net := range c.Files {
		if len(versions[net.Path]) == 0 {
			continue
		}
		f, err := c.fleetingIn(ctx, net, versions[net.Path])
		if err != nil {
			return err
		}
		if len(f.hashes) > 0 {
			slices.Sort(f.hashes)
			c.fleeting = append(c.fleeting, f)
			c.Fleeting = append(c.Fleeting, record.Fleeting{Path: f.path, Lines: f.hashes})
		}
	}
	c.found = true
	return nil
}

// version is what a commit makes of a file.
type version struct {
	record.File
	commit git.Commit
}

// versionsBetween returns, for each changed file, its versions that are neither the first nor the last.
func (c *Change) versionsBetween(ctx context.Context) (map[record.Path][]version, error) {
	versions := map[record.Path][]version{}
	if len(c.Commits) < 2 || c.TooLarge != "" {
		return versions, nil
	}
	for _, commit := range c.Commits {
		made, err := madeBy(ctx, c.store, commit)
		if err != nil {
			return nil, err
		}
		for _, f := range made {
			net, changed := fileAt(c.Files, f.Path)
			if changed && f.New.ID != "" && f.New.ID != net.New.ID && f.New.ID != net.Old.ID && f.New.Mode != git.ModeSubmodule {
				versions[f.Path] = append(versions[f.Path], version{File: f, commit: commit})
			}
		}
	}
	return versions, nil
}

// fleetingIn collects the lines of a file's versions that neither end of the net change has.
func (c *Change) fleetingIn(ctx context.Context, net record.File, versions []version) (*fleetingFile, error) {
	f := &fleetingFile{path: net.Path}
	known := map[string]bool{}
	for _, end := range []record.Version{net.Old, net.New} {
		if err := c.addLines(ctx, known, end); err != nil {
			return nil, err
		}
	}
	for _, v := range versions {
		text, size, err := c.store.Blob(ctx, v.New.ID, git.MaxPatch)
		if err != nil {
			return nil, err
		}
		had := len(f.hashes)
		if isBinary(text) || size > git.MaxPatch {
			f.binary = true
			f.hashes = append(f.hashes, exactHash(v.New.ID))
		} else if err := c.addFleeting(ctx, f, known, v, text); err != nil {
			return nil, err
		}
		if len(f.hashes) > had {
			c.between = append(c.between, v.File)
		}
		if f.hunks.Len() > git.MaxPatch {
			return nil, &git.LimitError{Limit: "64 MiB for a patch"}
		}
	}
	return f, nil
}

// addFleeting adds the lines of one version that are not known yet, and that its commit's parents lack.
// A parent's lines were added before, or come from the target if the work began on an older commit.
func (c *Change) addFleeting(ctx context.Context, f *fleetingFile, known map[string]bool, v version, text string) error {
	isNew := func(line string) bool { return !known[strings.TrimSuffix(line, "\n")] && strings.TrimSpace(line) != "" }
	lines := slices.Collect(strings.Lines(text))
	if !slices.ContainsFunc(lines, isNew) {
		return nil
	}
	for _, id := range v.commit.Parents {
		was, err := versionAt(ctx, c.store, id, string(v.Path))
		if err != nil {
			return err
		}
		if err := c.addLines(ctx, known, was); err != nil {
			return err
		}
	}
	for start := 0; start < len(lines); start++ {
		var added strings.Builder
		end := start
		for ; end < len(lines) && isNew(lines[end]); end++ {
			line := strings.TrimSuffix(lines[end], "\n")
			known[line] = true
			f.hashes = append(f.hashes, exactHash(line))
			added.WriteString("+" + line + "\n")
		}
		if end > start {
			fmt.Fprintf(&f.hunks, "@@ -0,0 +%d,%d @@\n%s", start+1, end-start, added.String())
		}
		start = end
	}
	return nil
}

// addLines marks a version's lines as known. It leaves out binary content, whose lines no patch shows.
func (c *Change) addLines(ctx context.Context, known map[string]bool, v record.Version) error {
	if !hasContent(v) {
		return nil
	}
	text, _, err := c.store.Blob(ctx, v.ID, git.MaxPatch)
	if err != nil {
		return err
	}
	if isBinary(text) {
		return nil
	}
	for line := range strings.Lines(text) {
		known[strings.TrimSuffix(line, "\n")] = true
	}
	return nil
}

// isBinary looks for a zero byte near the start, as git does.
func isBinary(text string) bool { return strings.Contains(text[:min(len(text), 8000)], "\x00") }

// exactHash hashes a line with its white space. The hash is a stored format.
func exactHash(line string) record.Line {
	sum := sha256.Sum256([]byte(line))
	return record.Line(binary.BigEndian.Uint64(sum[:]))
}

// fleetingText returns the fleeting lines as patches. Each starts with the first line of its file's net patch.
func (c *Change) fleetingText(ctx context.Context, files []patch.File) ([]patch.File, error) {
	if err := c.findFleeting(ctx); err != nil {
		return nil, err
	}
	var shown []patch.File
	for _, f := range c.fleeting {
		net := files[slices.IndexFunc(files, func(net patch.File) bool { return net.Path == string(f.path) })]
		header, _, _ := strings.Cut(net.Text, "\n")
		shown = append(shown, patch.File{Path: net.Path, Text: header + "\n" + f.hunks.String(), Binary: f.binary, Fleeting: true})
	}
	return shown, nil
}

// showedFleeting reports whether a stored span had each of the change's fleeting lines.
func showedFleeting(ctx context.Context, stored record.Span, now *Change) (bool, error) {
	if err := now.findFleeting(ctx); err != nil {
		return false, err
	}
	if len(now.Fleeting) == 0 {
		return true, nil
	}
	if stored.Fleeting == nil {
		// Ledger format 1 did not keep them. Its approvals stand for the lines that their commits had.
		lines, err := fleetingOf(ctx, now.store, stored)
		if _, failed := errors.AsType[*git.Error](err); failed || errors.Is(err, git.ErrMissing) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		stored.Fleeting = lines
	}
	return len(unshownFleeting(stored, now.Span)) == 0, nil
}

// fleetingOf works out a stored span's fleeting lines from its commits.
func fleetingOf(ctx context.Context, store *git.Store, stored record.Span) ([]record.Fleeting, error) {
	commits, err := store.Between(ctx, stored.Head, stored.Base)
	if err != nil {
		return nil, err
	}
	was := &Change{Span: stored, Commits: commits, store: store}
	if err := was.findFleeting(ctx); err != nil {
		return nil, err
	}
	return was.Fleeting, nil
}

// unshownFleeting returns the paths at which a span has fleeting lines that a stored one lacks.
func unshownFleeting(stored, now record.Span) []string {
	var paths []string
	for _, f := range now.Fleeting {
		var had record.Lines
		if i := slices.IndexFunc(stored.Fleeting, func(was record.Fleeting) bool { return was.Path == f.Path }); i >= 0 {
			had = stored.Fleeting[i].Lines
		}
		isNew := func(line record.Line) bool {
			_, found := slices.BinarySearch(had, line)
			return !found
		}
		if slices.ContainsFunc(f.Lines, isNew) {
			paths = append(paths, string(f.Path))
		}
	}
	return paths
}
