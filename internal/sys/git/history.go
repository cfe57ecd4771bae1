package git

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
)

// Between returns the commits that head has and the excluded ones lack, parents first.
func (s *Store) Between(ctx context.Context, head string, excluded ...string) ([]Commit, error) {
	if head == "" || slices.Contains(excluded, head) {
		return nil, nil
	}
	if line := s.shortLine(ctx, head, excluded); line != nil {
		return line, nil
	}
	return s.list(ctx, revisions([]string{head}, excluded), nil, "--topo-order", "--reverse")
}

// shortLine is Between with no process of its own, for a few plain commits straight on top of the
// one excluded commit. In any other history it returns nil.
func (s *Store) shortLine(ctx context.Context, head string, excluded []string) (line []Commit) {
	const longest = 8
	floor := slices.Compact(slices.DeleteFunc(slices.Clone(excluded), func(id string) bool { return id == "" }))
	for len(floor) == 1 && !s.Shallow() && len(line) < longest {
		c, err := s.Commit(ctx, head)
		if err != nil || len(c.Parents) != 1 {
			break
		}
		if line, head = append(line, c), c.Parents[0]; head == floor[0] {
			slices.Reverse(line)
			return line
		}
	}
	return nil
}

// Touching returns the commits that head has and the excluded ones lack, and that change any of the
// paths, newest first. An excluded commit that is gone excludes nothing.
func (s *Store) Touching(ctx context.Context, head string, paths []string, excluded ...string) ([]Commit, error) {
	if head == "" || len(paths) == 0 {
		return nil, nil
	}
	// With --ignore-missing a lost head would pass for one that changed nothing.
	if _, err := s.Commit(ctx, head); err != nil {
		return nil, err
	}
	if line := s.shortLine(ctx, head, excluded); line != nil {
		if touching, err := s.touchingAmong(ctx, line, paths); err == nil {
			return touching, nil
		}
	}
	return s.list(ctx, revisions([]string{head}, excluded), paths, "--ignore-missing", "--full-history")
}

// touchingAmong is Touching for a line of commits with one parent each.
func (s *Store) touchingAmong(ctx context.Context, line []Commit, paths []string) (touching []Commit, err error) {
	for _, c := range slices.Backward(line) {
		parent, err := s.Commit(ctx, c.Parents[0])
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			was, before := s.Lookup(ctx, parent.Tree, path)
			is, after := s.Lookup(ctx, c.Tree, path)
			if err := cmp.Or(before, after); err != nil {
				return nil, err
			} else if was != is {
				touching = append(touching, c)
				break
			}
		}
	}
	return touching, nil
}

// Recent returns up to count commits that changed any of the paths, newest first. It looks no
// further back than depth commits, as a new file would otherwise cost a walk through all of history.
func (s *Store) Recent(ctx context.Context, head string, paths []string, count, depth int) ([]Commit, error) {
	if head == "" || len(paths) == 0 {
		return nil, nil
	}
	input := head + "\n^" + head + "~" + strconv.Itoa(depth) + "\n"
	return s.list(ctx, input, paths, "--ignore-missing", "--no-merges", "--max-count="+strconv.Itoa(count))
}

// list runs rev-list. It drops paths that are too many for a command line, which finds more commits and never fewer.
func (s *Store) list(ctx context.Context, input string, paths []string, flags ...string) ([]Commit, error) {
	if len(paths) > 1000 || len(strings.Join(paths, " ")) > 100_000 {
		paths = nil
	}
	out, err := s.at().feed(ctx, input, slices.Concat([]string{"rev-list"}, flags, []string{"--stdin", "--"}, paths)...)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for id := range strings.FieldsSeq(out) {
		c, err := s.Commit(ctx, id)
		if err != nil {
			return nil, err
		}
		commits = append(commits, c)
	}
	return commits, nil
}

// Independent returns those of the commits that are no ancestor of another.
func (s *Store) Independent(ctx context.Context, commits []string) ([]string, error) {
	if len(commits) < 2 {
		return commits, nil
	}
	out, err := s.at().run(ctx, append([]string{"merge-base", "--independent"}, commits...)...)
	return strings.Fields(out), err
}

// IsAncestor reports whether head's history holds commit. All history holds the empty id.
func (s *Store) IsAncestor(ctx context.Context, commit, head string) (bool, error) {
	if commit == "" || commit == head || head == "" {
		return commit == "" || commit == head, nil
	}
	_, err := s.at().run(ctx, "merge-base", "--is-ancestor", commit, head)
	if exitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// Lineage is Between for long histories: in no order, and with only each commit's tree and parents.
func (s *Store) Lineage(ctx context.Context, head string, excluded ...string) (map[string]Commit, error) {
	out, err := s.at().feed(ctx, revisions([]string{head}, excluded), "rev-list", "--format=%T %P", "--stdin")
	commits := make(map[string]Commit, len(out)/130)
	for entry := range strings.SplitSeq(out, "commit ") {
		if ids := strings.Fields(entry); len(ids) >= 2 {
			commits[ids[0]] = Commit{ID: ids[0], Tree: ids[1], Parents: ids[2:]}
		}
	}
	return commits, err
}
