package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// StagedTree returns the tree that a commit would record now. With all, it is the tree after
// git add -A. New objects go to the store's scratch space; the user's index is only read.
func (r *Repo) StagedTree(ctx context.Context, s *Store, all bool) (string, error) {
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
	at := r.with("GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+objects, alternates(r.objects),
		"GIT_CONFIG_PARAMETERS="+strings.TrimSpace(os.Getenv("GIT_CONFIG_PARAMETERS")+" 'core.splitIndex=false' 'core.hooksPath=/dev/null'"))
	if all {
		if _, err := at.run(ctx, "add", "-A"); err != nil {
			return "", err
		}
	}
	tree, err := at.run(ctx, "write-tree")
	if err != nil {
		return "", fmt.Errorf("%w; resolve any conflicts and git add them first", err)
	}
	return tree, nil
}

// copyIndex keeps the time, by which git tells that a file changed in the second it was staged.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(to)
	} else if err != nil {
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

// CleanMessage returns a message as git commit -F would record it.
func (r *Repo) CleanMessage(ctx context.Context, message string) (string, error) {
	return r.feed(ctx, message, "stripspace")
}

// HasUncommitted reports whether the working tree or the index differs from HEAD.
func (r *Repo) HasUncommitted(ctx context.Context) (bool, error) {
	out, err := r.with("GIT_OPTIONAL_LOCKS=0").run(ctx, "status", "--porcelain")
	return out != "", err
}
