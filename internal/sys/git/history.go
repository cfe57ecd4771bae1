package git

import (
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
func (s *Store) shortLine(ctx context.Context, head string, excluded []string) []Commit {
	const longest = 8
	floor := slices.Compact(slices.DeleteFunc(slices.Clone(excluded), func(id string) bool { return id == "" }))
	if len(floor) != 1 || s.Shallow() {
		return nil
	}
	var line []Commit
	for len(line) < longest {
		c, err := s.Commit(ctx, head)
		if err != nil {
			return nil // The caller asks git, which names the cause.
		}
		if len(c.Parents) != 1 {
			return nil
		}
		line = append(line, c)
		head = c.Parents[0]
		if head == floor[0] {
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
func (s *Store) touchingAmong(ctx context.Context, line []Commit, paths []string) ([]Commit, error) {
	var touching []Commit
	for _, c := range slices.Backward(line) {
		parent, err := s.Commit(ctx, c.Parents[0])
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			was, err := s.Lookup(ctx, parent.Tree, path)
			if err != nil {
				return nil, err
			}
			is, err := s.Lookup(ctx, c.Tree, path)
			if err != nil {
				return nil, err
			}
			if was != is {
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
	if commit == "" || commit == head {
		return true, nil
	}
	if head == "" {
		return false, nil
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

// Beyond returns the set of commits that any of heads has, and that all of the excluded ones lack.
func (s *Store) Beyond(ctx context.Context, heads, excluded []string) (map[string]bool, error) {
	return s.listed(ctx, revisions(heads, excluded))
}

// Contents returns the set of all objects in the history of heads. It reads every tree there.
func (s *Store) Contents(ctx context.Context, heads []string) (map[string]bool, error) {
	return s.listed(ctx, revisions(heads, nil), "--objects", "--no-object-names", "--missing=allow-any")
}

func (s *Store) listed(ctx context.Context, input string, flags ...string) (map[string]bool, error) {
	out, err := s.at().feed(ctx, input, slices.Concat([]string{"rev-list"}, flags, []string{"--stdin"})...)
	if err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for id := range strings.FieldsSeq(out) {
		ids[id] = true
	}
	return ids, nil
}
