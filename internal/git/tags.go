package git

import (
	"context"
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
