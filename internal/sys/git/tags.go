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
		if err != nil {
			return id, found.kind, err
		}
		if found.kind != "tag" {
			return id, found.kind, nil
		}
		id, _, _ = strings.Cut(strings.TrimPrefix(found.content, "object "), "\n")
	}
}

// TagMessages returns the text of a tag object, and of each further one that it leads through. A lightweight tag has none.
func (s *Store) TagMessages(ctx context.Context, id string) (string, error) {
	var all strings.Builder
	for {
		found, err := s.read(ctx, id, 1<<20)
		if err != nil {
			return all.String(), err
		}
		if found.kind != "tag" {
			return all.String(), nil
		}
		header, message, _ := strings.Cut(found.content, "\n\n")
		all.WriteString(message)
		id, _, _ = strings.Cut(strings.TrimPrefix(header, "object "), "\n")
	}
}
