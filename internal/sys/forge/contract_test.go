package forge_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"seconder/internal/sys/forge"
	"seconder/test/forges"
)

const hold = "hold-for-review"

// contract is what the drive relies on. Its parts share a pull request, since each costs a real Gitea seconds.
func contract(t *testing.T, r forges.Repo) {
	f := r.Forge()
	n := testPulls(t, r, f)
	testLabels(t, r, f, n)
	testComments(t, r, f, n)
	testChecks(t, r, f, n)
	testMerge(t, r, f, n)
}

func TestContractOnGitHub(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) { contract(t, g) })
}

func TestContractOnGitHubAsAnApp(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) { contract(t, g.UseApp()) })
}

func TestContractOnGitea(t *testing.T) {
	g := forges.StartGitea(t)
	contract(t, g)

	with := func(token string) forge.Forge { return must(host(t, http.DefaultClient, token).Open(g.Entry())) }
	_, err := with("wrong").Self(t.Context())
	mentions(t, err, forges.TokenEnv, "replace it")
	mentions(t, with(g.NewToken(forges.DriveUser, "read:issue")).AddLabel(t.Context(), 1, hold), "403", "write:issue")

	g.Label("leaver", 1, "old")
	g.API("acme", "DELETE", "/admin/users/leaver", nil, nil)
	equal(t, "a deleted account", must(g.Forge().LabelEvents(t.Context(), 1, "old"))[0].By, forge.Account{})

	g.API("acme", "PATCH", "~", map[string]string{"name": "store"}, nil)
	equal(t, "a read after a rename", must(g.Forge().Pull(t.Context(), 1)).Merged, true)
	if _, err := g.Forge().AddComment(t.Context(), 1, "after a rename"); err != nil {
		mentions(t, err, "has moved")
	} else if comments := must(g.Forge().Comments(t.Context(), 1)); comments[len(comments)-1].Body != "after a rename" {
		t.Fatal("a redirected write passed for one that was made")
	}
}

func onGitHub(t *testing.T, test func(*testing.T, *forges.GitHub)) {
	synctest.Test(t, func(t *testing.T) { test(t, forges.NewGitHub(t)) })
}

// testPulls returns a pull request that it leaves open.
func testPulls(t *testing.T, r forges.Repo, f forge.Forge) int {
	ctx := t.Context()
	equal(t, "pull requests at first", len(must(f.Pulls(ctx))), 0)
	plain := r.OpenPull("author", forges.NewPull{Title: "Add a fee", Body: "Größe <b>", Branch: "fix/fee", Files: forges.Files{"fee.go": "1\n"}})
	fork := r.OpenPull("stranger", forges.NewPull{Fork: true, Draft: true, Files: forges.Files{"fork.go": "1\n"}})
	pulls := must(f.Pulls(ctx))
	equal(t, "open pull requests", len(pulls), 2)
	p := pulls[0]
	if p.Author.ID <= 0 || time.Since(p.Created).Abs() > time.Minute || p.Updated.Before(p.Created) || !strings.HasSuffix(p.URL, fmt.Sprint("/", plain)) {
		t.Fatalf("a wrong author, time or URL: %+v", p)
	}
	equal(t, "the listed one", p, forge.Pull{Number: plain, URL: p.URL, Title: "Add a fee", Body: "Größe <b>", Author: forge.Account{ID: p.Author.ID, Login: "author"},
		Head: r.Head(plain), Branch: "fix/fee", Base: "main", Open: true, Created: p.Created, Updated: p.Updated})
	equal(t, "a fork's draft", []bool{pulls[1].Fork, pulls[1].Draft}, []bool{true, true})
	equal(t, "a fork's head", git(t, "ls-remote", r.CloneURL(), fmt.Sprintf("refs/pull/%d/head", fork))[:40], pulls[1].Head)

	r.EditBody(plain, "Why: fees")
	p = must(f.Pull(ctx, plain))
	equal(t, "after an edit", p.Body, "Why: fees")
	r.Ready(fork)
	equal(t, "a draft that was made ready", must(f.Pull(ctx, fork)).Draft, false)
	r.Close(fork)
	p, pulls = must(f.Pull(ctx, fork)), must(f.Pulls(ctx))
	equal(t, "open, merged", []bool{p.Open, p.Merged}, []bool{false, false})
	equal(t, "what is left", []any{len(pulls), pulls[0].Number}, []any{1, plain})
	_, err := f.Pull(ctx, 99)
	is(t, err, forge.ErrGone)
	return plain
}

