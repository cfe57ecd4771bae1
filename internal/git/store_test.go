package git_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"seconder/internal/git"
)

func TestKeptObjectsOutliveGarbageCollection(t *testing.T) {
	eachFormat(t, func(t *testing.T, c clone) {
		ctx := t.Context()
		base := c.commit("base", "lib/old", "old\n")
		head := c.commit("change", "lib/new", "new\n")
		s := c.store()
		want := must(s.Patch(ctx, base, head))(t)
		for range 2 {
			succeeds(t, s.Keep(ctx, []string{head}, []string{base, ""}))
		}
		succeeds(t, s.Keep(ctx, []string{base}, []string{base}))
		unkept := c.commit("later", "later", "later\n")
		c.forget(base)

		s = c.store()
		equal(t, "patch", must(s.Patch(ctx, base, head))(t), want)
		equal(t, "has what was not kept", must(s.Has(ctx, unkept))(t), false)
		kept := clone{t, c.path(".git/seconder/store.git")}
		equal(t, "objects copied", len(strings.Split(kept.git("cat-file", "--batch-all-objects", "--batch-check"), "\n")), 4)
	})
}

func TestKeepInAShallowClone(t *testing.T) {
	origin, ctx := newClone(t), t.Context()
	cut := origin.commit("one", "a", "1\n")
	base := origin.commit("two", "a", "2\n")
	c := origin.cloned("--depth=1")
	head := c.commit("three", "a", "3\n")
	s := c.store()
	equal(t, "shallow", s.Shallow(), true)
	equal(t, "has the commit that was cut off", must(s.Has(ctx, cut))(t), false)
	equal(t, "history", subjects(must(s.Between(ctx, head))(t)), "two three")
	succeeds(t, s.Keep(ctx, []string{head}, []string{base}))
	succeeds(t, s.Keep(ctx, []string{head}, nil))

	checkout := clone{t, folder(t)}
	succeeds(t, s.Checkout(ctx, checkout.dir, head))
	equal(t, "the reviewer's log", checkout.git("log", "--format=%s"), "three\ntwo")

	c.git("fetch", "-q", "--unshallow")
	succeeds(t, c.store().Checkout(ctx, checkout.dir, head))
	equal(t, "the log of the deepened clone", checkout.git("log", "--format=%s"), "three\ntwo\none")
}

func TestKeepInAPartialClone(t *testing.T) {
	origin, ctx := newClone(t), t.Context()
	origin.git("config", "uploadpack.allowFilter", "true")
	old := origin.commit("one", "a", "1\n")
	base := origin.commit("two", "a", "2\n")
	c := origin.cloned("--filter=blob:none")
	head := c.commit("three", "a", "3\n")
	s := c.store()
	succeeds(t, s.Keep(ctx, []string{head}, []string{base}))
	equal(t, "shows the change", strings.HasSuffix(must(s.Patch(ctx, base, head))(t), "-2\n+3\n"), true)
	_, err := s.Patch(ctx, old, head)
	failsWith(t, err, "partial clone")
}

func TestKeepRefusesWhatItCannotCopy(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	base := c.commit("base", "a", "fine\n")
	head := c.commit("change", "a", "wrong\n")
	failsWith(t, c.openStore(false).Keep(ctx, []string{head}, nil), "only for reading")
	failsWith(t, c.store().Keep(ctx, []string{strings.Repeat("1", 40)}, nil), "git fsck")

	loose := func(revision string) string {
		id := c.git("rev-parse", revision)
		return c.path(".git/objects/" + id[:2] + "/" + id[2:])
	}
	succeeds(t, os.Remove(loose("HEAD:a")))
	succeeds(t, os.Link(loose("HEAD~:a"), loose("HEAD:a")))
	failsWith(t, c.store().Keep(ctx, []string{head}, []string{base}), "git fsck")
	equal(t, "left in the store", contents(t, c.path(".git/seconder/store.git/objects"), ""), map[string]string{})
}

