package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/test/deskrig"
)

// clone is a repository whose origin has main. Its tests only propose, so no runner or reviewer is ever started.
type clone struct {
	*deskrig.Rig
	base string
}

func newClone(t *testing.T, rules string) clone {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := deskrig.New(t, rules)
	origin := filepath.Join(home, "origin.git")
	r.Git("init", "--quiet", "--bare", "--initial-branch=main", "--template=", origin)
	r.Git("remote", "add", "origin", origin)
	r.Git("push", "--quiet", "origin", "main")
	return clone{Rig: r, base: r.Tip()}
}

func (c clone) open() *workspace.Workspace {
	c.T.Helper()
	w, err := workspace.Open(c.T.Context(), c.Dir, desk.Create)
	c.Check(err)
	w.Caller = deskrig.Person("owner")
	c.T.Cleanup(func() { c.Check(w.Close()) })
	return w
}

func (c clone) push(u workspace.Update) *workspace.GatedUpdate {
	c.T.Helper()
	gated, err := c.open().ProposePush(c.T.Context(), "origin", u)
	c.Check(err)
	return gated
}

func TestAChangeIsProposedAgainstTheRemotesTip(t *testing.T) {
	c := newClone(t, "")
	c.Commit("Not pushed", deskrig.Files{"a.go": "a\n"})
	c.Branch("fee")
	head := c.Commit("Add the fee", deskrig.Files{"fee.go": "fee\n"})
	w := c.open()

	p, err := w.Propose(t.Context(), workspace.Ask{})
	c.Check(err)
	if p.Target != deskrig.Target || p.Tip != c.base || p.PolicyCommit != c.base || p.Head != head || p.Branch != "refs/heads/fee" {
		t.Errorf("proposed %+v; want %s on %s", p, head, c.base)
	}

	for want, ask := range map[string]workspace.Ask{
		"give one of them":      {Dirty: true, Staged: true},
		"add --staged":          {Amend: true},
		"the older end first":   {Range: "HEAD..HEAD~1"},
		"there is no branch no": {Target: "no"},
	} {
		if _, err := w.Propose(t.Context(), ask); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v; want an error with %q", ask, err, want)
		}
	}
}

func TestUncommittedWorkIsProposedWithoutTouchingTheCheckout(t *testing.T) {
	c := newClone(t, "")
	c.Check(os.WriteFile(filepath.Join(c.Dir, "new.go"), []byte("new\n"), 0o600))
	p, err := c.open().Propose(t.Context(), workspace.Ask{Dirty: true})
	c.Check(err)
	if !p.Dirty || p.Head == c.base {
		t.Errorf("proposed %+v; want a commit of the working tree", p)
	}
	if status := c.Git("status", "--porcelain"); status != "?? new.go" || c.Tip() != c.base {
		t.Errorf("the checkout has changed: %q", status)
	}
}

func TestWhichPushesAreGated(t *testing.T) {
	for _, tt := range []struct {
		name, rules, ref string
		// judgedFor is the branch that the push is a change to, or "" if the push is free.
		judgedFor string
	}{
		{"the target", "", deskrig.Target, deskrig.Target},
		{"another branch", "", "refs/heads/fee", ""},
		{"a branch of the policy", `branches: ["release/*"]`, "refs/heads/release/1", "refs/heads/release/1"},
		{"any branch with push all", "gate: {push: all}", "refs/heads/fee", deskrig.Target},
		{"any branch with a faulty policy", "branches: [", "refs/heads/fee", "refs/heads/fee"},
		{"no branch", "gate: {push: all}", "refs/notes/commits", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := newClone(t, tt.rules)
			u := workspace.Update{Ref: tt.ref, New: c.Commit("Add the fee", deskrig.Files{"fee.go": "fee\n"})}
			if tt.ref == deskrig.Target {
				u.Old = c.base
			}
			got := ""
			if gated := c.push(u); gated != nil {
				got = gated.Proposal.Target
			}
			if got != tt.judgedFor {
				t.Errorf("judged for %q; want %q", got, tt.judgedFor)
			}
		})
	}
}

func TestAPushThatLosesCommitsIsARewrite(t *testing.T) {
	c := newClone(t, "")
	pushed := c.Commit("Add the fee", deskrig.Files{"fee.go": "fee\n"})
	c.Git("push", "--quiet", "origin", "main")
	for head, want := range map[string]record.Rewrite{c.base: {Replaces: pushed}, "": {Replaces: pushed, Deletes: true}} {
		got := c.push(workspace.Update{Ref: deskrig.Target, Old: pushed, New: head}).Proposal.Rewrite
		if got == nil || *got != want {
			t.Errorf("a push of %q is the rewrite %+v; want %+v", head, got, want)
		}
	}
}

func TestATagIsJudgedUnlessAGatedBranchHasItsCommit(t *testing.T) {
	c := newClone(t, "")
	head := c.Commit("Add the fee", deskrig.Files{"fee.go": "fee\n"})
	tag := func(object string, branches ...*workspace.GatedUpdate) ([]*workspace.GatedUpdate, error) {
		gated, _, err := c.open().ProposeTags(t.Context(), []workspace.Update{{Ref: "refs/tags/v1", New: object}}, branches)
		return gated, err
	}
	if gated, err := tag(c.base); err != nil || len(gated) != 0 {
		t.Errorf("a tag on the target gave %+v, %v; want it free", gated, err)
	}
	branch := c.push(workspace.Update{Ref: deskrig.Target, Old: c.base, New: head})
	if gated, err := tag(head, branch); err != nil || len(gated) != 0 {
		t.Errorf("a tag on what the push brings gave %+v, %v; want it free", gated, err)
	}
	if gated, err := tag(head); err != nil || len(gated) != 1 || gated[0].Proposal.Head != head || gated[0].Proposal.Tip != c.base {
		t.Errorf("a tag on unlanded work gave %+v, %v; want it judged against the target", gated, err)
	}
	if _, err := tag(c.Git("rev-parse", "HEAD:fee.go")); err == nil || !strings.Contains(err.Error(), "only commits can be reviewed") {
		t.Errorf("a tag on an unlanded file gave %v; want a refusal", err)
	}
}