// updates checks that an act shows in Updated, by which the drive knows to read events and comments again.
func updates(t *testing.T, f forge.Forge, n int, what string, act func()) {
	t.Helper()
	before := must(f.Pull(t.Context(), n)).Updated
	time.Sleep(time.Until(before.Add(time.Second)))
	act()
	equal(t, "updated by "+what, must(f.Pulls(t.Context()))[0].Updated.After(before), true)
}

func testLabels(t *testing.T, r forges.Repo, f forge.Forge, n int) {
	ctx := t.Context()
	self := must(f.Self(ctx))
	history := func() (lines []string) {
		for _, e := range must(f.LabelEvents(ctx, n, hold)) {
			if e.ID == 0 || time.Since(e.At).Abs() > time.Minute || e.By.Is(self) != (e.By.Login == self.Login) {
				t.Fatalf("a wrong event: %+v", e)
			}
			lines = append(lines, fmt.Sprint(e.By.Login, " ", e.Applied))
		}
		return lines
	}
	ok(t, f.RemoveLabel(ctx, n, hold))
	ok(t, f.AddLabel(ctx, n, hold))
	r.Label("lead", n, hold)
	equal(t, "labels", must(f.Pull(ctx, n)).Labels, []string{hold})
	equal(t, "events after a label that was on already", history(), []string{self.Login + " true"})

	// Another label's events fill more than a page.
	for range pageOf(r)/2 + 1 {
		r.Label("lead", n, "area/pay me")
		r.Unlabel("lead", n, "area/pay me")
	}
	updates(t, f, n, "a label that came off and went on again", func() {
		ok(t, f.RemoveLabel(ctx, n, hold))
		ok(t, f.RemoveLabel(ctx, n, hold))
		r.Label("lead", n, hold)
	})
	equal(t, "events", history(), []string{self.Login + " true", self.Login + " false", "lead true"})

	r.Label("lead", n, "area/pay me")
	ok(t, f.AddLabel(ctx, n, "Area/Pay Me"))
	equal(t, "labels after another letter case", len(r.Labels(n)), 2)
	ok(t, f.RemoveLabel(ctx, n, "AREA/PAY ME"))
	equal(t, "labels that are left", r.Labels(n), []string{hold})
}

func testComments(t *testing.T, r forges.Repo, f forge.Forge, n int) {
	ctx := t.Context()
	own := must(f.AddComment(ctx, n, "<!-- mark -->\nheld 🟢"))
	var theirs int64
	updates(t, f, n, "a comment", func() { theirs = r.Comment("lead", n, "looks fine") })
	for i := range pageOf(r) {
		r.Comment("author", n, fmt.Sprint(i))
	}
	comments := must(f.Comments(ctx, n))
	equal(t, "comments", comments, r.Comments(n))
	equal(t, "count and last", []any{len(comments), comments[len(comments)-1].Body}, []any{pageOf(r) + 2, fmt.Sprint(pageOf(r) - 1)})
	equal(t, "the drive's", comments[0], forge.Comment{ID: own, By: must(f.Self(ctx)), Body: "<!-- mark -->\nheld 🟢", Created: comments[0].Created})

	time.Sleep(time.Until(comments[1].Created.Add(time.Second)))
	ok(t, f.EditComment(ctx, own, "approved"))
	r.EditComment(theirs, "/seconder clear")
	comments = must(f.Comments(ctx, n))
	equal(t, "after edits", []any{comments[0].Body, comments[1].By.Login, comments[1].Edited, comments[2].Edited}, []any{"approved", "lead", true, false})
	r.DeleteComment(own)
	is(t, f.EditComment(ctx, own, "again"), forge.ErrGone)
}