func TestManyKeepsAtOnceLeaveFewPacks(t *testing.T) {
	const workers, each = 3, 25
	c, ctx := newClone(t), t.Context()
	base := c.commit("base", "a", "a")
	tree := c.tree(base)
	var commits [workers][each]string
	var group sync.WaitGroup
	for w := range workers {
		s := c.store()
		group.Go(func() {
			for i := range each {
				id, err := s.MakeCommit(tree, strconv.Itoa(w*each+i), base)
				if err := errors.Join(err, s.Keep(ctx, []string{id}, []string{base})); err != nil {
					t.Error(err)
				}
				commits[w][i] = id
			}
		})
	}
	group.Wait()
	s := c.store()
	succeeds(t, s.Keep(ctx, []string{base}, nil))
	for i := range workers * each {
		equal(t, "message", must(s.Commit(ctx, commits[i/each][i%each]))(t).Message, strconv.Itoa(i))
	}
	if packs := must(filepath.Glob(c.path(".git/seconder/store.git/objects/pack/*.pack")))(t); len(packs) > 32 {
		t.Errorf("the store has %d packs, and each slows every git process", len(packs))
	}
}

func TestReadingWritesNothingToTheRepository(t *testing.T) {
	for _, stored := range []bool{false, true} {
		c, ctx := newClone(t), t.Context()
		base := c.commit("base", "a", "a\n")
		head := c.commit("change", "b", "b\n")
		c.write("c", "c\n")
		if stored {
			c.store()
		}
		setFolderModes := func(mode fs.FileMode) {
			succeeds(t, filepath.WalkDir(c.path(".git"), func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					return os.Chmod(path, mode)
				}
				return err
			}))
		}
		setFolderModes(0o555)
		t.Cleanup(func() { setFolderModes(0o755) })
		scratch := folder(t)
		t.Setenv("TMPDIR", scratch)
		before := contents(t, c.dir, "")

		s := c.openStore(false)
		equal(t, "history", subjects(must(s.Between(ctx, head, base))(t)), "change")
		dirty := must(c.open().StagedTree(ctx, s, git.Staging{All: true}))(t)
		replayed := must(s.Replay(ctx, c.tree(head), dirty, c.tree(base)))(t)
		equal(t, "replayed", changed(t, s, s.EmptyTree(), replayed), []string{"a", "c"})
		equal(t, "uncommitted", must(c.open().HasUncommitted(ctx))(t), true)
		succeeds(t, s.Close())

		equal(t, "the repository", contents(t, c.dir, ""), before)
		equal(t, "left in scratch space", len(must(os.ReadDir(scratch))(t)), 0)
	}
}

func TestRelativeFolders(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	c.commit("base", "a", "a\n")
	here := folder(t)
	t.Chdir(here)
	t.Setenv("TMPDIR", ".")
	s := must(c.open().OpenStore("store.git", true))(t)
	defer s.Close()
	id := must(s.MakeCommit(must(c.open().StagedTree(ctx, s, git.Staging{All: true}))(t), "made"))(t)
	succeeds(t, s.Keep(ctx, []string{id}, nil))
	succeeds(t, s.Checkout(ctx, "checkout", id))
	equal(t, "files", contents(t, filepath.Join(here, "checkout"), ".git"), map[string]string{"a": "a\n"})
}

func TestReadingObjects(t *testing.T) {
	eachFormat(t, func(t *testing.T, c clone) {
		ctx := t.Context()
		first := c.commit("one", "lib/big", strings.Repeat("0123456789", 20_000))
		second := c.commit("two\n\nparent " + first)
		c.git("tag", "-a", "-m", "release", "v1")
		s := c.store()

		blob := must(s.Lookup(ctx, c.tree(first), "lib/big"))(t)
		content, size, err := s.Blob(ctx, blob.ID, 4)
		equal(t, "the start of a file", []any{blob.Mode, content, size, err}, []any{git.ModeFile, "0123", int64(200_000), nil})
		for path, mode := range map[string]string{"lib": git.ModeFolder, "none": "", "lib/big/below": "", "../lib": "", "": ""} {
			equal(t, "the mode of "+path, must(s.Lookup(ctx, c.tree(first), path))(t).Mode, mode)
		}

		want := git.Commit{ID: second, Tree: c.tree(first), Parents: []string{first}, Name: "Test", Email: "test@example.invalid", Message: "two\n\nparent " + first}
		equal(t, "a tag's commit", must(s.Commit(ctx, c.git("rev-parse", "v1")))(t), want)
		equal(t, "the start of history", must(s.Commit(ctx, ""))(t).Tree, c.git("mktree"))
		_, err = s.Commit(ctx, blob.ID)
		failsWith(t, err, "is a blob, not a commit")
		_, err = s.Commit(ctx, "HEAD")
		failsWith(t, err, "is not an object id")
		_, err = s.Commit(ctx, strings.Repeat("1", len(first)))
		equal(t, "missing", errors.Is(err, git.ErrMissing), true)
	})
}
