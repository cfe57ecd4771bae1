package git

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1" //nolint:gosec // Git names its objects with it.
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// MakeCommit writes a commit to scratch space. The same arguments always give the same id.
// An empty parent, which stands for the start of history, is left out.
func (s *Store) MakeCommit(tree, message string, parents ...string) (string, error) {
	objects, err := s.scratchObjects()
	if err != nil {
		return "", err
	}
	body := "tree " + tree + "\n"
	for _, parent := range parents {
		if parent != "" {
			body += "parent " + parent + "\n"
		}
	}
	const nobody = "seconder <seconder@invalid> 1 +0000\n"
	body += "author " + nobody + "committer " + nobody + "\n" + message + "\n"

	// A replay needs three commits, and git commit-tree would cost a process for each.
	hash := sha1.New() //nolint:gosec // As above.
	if s.format == "sha256" {
		hash = sha256.New()
	}
	raw := fmt.Appendf(nil, "commit %d\x00%s", len(body), body)
	hash.Write(raw)
	id := hex.EncodeToString(hash.Sum(nil))
	folder := filepath.Join(objects, id[:2])
	return id, errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, id[2:]), deflate(raw), 0o600))
}

// deflate returns the zlib stream in which git stores a loose object.
func deflate(data []byte) []byte {
	var stream bytes.Buffer
	zip := zlib.NewWriter(&stream)
	_, _ = zip.Write(data) // A buffer takes all that it is given.
	_ = zip.Close()
	return stream.Bytes()
}

// Merge returns the tree of git's automatic merge of two commits. With a conflict, clean is
// false and the tree holds conflict markers.
func (s *Store) Merge(ctx context.Context, ours, theirs string) (tree string, clean bool, err error) {
	if _, err := s.scratchObjects(); err != nil {
		return "", false, err
	}
	out, err := s.at().run(ctx, "merge-tree", "--write-tree", "--no-messages", "--allow-unrelated-histories", ours, theirs)
	tree, _, _ = strings.Cut(out, "\n")
	// Git exits with 1 for a bad name too, but prints no tree then.
	if exitCode(err) == 1 && IsID(tree) {
		return tree, false, nil
	}
	return tree, err == nil, err
}

// Replay applies the change between the trees from and to onto another tree. It returns the
// resulting tree, or "" when there is a conflict.
func (s *Store) Replay(ctx context.Context, from, to, onto string) (string, error) {
	key := replayKey{from, to, onto}
	if known, ok := s.replays[key]; ok {
		return known, nil
	}
	base, err := s.MakeCommit(from, "base")
	if err != nil {
		return "", err
	}
	change, err := s.MakeCommit(to, "change", base)
	if err != nil {
		return "", err
	}
	upstream, err := s.MakeCommit(onto, "upstream", base)
	if err != nil {
		return "", err
	}
	// Git 2.39 merges a tree that it cannot read as if it were empty.
	for _, id := range []string{from, to, onto} {
		if _, err := s.tree(ctx, id); err != nil {
			return "", err
		}
	}
	tree, clean, err := s.Merge(ctx, upstream, change)
	if exitCode(err) > 0 {
		s.demandFiles(ctx, from, onto)
		tree, clean, err = s.Merge(ctx, upstream, change)
	}
	if err != nil {
		return "", err
	}
	if !clean {
		return "", nil
	}
	s.replays[key] = tree
	return tree, nil
}
