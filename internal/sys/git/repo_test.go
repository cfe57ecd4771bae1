package git_test

import (
	"path/filepath"
	"testing"

	"seconder/internal/sys/git"
)

func TestOpenFindsTheCheckout(t *testing.T) {
	c := newClone(t)
	check := func(what, dir string, want ...string) {
		t.Helper()
		r := must(git.Open(t.Context(), dir))(t)
		equal(t, what, []string{r.Root, r.GitDir, r.CommonDir, r.Head, r.Branch}, want)
	}
	dotGit := c.path(".git")
	check("no commit yet", c.dir, c.dir, dotGit, dotGit, "", "refs/heads/main")
	c.write("HEAD", "a file of that name")
	check("no commit, and a file called HEAD", c.dir, c.dir, dotGit, dotGit, "", "refs/heads/main")

	head := c.commit("one", "lib/a", "a")
	c.git("tag", "main")
	check("a subfolder", c.path("lib"), c.dir, dotGit, dotGit, head, "refs/heads/main")
	check("inside .git", dotGit, "", dotGit, dotGit, head, "refs/heads/main")

	linked := filepath.Join(folder(t), "linked")
	c.git("worktree", "add", "-q", "--detach", linked)
	check("a detached worktree", linked, linked, c.path(".git/worktrees/linked"), dotGit, head, "")

	bare := c.cloned("--bare")
	check("a bare repository", bare.dir, "", bare.dir, bare.dir, head, "refs/heads/main")

	// A fetch can bring in a tag of this name.
	c.git("update-ref", "refs/tags/HEAD", head)
	check("a tag called HEAD", c.dir, c.dir, dotGit, dotGit, head, "refs/heads/main")

	t.Chdir(linked)
	t.Setenv("GIT_DIR", c.path(".git/worktrees/linked"))
	check("a hook's environment", "", linked, c.path(".git/worktrees/linked"), dotGit, head, "")
	check("a named folder beats it", bare.dir, "", bare.dir, bare.dir, head, "refs/heads/main")
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	c := newClone(t)
	broken := filepath.Join(folder(t), "two\nlines")
	c.git("init", "-q", broken)
	for dir, want := range map[string]string{
		folder(t):         "run seconder in a git checkout",
		c.path("nowhere"): "is not a folder",
		broken:            "without line breaks",
	} {
		_, err := git.Open(t.Context(), dir)
		failsWith(t, err, want)
	}
	t.Setenv("PATH", folder(t))
	_, err := git.Open(t.Context(), c.dir)
	failsWith(t, err, "install git")
}

func TestNoOtherRefStandsInForAFullName(t *testing.T) {
	c := newClone(t)
	published := c.commit("one")
	c.git("update-ref", "refs/remotes/origin/main", published)
	c.commit("two")
	for _, decoy := range []string{"refs/heads/origin/main", "refs/heads/refs/remotes/origin/gone", "refs/remotes/origin/gone/below"} {
		c.git("update-ref", decoy, "HEAD")
	}
	got := must(c.open().Refs(t.Context(), "refs/remotes/origin/main", "refs/remotes/origin/gone"))(t)
	equal(t, "refs", got, map[string]string{"refs/remotes/origin/main": published})
}

func TestRevisionsAsUsersTypeThem(t *testing.T) {
	c := newClone(t)
	first := c.commit("Add fees", "a", "a")
	c.git("tag", "-a", "-m", "release", "v1")
	c.commit("two")
	r, ctx := c.open(), t.Context()
	for _, revision := range []string{"HEAD~", "v1", first[:8], ":/Add fees"} {
		equal(t, revision, must(r.Resolve(ctx, revision))(t), first)
	}
	for _, revision := range []string{"", "nosuch", "--all", "^HEAD", "v1..HEAD", "HEAD:a", "HEAD^{tree}"} {
		_, err := r.Resolve(ctx, revision)
		failsWith(t, err, "is not a commit here")
	}
	for revision, want := range map[string]string{"HEAD": "refs/heads/main", "main": "refs/heads/main", "main~": "", "v1": "", "--all": ""} {
		equal(t, "the branch of "+revision, r.BranchOf(ctx, revision), want)
	}
	equal(t, "valid refs", []bool{r.ValidRef(ctx, "refs/heads/a/b"), r.ValidRef(ctx, "refs/heads/a..b")}, []bool{true, false})
	equal(t, "last action", must(r.LastAction(ctx))(t), "commit: two")
}

func TestTalkingToARemote(t *testing.T) {
	origin, ctx := newClone(t), t.Context()
	origin.commit("one")
	origin.git("branch", "-m", "trunk")
	c := origin.cloned()
	tip := origin.commit("two")

	r := c.open()
	equal(t, "remotes", must(r.Remotes(ctx))(t), []string{"origin"})
	equal(t, "noted default", r.RemoteHead(ctx, "origin"), "refs/heads/trunk")
	equal(t, "listing", must(r.ListRemote(ctx, "origin", "refs/heads/trunk", "refs/heads/none"))(t),
		git.Listing{Default: "refs/heads/trunk", Tips: map[string]string{"HEAD": tip, "refs/heads/trunk": tip}, Referents: map[string]string{}})

	s := c.store()
	equal(t, "has the tip before a fetch", must(s.Has(ctx, tip))(t), false)
	succeeds(t, r.Fetch(ctx, "origin", "refs/heads/trunk"))
	equal(t, "has it afterwards", must(s.Has(ctx, tip))(t), true)
	equal(t, "tracking ref", c.git("rev-parse", "origin/trunk"), tip)
	equal(t, "the author's branch", c.git("rev-parse", "trunk"), r.Head)

	equal(t, "an empty remote", must(r.ListRemote(ctx, newClone(t).dir))(t), git.Listing{Tips: map[string]string{}, Referents: map[string]string{}})
	_, err := r.ListRemote(ctx, c.path("nowhere"))
	failsWith(t, err, "git ls-remote")
}
