package git_test

import (
	"os"
	"os/exec"
	"testing"

	"seconder/internal/sys/git"
)

func TestStagedTreeOnlyReadsTheIndex(t *testing.T) {
	for _, split := range []string{"false", "true"} {
		c, ctx := newClone(t), t.Context()
		c.git("config", "core.splitIndex", split)
		base := c.commit("base", "edited", "1\n", "removed", "1\n", ".gitignore", "ignored\n")
		c.write("staged", "1\n")
		c.git("add", "staged")
		c.write("edited", "2\n", "lib/untracked", "1\n", "ignored", "1\n")
		succeeds(t, os.Remove(c.path("removed")))
		c.write(".git/hooks/post-index-change", "#!/bin/sh\necho ran >.git/hook-ran\n")
		succeeds(t, os.Chmod(c.path(".git/hooks/post-index-change"), 0o755))
		s := c.store()
		before := contents(t, c.dir, "")

		r := must(git.Open(ctx, c.path("lib")))(t)
		dirty, staged := must(r.StagedTree(ctx, s, git.Staging{All: true}))(t), must(r.StagedTree(ctx, s, git.Staging{}))(t)
		equal(t, "dirty", changed(t, s, c.tree(base), dirty), []string{"edited", "lib/untracked", "removed", "staged"})
		equal(t, "staged", changed(t, s, c.tree(base), staged), []string{"staged"})
		equal(t, "the repository", contents(t, c.dir, ""), before)

		id := must(s.MakeCommit(dirty, "dirty", base))(t)
		succeeds(t, s.Keep(ctx, []string{id}, []string{base}))
		succeeds(t, s.Close())
		equal(t, "kept", len(patched(t, must(c.store().Patch(ctx, base, id))(t))), 4)
		equal(t, "what git would commit", dirty, c.tree(c.commit("all")))
	}
}

func TestStagedTreeBeforeTheFirstCommit(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	c.write("a", "a\n")
	r, s := c.open(), c.store()
	equal(t, "dirty", changed(t, s, s.EmptyTree(), must(r.StagedTree(ctx, s, git.Staging{All: true}))(t)), []string{"a"})
	equal(t, "staged", must(r.StagedTree(ctx, s, git.Staging{}))(t), s.EmptyTree())
	equal(t, "parents", len(must(r.NextParents())(t)), 0)
}

func TestStagedTreeInAHookReadsTheCommitsOwnIndex(t *testing.T) {
	c := newClone(t)
	c.commit("base", "a", "1\n")
	c.write("a", "2\n")
	s := c.store()
	t.Chdir(c.dir)
	t.Setenv("GIT_INDEX_FILE", ".git/next-index.lock")
	c.git("add", "a")
	r := must(git.Open(t.Context(), ""))(t)
	equal(t, "staged", changed(t, s, c.tree("HEAD"), must(r.StagedTree(t.Context(), s, git.Staging{}))(t)), []string{"a"})
}

func TestAMergeInProgress(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	base := c.commit("base", "a", "1\n")
	theirs := c.commit("theirs", "a", "2\n")
	c.git("reset", "-q", "--hard", base)
	ours := c.commit("ours", "a", "3\n")
	failsWith(t, exec.Command("git", "-C", c.dir, "merge", theirs).Run(), "exit status 1")
	r := c.open()
	equal(t, "parents", must(r.NextParents())(t), []string{ours, theirs})
	_, err := r.StagedTree(ctx, c.store(), git.Staging{})
	failsWith(t, err, "resolve any conflicts")
	equal(t, "message", must(r.CleanMessage(ctx, "\nsubject \r\n\n\n#123 stays\n", git.Cleanup{}))(t), "subject\n\n#123 stays")
}

func TestCheckoutHoldsTheStoredBytes(t *testing.T) {
	eachFormat(t, func(t *testing.T, c clone) {
		ctx := t.Context()
		c.commit("files", "id", "$Id: hidden $\n", "lines", "a\nb\n", "swap", "file\n", "gone/a", "a\n")
		succeeds(t, os.Symlink("../outside", c.path("link")))
		const attributes = "lines text eol=crlf\nid ident export-ignore\n"
		c.write(".gitattributes", attributes)
		c.git("add", ".gitattributes", "link")
		c.git("commit", "-qm", "first")
		first := c.git("rev-parse", "HEAD")
		c.git("remote", "add", "origin", folder(t))
		c.git("config", "--global", "core.autocrlf", "true")

		s, checkout := c.store(), clone{t, folder(t)}
		succeeds(t, s.Checkout(ctx, checkout.dir, first))
		want := map[string]string{".gitattributes": attributes, "id": "$Id: hidden $\n", "lines": "a\nb\n", "link": "../outside", "swap": "file\n", "gone/a": "a\n"}
		equal(t, "files", contents(t, checkout.dir, ".git"), want)
		equal(t, "status, refs and remotes", checkout.git("status", "--porcelain")+checkout.git("for-each-ref")+checkout.git("remote"), "")

		c.git("rm", "-rq", "swap", "gone")
		c.write("swap/in", "in\n")
		c.git("add", "swap")
		c.git("commit", "-qm", "second")
		second := c.git("rev-parse", "HEAD")
		succeeds(t, s.Keep(ctx, []string{second}, []string{first}))
		c.forget(first)
		succeeds(t, s.Checkout(ctx, checkout.dir, second))
		delete(want, "swap")
		delete(want, "gone/a")
		want["swap/in"] = "in\n"
		equal(t, "files of the next commit", contents(t, checkout.dir, ".git"), want)
		equal(t, "log", checkout.git("log", "--format=%s"), "second\nfirst\nfiles")
	})
}
