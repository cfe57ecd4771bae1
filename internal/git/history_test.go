package git_test

import (
	"strings"
	"testing"

	"seconder/internal/git"
)

func subjects(commits []git.Commit) string {
	var names []string
	for _, c := range commits {
		names = append(names, c.Subject())
	}
	return strings.Join(names, " ")
}

func TestHistory(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	root := c.commit("root", "a", "1\n")
	c.git("switch", "-qc", "side")
	c.commit("landed", "a", "2\n")
	side := c.commit("reverted", "a", "1\n")
	c.git("switch", "-q", "main")
	other := c.commit("other", "b", "1\n")
	c.git("merge", "-q", "-m", "merge", "side")
	head := c.commit("last", "b", "2\n")
	gone := strings.Repeat("1", 40)
	// Neither of these ways to bend history reaches the store.
	c.write(".git/info/grafts", side+"\n")
	c.git("replace", "--graft", head, root)
	s := c.store()

	list := func(commits []git.Commit, err error) string { return subjects(must(commits, err)(t)) }
	equal(t, "between", list(s.Between(ctx, head, other)), "landed reverted merge last")
	equal(t, "between, with two excluded", list(s.Between(ctx, head, other, side)), "merge last")
	equal(t, "from the start", list(s.Between(ctx, other, "")), "root other")
	equal(t, "behind", list(s.Between(ctx, other, head)), "")
	equal(t, "no history", list(s.Between(ctx, "", head)), "")
	_, err := s.Between(ctx, head, gone)
	failsWith(t, err, gone)

	equal(t, "touching, on a side that came to nothing", list(s.Touching(ctx, head, []string{"a"}, root)), "reverted landed")
	equal(t, "touching, since a lost commit", list(s.Touching(ctx, side, []string{"a"}, gone)), "reverted landed root")
	equal(t, "touching no path", list(s.Touching(ctx, head, nil, root)), "")
	equal(t, "touching, with no history", list(s.Touching(ctx, "", []string{"a"}, root)), "")
	_, err = s.Touching(ctx, gone, []string{"a"}, root)
	failsWith(t, err, gone)

	equal(t, "recent", list(s.Recent(ctx, head, []string{"b", "new"}, 5, 100)), "last other")
	equal(t, "recent, one", list(s.Recent(ctx, head, []string{"b"}, 1, 100)), "last")
	equal(t, "recent, not far back", list(s.Recent(ctx, head, []string{"b"}, 5, 2)), "last")

	equal(t, "independent", must(s.Independent(ctx, []string{root, side, other}))(t), []string{side, other})
	for pair, want := range map[[2]string]bool{{root, side}: true, {side, other}: false, {"", root}: true, {root, ""}: false, {head, head}: true} {
		equal(t, "is an ancestor", must(s.IsAncestor(ctx, pair[0], pair[1]))(t), want)
	}
	_, err = s.IsAncestor(ctx, gone, head)
	failsWith(t, err, gone)
}

func TestReplay(t *testing.T) {
	eachFormat(t, func(t *testing.T, c clone) {
		ctx := t.Context()
		// In the author's repository this driver would settle every conflict.
		base := c.commit("base", "a", "1\n2\n3\n4\n5\n", ".gitattributes", "* merge=union\n")
		change := c.commit("change", "a", "one\n2\n3\n4\n5\n")
		s := c.store()
		onto := func(files ...string) (upstream, replayed string) {
			upstream = c.commit("upstream", files...)
			return upstream, must(s.Replay(ctx, c.tree(base), c.tree(change), c.tree(upstream)))(t)
		}
		for name, prepare := range map[string]func(){
			"another file":  func() { c.write("b", "b\n") },
			"a nearby line": func() { c.write("a", "1\n2\nthree\n4\n5\n") },
			"a rename":      func() { c.git("mv", "a", "moved") },
		} {
			c.git("reset", "-q", "--hard", base)
			prepare()
			_, replayed := onto()
			c.git("cherry-pick", change)
			equal(t, name, replayed, c.tree("HEAD"))
		}

		c.git("reset", "-q", "--hard", base)
		upstream, replayed := onto("a", "uno\n2\n3\n4\n5\n")
		equal(t, "a conflict", replayed, "")
		tree, clean, err := s.Merge(ctx, upstream, change)
		succeeds(t, err)
		if text := must(s.Patch(ctx, c.tree(upstream), tree))(t); clean || !strings.Contains(text, "+<<<<<<<") {
			t.Errorf("a conflicting merge is clean: %t, with the patch\n%s", clean, text)
		}

		gone := strings.Repeat("1", len(base))
		_, _, err = s.Merge(ctx, upstream, gone)
		failsWith(t, err, gone)
		_, err = s.Replay(ctx, c.tree(base), gone, c.tree(upstream))
		failsWith(t, err, gone)
		equal(t, "a first commit", must(s.Replay(ctx, s.EmptyTree(), c.tree(base), s.EmptyTree()))(t), c.tree(base))
	})
}

func TestMadeCommits(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	base := c.commit("base", "a", "a\n")
	s, tree := c.store(), c.tree(base)
	must(s.Commit(ctx, base))(t) // The reader now runs, and must come to see the scratch space.
	id := must(s.MakeCommit(tree, "subject\n\nbody", base))(t)
	equal(t, "read back", must(s.Commit(ctx, id))(t), git.Commit{ID: id, Tree: tree, Parents: []string{base}, Name: "seconder", Email: "seconder@invalid", Message: "subject\n\nbody"})
	equal(t, "made again", must(c.store().MakeCommit(tree, "subject\n\nbody", base))(t), id)
	equal(t, "after the start of history", subjects(must(s.Between(ctx, must(s.MakeCommit(tree, "first", ""))(t)))(t)), "first")
}
