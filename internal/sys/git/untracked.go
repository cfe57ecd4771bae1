package git

import (
	"context"
	"strings"
)

// Untracked returns the files that git add -A would bring into the index, by their paths from the top of the work tree.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	var out strings.Builder
	err := r.stream(ctx, nil, &out, "ls-files", "-z", "--others", "--exclude-standard")
	return strings.FieldsFunc(out.String(), func(c rune) bool { return c == 0 }), err
}
