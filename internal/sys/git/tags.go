package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Peel follows a tag, and tags of tags, to the object at the end. Its kind is commit, tree or blob.
func (s *Store) Peel(ctx context.Context, id string) (object, kind string, err error) {
	const firstLine = 100
	for {
		found, err := s.read(ctx, id, firstLine)
		if err != nil || found.kind != "tag" {
			return id, found.kind, err
		}
		id, _, _ = strings.Cut(strings.TrimPrefix(found.content, "object "), "\n")
	}
}

// TagMessages returns the text of a tag object, and of each further one that it leads through. A lightweight tag has none.
func (s *Store) TagMessages(ctx context.Context, id string) (string, error) {
	var all strings.Builder
	for {
		found, err := s.read(ctx, id, 1<<20)
		if err != nil || found.kind != "tag" {
			return all.String(), err
		}
		header, message, _ := strings.Cut(found.content, "\n\n")
		all.WriteString(message)
		id, _, _ = strings.Cut(strings.TrimPrefix(header, "object "), "\n")
	}
}

// LargeFile returns the start of the content that an LFS pointer stands for, or "" if the user's repository lacks it.
func (s *Store) LargeFile(sum string, limit int64) (string, error) {
	objects := s.borrowed[len(s.borrowed)-1]
	file, err := os.Open(filepath.Join(filepath.Dir(objects), "lfs", "objects", sum[:2], sum[2:4], sum))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit))
	return string(content), err
}

// Beyond returns the set of commits that any of heads has, and that all of the excluded ones lack.
func (s *Store) Beyond(ctx context.Context, heads, excluded []string) (map[string]bool, error) {
	return s.listed(ctx, revisions(heads, excluded))
}

// Contents returns the set of all objects in the history of heads. It reads every tree there.
func (s *Store) Contents(ctx context.Context, heads []string) (map[string]bool, error) {
	return s.listed(ctx, revisions(heads, nil), "--objects", "--no-object-names", "--missing=allow-any")
}

func (s *Store) listed(ctx context.Context, input string, flags ...string) (map[string]bool, error) {
	out, err := s.at().feed(ctx, input, append(append([]string{"rev-list"}, flags...), "--stdin")...)
	if err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for id := range strings.FieldsSeq(out) {
		ids[id] = true
	}
	return ids, nil
}
