package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Staging says what a commit takes from the working tree. The zero value takes nothing.
type Staging struct {
	// All is git add -A, and Tracked is git commit -a.
	All, Tracked bool
	// Paths are pathspecs, read from Dir. With Only, the rest of the index is left out.
	Paths []string
	Dir   string
	Only  bool
}

// StagedTree returns the tree that a commit would record now. New objects go to the store's scratch
// space; the user's index is only read.
func (r *Repo) StagedTree(ctx context.Context, s *Store, take Staging) (string, error) {
	if r.Root == "" {
		return "", errors.New("this repository has no working tree; run seconder in a checkout")
	}
	objects, err := s.scratchObjects()
	if err != nil {
		return "", err
	}
	index := filepath.Join(filepath.Dir(objects), "index")
	if err := copyIndex(r.index, index); err != nil {
		return "", fmt.Errorf("copy the index: %w", err)
	}
	settings := strings.TrimSpace(os.Getenv("GIT_CONFIG_PARAMETERS") + " 'core.splitIndex=false' 'core.hooksPath=/dev/null'")
	at := r.with("GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+objects, alternates(r.objects), "GIT_CONFIG_PARAMETERS="+settings)
	if err := r.stage(ctx, at, take); err != nil {
		return "", err
	}
	tree, err := at.run(ctx, "write-tree")
	if err != nil {
		return "", fmt.Errorf("%w; resolve any conflicts and git add them first", err)
	}
	return tree, nil
}

func (r *Repo) stage(ctx context.Context, at execEnv, take Staging) error {
	at.dir = cmp.Or(take.Dir, at.dir)
	var err error
	switch {
	case take.All:
		_, err = at.run(ctx, "add", "-A")
	case take.Tracked:
		_, err = at.run(ctx, "add", "-u")
	case len(take.Paths) > 0:
		_, err = at.run(ctx, append([]string{"add", "-u", "--"}, take.Paths...)...)
	}
	if err != nil {
		return err
	}
	if !take.Only {
		return nil
	}
	others := []string{"reset", "-q", "--", ":/"}
	for _, path := range take.Paths {
		others = append(others, ":(exclude)"+path)
	}
	_, err = at.run(ctx, others...)
	return err
}

// copyIndex keeps the index's modification time, by which git tells that a file changed in the second it was staged.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(to)
	}
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// NextParents returns the parents that the next commit would have: HEAD, and what is being merged.
func (r *Repo) NextParents() ([]string, error) {
	merging, err := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return strings.Fields(r.Head + " " + string(merging)), nil
}

// HasUncommitted reports whether the working tree or the index differs from HEAD.
func (r *Repo) HasUncommitted(ctx context.Context) (bool, error) {
	out, err := r.with("GIT_OPTIONAL_LOCKS=0").run(ctx, "status", "--porcelain")
	return out != "", err
}

// HasEdits reports whether a tracked file differs from HEAD. Unlike HasUncommitted it overlooks stray files.
func (r *Repo) HasEdits(ctx context.Context) (bool, error) {
	out, err := r.with("GIT_OPTIONAL_LOCKS=0").run(ctx, "status", "--porcelain", "--untracked-files=no")
	return out != "", err
}
