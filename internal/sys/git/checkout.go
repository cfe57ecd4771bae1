package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Checkout makes dir a standalone checkout of a kept commit, reusing the files of an earlier one.
// Files hold exactly the stored bytes, a symbolic link becomes a file that holds its target,
// and nothing in it leads back to the author's refs, hooks or remotes.
func (s *Store) Checkout(ctx context.Context, dir, commit string) error {
	if err := s.checkoutAtHand(ctx, dir, commit); exitCode(err) <= 0 {
		return err
	}
	wanted, err := s.Commit(ctx, commit)
	if err != nil {
		return err
	}
	s.demandFiles(ctx, s.EmptyTree(), wanted.Tree)
	return s.checkoutAtHand(ctx, dir, commit)
}

// checkoutAtHand is Checkout without fetching what a partial clone lacks.
func (s *Store) checkoutAtHand(ctx context.Context, dir, commit string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	gitDir := filepath.Join(dir, ".git")
	if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err != nil {
		if err := initRepository(gitDir, s.format, "bare = false\nsymlinks = false"); err != nil {
			return err
		}
	}
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o600)
	}
	err = errors.Join(
		write("objects/info/alternates", quoteAll(s.sources(), "\n")+"\n"),
		write("info/attributes", "* -text -eol -ident -filter -working-tree-encoding !diff\n"),
		write("HEAD", commit+"\n"),
		os.RemoveAll(filepath.Join(gitDir, "shallow")))
	if err != nil {
		return err
	}
	if s.shallow != "" {
		boundary, err := os.ReadFile(s.shallow)
		err = errors.Join(err, write("shallow", string(boundary)))
		if err != nil {
			return err
		}
	}
	at := execEnv{dir: dir, env: pinned()}.with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir)
	_, err = at.run(ctx, "read-tree", "-u", "--reset", commit)
	return err
}