func testChecks(t *testing.T, r forges.Repo, f forge.Forge, n int) {
	ctx, head := t.Context(), r.Head(n)
	equal(t, "checks at first", len(must(f.Checks(ctx, head))), 0)
	ok(t, f.SetStatus(ctx, head, forge.Check{Name: "seconder", Result: forge.Pending, Description: "🟢 held\n" + strings.Repeat("é", 200)}))
	equal(t, "a description that was cut", r.Status(head, "seconder").Description, "held "+strings.Repeat("é", 134)+"…")
	approved := forge.Check{Name: "seconder", Result: forge.Passed, Description: "approved", URL: "https://example.com/1"}
	ok(t, f.SetStatus(ctx, head, approved))
	r.SetCheck(head, "build", forge.Passed)
	r.SetCheck(head, "build", "error")
	r.SetCheck(head, "lint", forge.Pending)
	checks := must(f.Checks(ctx, head))
	slices.SortFunc(checks, func(a, b forge.Check) int { return strings.Compare(a.Name, b.Name) })
	equal(t, "checks", checks, []forge.Check{{Name: "build", Result: forge.Failed}, {Name: "lint", Result: forge.Pending}, approved})
	for i := range pageOf(r) {
		r.SetCheck(head, fmt.Sprint("shard ", i), forge.Passed)
	}
	equal(t, "checks on several pages", len(must(f.Checks(ctx, head))), pageOf(r)+3)
}

// merge asks again while the forge is working out whether it can, as the drive's next polls would.
func merge(t *testing.T, f forge.Forge, n int, head, method string) (err error) {
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		if err = f.Merge(t.Context(), n, head, method); !errors.Is(err, forge.ErrMoved) {
			break
		}
	}
	return err
}

func testMerge(t *testing.T, r forges.Repo, f forge.Forge, n int) {
	ctx := t.Context()
	pulls := map[string]int{"merge": n, "squash": change(r, "squash.go"), "rebase": change(r, "rebase.go")}
	conflict := r.OpenPull("author", forges.NewPull{Files: forges.Files{"fee.go": "package store\n"}})
	old := r.Head(n)
	head := r.Push(n, forges.Files{"more.go": "1\n"})
	equal(t, "the head after a push", must(f.Pull(ctx, n)).Head, head)
	r.Protect("seconder")
	pass := func(head string) { ok(t, f.SetStatus(ctx, head, forge.Check{Name: "seconder", Result: forge.Passed})) }
	pass(old)
	refused(t, merge(t, f, n, head, "merge"), "status check")
	pass(head)
	is(t, f.Merge(ctx, n, old, "merge"), forge.ErrMoved)
	mentions(t, f.Merge(ctx, n, "", "merge"), "head")
	equal(t, "merged with a wrong head", r.Merged(n), false)

	for _, method := range []string{"merge", "squash", "rebase"} {
		pass(r.Head(pulls[method]))
		ok(t, merge(t, f, pulls[method], r.Head(pulls[method]), method))
		p := must(f.Pull(ctx, pulls[method]))
		equal(t, "open, merged", []bool{p.Open, p.Merged}, []bool{false, true})
	}
	refused(t, f.Merge(ctx, n, head, "merge"))
	pass(r.Head(conflict))
	if err := f.Merge(ctx, conflict, r.Head(conflict), "merge"); !errors.Is(err, forge.ErrMoved) {
		refused(t, err)
	}
	clone := t.TempDir()
	git(t, "clone", "-q", "--bare", r.CloneURL(), clone)
	equal(t, "main's files", strings.Fields(git(t, "-C", clone, "ls-tree", "--name-only", "main")), []string{"README.md", "fee.go", "more.go", "rebase.go", "squash.go"})
	equal(t, "merge commits", git(t, "-C", clone, "rev-list", "--count", "--merges", "main"), "1")
}
