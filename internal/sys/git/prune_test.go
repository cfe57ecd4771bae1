package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"seconder/internal/sys/git"
)

func TestPruneDropsOnlyWhatTheUsersHistoryReallyHas(t *testing.T) {
	eachFormat(t, func(t *testing.T, c clone) {
		ctx, s := t.Context(), c.store()
		base := c.commit("base", "a", "a\n")
		spared := c.commit("spared", "b", "b\n")
		landed := c.commit("landed", "c", "c\n", "lost", "lost\n")
		open := c.commit("open", "d", "d\n")
		succeeds(t, s.Keep(ctx, []string{open}, []string{base}))
		lost := c.git("rev-parse", "HEAD:lost")
		ids := map[string]string{"spared": spared, "landed": landed, "open": open, "lost": lost, "b": c.git("rev-parse", "HEAD:b"), "c": c.git("rev-parse", "HEAD:c")}
		succeeds(t, os.Remove(c.path(".git/objects/"+lost[:2]+"/"+lost[2:])))

		succeeds(t, s.Prune(ctx, git.Pruning{History: git.Stretch{Head: landed}, Spared: []git.Stretch{{Head: spared, Excluded: []string{base}}}, Heads: []string{open}}))
		for name, id := range ids {
			gone := c.feed(id, "--git-dir=.git/seconder/store.git", "cat-file", "--batch-check") == id+" missing"
			equal(t, name+" is dropped", gone, name == "landed" || name == "c")
		}
	})
}

func TestPruneBesideKeepsLosesNothing(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	base := c.commit("base", "a", "a")
	tree, keeper, pruner := c.tree(base), c.store(), c.store()
	var commits []string
	var group sync.WaitGroup
	done := make(chan struct{})
	group.Go(func() {
		defer close(done)
		for i := range 30 {
			id, err := keeper.MakeCommit(tree, strconv.Itoa(i), base)
			if err := errors.Join(err, keeper.Keep(ctx, []string{id}, []string{base})); err != nil {
				t.Error(err)
			}
			commits = append(commits, id)
		}
	})
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		if err := pruner.Prune(ctx, git.Pruning{}); err != nil {
			t.Error(err)
		}
	}
	group.Wait()
	for i, id := range commits {
		equal(t, "message", must(pruner.Commit(ctx, id))(t).Message, strconv.Itoa(i))
	}
	if packs := must(filepath.Glob(c.path(".git/seconder/store.git/objects/pack/*.pack")))(t); len(packs) > 8 {
		t.Errorf("the store has %d packs", len(packs))
	}
}

func TestPruneLeavesAStoreThatItCannotRead(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	base := c.commit("base", "a", "a")
	head := c.commit("change", "b", "b")
	s, dir := c.store(), c.path(".git/seconder/store.git/objects/pack")
	succeeds(t, s.Keep(ctx, []string{head}, []string{base}))
	c.write(".git/seconder/store.git/objects/pack/pack-1.idx", "cut", ".git/seconder/store.git/objects/pack/pack-1.pack", "precious")
	before := contents(t, dir, "")
	failsWith(t, s.Prune(ctx, git.Pruning{History: git.Stretch{Head: head}}), "show-index")
	equal(t, "packs", contents(t, dir, ""), before)
}
