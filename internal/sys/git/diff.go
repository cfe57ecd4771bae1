package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"seconder/internal/core/patch"
)

func diffFlags() []string {
	return []string{"-r", "-p", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color",
		"--ignore-submodules=none", "--submodule=short", "--diff-algorithm=myers", "--indent-heuristic", "-U3"}
}

// capped collects text, and stops the writer once there is too much.
type capped struct {
	text strings.Builder
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	c.room -= len(p)
	if c.room < 0 {
		return 0, io.ErrShortWrite
	}
	return c.text.Write(p)
}

// diff returns the patch between two trees, and takes further flags and paths in rest.
// If git fails, a partial clone may lack the files, so diff fetches them and tries once more.
func (s *Store) diff(ctx context.Context, from, to string, rest ...string) (string, error) {
	args := append([]string{from, to}, rest...)
	text, err := s.diffTree(ctx, args)
	if exitCode(err) > 0 {
		s.demandFiles(ctx, from, to)
		text, err = s.diffTree(ctx, args)
	}
	return text, err
}

func (s *Store) diffTree(ctx context.Context, args []string) (string, error) {
	out := capped{room: MaxPatch}
	err := s.at().stream(ctx, nil, &out, slices.Concat([]string{"diff-tree"}, diffFlags(), args)...)
	if out.room < 0 {
		return "", &LimitError{"64 MiB for a patch"}
	}
	if exitCode(err) > 0 {
		return "", fmt.Errorf("%w; %s", err, missingCure)
	}
	return out.text.String(), err
}

// Patch returns the text that a reviewer reads. Binary files are only named in it.
func (s *Store) Patch(ctx context.Context, from, to string) (string, error) {
	if from == to {
		return "", nil
	}
	pair := treePair{from, to}
	if known, ok := s.patches[pair]; ok {
		return known, nil
	}
	if s.Recall != nil {
		if text, id := s.Recall(ctx, from, to); text != "" {
			s.patches[pair] = text
			s.patchIDs[text] = id
			return text, nil
		}
	}
	text, err := s.treePatch(ctx, from, to)
	if err != nil {
		return text, err
	}
	s.patches[pair] = text
	return text, nil
}

// PatchOf is Patch for one path.
func (s *Store) PatchOf(ctx context.Context, from, to, path string) (string, error) {
	text, err := s.diff(ctx, from, to, "--", path)
	if err != nil {
		return "", err
	}
	return sectionOf(text, path)
}

// sectionOf returns one path's part of a patch. Where the path is a folder on one side, git adds the files in it.
func sectionOf(text, path string) (string, error) {
	files, err := patch.Split(text)
	if i := slices.IndexFunc(files, func(f patch.File) bool { return f.Path == path }); i >= 0 {
		return files[i].Text, nil
	}
	return "", err
}

// BinaryPatch is Patch with the content of binary files, so that git apply accepts it.
func (s *Store) BinaryPatch(ctx context.Context, from, to string) (string, error) {
	return s.diff(ctx, from, to, "--binary")
}

// PatchID asks for git's name for a patch, which different changes can share. The function waits for
// the answer, which is "" for an empty patch.
func (s *Store) PatchID(ctx context.Context, text string) func() (string, error) {
	if id, known := s.patchIDs[text]; known || text == "" {
		return func() (string, error) { return id, nil }
	}
	answer := s.at().start(ctx, text, "patch-id", "--verbatim")
	return func() (string, error) {
		out, err := answer()
		id, _, _ := strings.Cut(out, " ")
		if err != nil {
			return id, err
		}
		if !IsID(id) {
			return "", errors.New("git patch-id gave no id; seconder needs git 2.39 or newer")
		}
		s.patchIDs[text] = id
		return id, nil
	}
}
