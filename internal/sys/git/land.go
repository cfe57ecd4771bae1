package git

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Combine returns the tree of git's automatic merge of two commits, and hands it to the user's
// repository. With a conflict the tree is "", and the paths are those in conflict.
func (s *Store) Combine(ctx context.Context, ours, theirs Commit) (tree string, conflicts []string, err error) {
	if _, err := s.scratchObjects(); err != nil {
		return "", nil, err
	}
	merge := []string{"merge-tree", "--write-tree", "--no-messages", "--name-only", "-z", ours.ID, theirs.ID}
	out, err := s.at().run(ctx, merge...)
	if exitCode(err) > 1 {
		s.demandFiles(ctx, ours.Tree, theirs.Tree)
		out, err = s.at().run(ctx, merge...)
	}
	fields := strings.Split(strings.TrimRight(out, "\x00"), "\x00")
	tree = fields[0]
	if exitCode(err) == 1 && IsID(tree) {
		return "", fields[1:], nil
	}
	if err != nil {
		return "", nil, err
	}
	var pack bytes.Buffer
	made := strings.NewReader(revisions([]string{tree}, []string{ours.Tree, theirs.Tree}))
	if err := s.at().stream(ctx, made, &pack, "pack-objects", "--revs", "--quiet", "--stdout"); err != nil {
		return "", nil, err
	}
	return tree, nil, s.lender.stream(ctx, &pack, io.Discard, "unpack-objects", "-q")
}

// CommitTree makes a commit as the user, signed if they sign their commits. It moves no ref and runs no hook.
func (r *Repo) CommitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	signs, err := r.run(ctx, "config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	if signs == "true" {
		args = append(args, "-S")
	}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.feed(ctx, message+"\n", args...)
}

// Push moves a remote's branch from tip to commit, and fails if it stands anywhere else. An empty
// tip means that the branch is new. The user's configuration and hooks apply.
func (r *Repo) Push(ctx context.Context, remote, branch, tip, commit string) error {
	_, err := r.with("GIT_TERMINAL_PROMPT=0").run(ctx, "push", "--quiet", "--no-follow-tags",
		"--force-with-lease="+branch+":"+tip, "--", remote, commit+":"+branch)
	return err
}

// CheckoutToRun is Checkout for running the commit's programs: symbolic links are real, and the
// ref tracking stands at tip, unless that is empty.
func (s *Store) CheckoutToRun(ctx context.Context, dir string, commit Commit, tracking, tip string) error {
	gitDir := filepath.Join(dir, ".git")
	if err := os.RemoveAll(filepath.Join(gitDir, "refs")); err != nil {
		return err
	}
	if err := initRepository(gitDir, s.format, "bare = false"); err != nil {
		return err
	}
	if err := s.Checkout(ctx, dir, commit.ID); err != nil {
		return err
	}
	if tip == "" {
		return nil
	}
	at := execEnv{dir: dir, env: pinned()}.with("GIT_DIR=" + gitDir)
	_, err := at.run(ctx, "-c", "core.logAllRefUpdates=false", "update-ref", tracking, tip)
	return err
}
