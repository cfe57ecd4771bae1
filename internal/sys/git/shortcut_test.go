package git_test

import (
	"fmt"
	"strings"
	"testing"

	"seconder/internal/sys/git"
)

// Each shortcut that spares a process must answer as git does.

func TestRefAgreesWithGit(t *testing.T) {
	eachFormat(t, func(t *testing.T, c clone) {
		one, two := c.commit("one", "a", "1"), c.commit("two", "a", "2")
		const ref = "refs/remotes/origin/main"
		for _, step := range [][]string{
			{"update-ref", "refs/tags/" + ref, one},
			{"update-ref", ref + "/below", one},
			{"pack-refs", "--all"},
			{"update-ref", "-d", ref + "/below"},
			{"update-ref", ref, one},
			{"pack-refs", "--all"},
			{"update-ref", ref, two},
			{"update-ref", "-d", ref},
			{"symbolic-ref", ref, "refs/heads/main"},
		} {
			c.git(step...)
			r := c.open()
			equal(t, fmt.Sprint("after ", step), must(r.Ref(t.Context(), ref))(t), must(r.Refs(t.Context(), ref))(t)[ref])
		}
		c.write(".git/elsewhere", one+"\n")
		equal(t, "a name that leads out of refs", must(c.open().Ref(t.Context(), "refs/heads/../../elsewhere"))(t), "")
	})
}

func ids(commits []git.Commit) string {
	var all []string
	for _, c := range commits {
		all = append(all, c.ID)
	}
	return strings.Join(all, "\n")
}

func TestBetweenAndTouchingAgreeWithGit(t *testing.T) {
	c := newClone(t)
	all := []string{c.commit("root", "a", "0")}
	c.git("switch", "-qc", "side")
	all = append(all, c.commit("side", "b", "0"))
	c.git("switch", "-q", "main")
	for n := range 3 {
		all = append(all, c.commit(fmt.Sprint("main ", n), []string{"a", "c"}[n%2], fmt.Sprint(n+1)))
	}
	c.git("merge", "-q", "--no-edit", "side")
	all = append(all, c.git("rev-parse", "HEAD"), c.commit("after", "a", "9"))
	s := c.store()
	for _, head := range all {
		for _, tip := range all {
			for _, trunk := range []string{tip, all[3]} {
				equal(t, "between", ids(must(s.Between(t.Context(), head, tip, trunk, ""))(t)),
					c.git("rev-list", "--topo-order", "--reverse", head, "^"+tip, "^"+trunk))
				equal(t, "touching", ids(must(s.Touching(t.Context(), head, []string{"a", "z"}, tip, trunk))(t)),
					c.git("rev-list", "--full-history", head, "^"+tip, "^"+trunk, "--", "a", "z"))
			}
		}
	}
}

func TestLastActionAgreesWithGit(t *testing.T) {
	c := newClone(t)
	t.Setenv("GIT_COMMITTER_NAME", "A\tB")
	for n, subject := range []string{"short", strings.Repeat("long ", 2000), "a\ttab"} {
		c.commit(subject, "a", fmt.Sprint(n))
		equal(t, "the action", must(c.open().LastAction(t.Context()))(t), c.git("log", "-g", "-1", "--format=%gs"))
	}
}

func TestGitReadsACommitOfManyBlocks(t *testing.T) {
	c := newClone(t)
	tree, message := c.tree(c.commit("one", "a", "1")), strings.Repeat("word ", 40_000)
	s := c.store()
	s.Warm(t.Context())
	made := must(s.Commit(t.Context(), must(s.MakeCommit(tree, message))(t)))(t)
	equal(t, "the message is whole", made.Message == message, true)
}

func TestReadingAheadTakesOnlyIDs(t *testing.T) {
	c := newClone(t)
	one, two := c.tree(c.commit("one", "a", "1")), c.tree(c.commit("two", "a", "2"))
	s := c.store()
	s.Warm(t.Context())
	_, err := s.Files(t.Context(), one, strings.ToUpper(two))
	failsWith(t, err, "is not an object id")
}
