package forge_test

import (
	"errors"
	"fmt"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"seconder/internal/config"
	"seconder/internal/forge"
	"seconder/test/forges"
)

const hold = "hold-for-review"

// contract is what the drive relies on. Each part gets a repository of its own.
var contract = map[string]func(*testing.T, forges.Repo, forge.Forge){
	"pulls": testPulls, "labels": testLabels, "comments": testComments, "checks": testChecks, "merge": testMerge,
}

func TestContractOnGitHub(t *testing.T) {
	for name, part := range contract {
		t.Run("token/"+name, func(t *testing.T) {
			onGitHub(t, func(t *testing.T, g *forges.GitHub) { part(t, g, g.Forge()) })
		})
		t.Run("app/"+name, func(t *testing.T) {
			onGitHub(t, func(t *testing.T, g *forges.GitHub) { part(t, g, g.UseApp().Forge()) })
		})
	}
}

func TestContractOnGitea(t *testing.T) {
	g := forges.StartGitea(t)
	for name, part := range contract {
		t.Run(name, func(t *testing.T) {
			r := g.NewRepo(t)
			part(t, r, r.Forge())
		})
	}
}

func onGitHub(t *testing.T, test func(*testing.T, *forges.GitHub)) {
	synctest.Test(t, func(t *testing.T) { test(t, forges.NewGitHub(t)) })
}

// must fails the test with a panic, since it cannot be given the test beside a call's results.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error with %q", err, word)
		}
	}
}

func refused(t *testing.T, err error, words ...string) {
	t.Helper()
	if _, is := errors.AsType[*forge.Refusal](err); !is {
		t.Fatalf("got %v, want a refusal", err)
	}
	mentions(t, err, words...)
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func pageOf(r forges.Repo) int {
	return map[string]int{config.GitHub: 100, config.Gitea: forges.GiteaPage}[r.Entry().Kind]
}

func change(r forges.Repo, file string) int {
	return r.OpenPull("author", forges.NewPull{Files: forges.Files{file: "package shop\n"}})
}

func git(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args[0], err, out)
	}
	return strings.TrimSpace(string(out))
}

func testPulls(t *testing.T, r forges.Repo, f forge.Forge) {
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

	head := r.Push(plain, forges.Files{"fee.go": "2\n"})
	r.EditBody(plain, "Why: fees")
	p = must(f.Pull(ctx, plain))
	equal(t, "after a push and an edit", []string{p.Head, p.Body}, []string{head, "Why: fees"})
	r.Ready(fork)
	r.Close(plain)
	p, pulls = must(f.Pull(ctx, plain)), must(f.Pulls(ctx))
	equal(t, "open, merged", []bool{p.Open, p.Merged}, []bool{false, false})
	equal(t, "what is left", []any{len(pulls), pulls[0].Number, pulls[0].Draft}, []any{1, fork, false})
	_, err := f.Pull(ctx, 99)
	is(t, err, forge.ErrGone)
}

func testLabels(t *testing.T, r forges.Repo, f forge.Forge) {
	ctx, n := t.Context(), change(r, "fee.go")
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
	ok(t, f.RemoveLabel(ctx, n, hold))
	ok(t, f.RemoveLabel(ctx, n, hold))
	r.Label("lead", n, hold)
	equal(t, "events", history(), []string{self.Login + " true", self.Login + " false", "lead true"})

	r.Label("lead", n, "area/pay me")
	ok(t, f.AddLabel(ctx, n, "Area/Pay Me"))
	equal(t, "labels after another letter case", len(r.Labels(n)), 2)
	ok(t, f.RemoveLabel(ctx, n, "AREA/PAY ME"))
	equal(t, "labels that are left", r.Labels(n), []string{hold})
}

func testComments(t *testing.T, r forges.Repo, f forge.Forge) {
	ctx, n := t.Context(), change(r, "fee.go")
	own := must(f.AddComment(ctx, n, "<!-- mark -->\nheld 🟢"))
	theirs := r.Comment("lead", n, "looks fine")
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

func testChecks(t *testing.T, r forges.Repo, f forge.Forge) {
	ctx, head := t.Context(), r.Head(change(r, "fee.go"))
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

func testMerge(t *testing.T, r forges.Repo, f forge.Forge) {
	ctx, n := t.Context(), change(r, "merge.go")
	pulls := map[string]int{"merge": n, "squash": change(r, "squash.go"), "rebase": change(r, "rebase.go")}
	conflict := r.OpenPull("author", forges.NewPull{Files: forges.Files{"merge.go": "package store\n"}})
	old := r.Head(n)
	head := r.Push(n, forges.Files{"more.go": "1\n"})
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
	equal(t, "main's files", strings.Fields(git(t, "-C", clone, "ls-tree", "--name-only", "main")), []string{"README.md", "merge.go", "more.go", "rebase.go", "squash.go"})
	equal(t, "merge commits", git(t, "-C", clone, "rev-list", "--count", "--merges", "main"), "1")
}
