package test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"seconder/test/world"
)

// stall is shell that notes its process in NAME.reached, and waits for NAME.go.
func stall(w *world.World, name string) string {
	return fmt.Sprintf("echo $$ >>%[1]s.reached; until [ -e %[1]s.go ]; do sleep 0.02; done", w.Path(name))
}

func wordsIn(w *world.World, file string) []string {
	text, _ := os.ReadFile(w.Path(file))
	return strings.Fields(string(text))
}

// checkedPolicy has one check, which stalls and then lists the commit that it saw.
func checkedPolicy(w *world.World) string {
	return fmt.Sprintf("checks: [{name: test, run: '%s; git rev-parse HEAD >>%s'}]\n", stall(w, "check"), w.Path("checked"))
}

func wasChecked(t *testing.T, w *world.World, commit string) {
	t.Helper()
	if checked := wordsIn(w, "checked"); !slices.Contains(checked, commit) {
		t.Fatalf("main stood at %s, and the checks saw only %v", commit, checked)
	}
}

func TestLandsThatRacePushOnlyWhatWasCheckedAndApproved(t *testing.T) {
	for name, c := range map[string]struct {
		branches []string
		exits    []int
		files    string
		reviews  int
	}{
		"two branches":    {[]string{"one", "two"}, []int{0, 0}, "one.go\ntwo.go", 2},
		"the same branch": {[]string{"one", "one"}, []int{0, 0}, "one.go", 1},
		"one is rejected": {[]string{"one", "bad"}, []int{0, 3}, "one.go", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world.New(t)
			author := w.Start(world.Options{Policy: checkedPolicy(w)})
			for _, branch := range []string{"one", "two", "bad"} {
				author.Git("switch", "-qc", branch, "origin/main")
				author.Commit(world.Files{branch + ".go": "package " + branch + "\n"})
			}
			rejection := world.Rejection("bad.go", "package bad")
			rejection.If = "package bad"
			w.Reviewer("").Will(rejection)
			w.Upstream(world.Files{"tax.go": "package tax\n"})
			w.Write(w.Remote, world.Files{"hooks/post-receive": "#!/bin/sh\ncut -d' ' -f2 >>" + w.Path("pushed") + "\n"})

			jobs := []*world.Job{author.Start("seconder", "land", c.branches[0]), author.Start("seconder", "land", c.branches[1])}
			w.Until("both to compose on one tip", func() bool { return len(wordsIn(w, "check.reached")) == 2 })
			w.Write(w.Root, world.Files{"check.go": ""})
			for i, job := range jobs {
				job.Wait().Exits(c.exits[i])
			}
			if files := author.In(w.Remote).Git("ls-tree", "--name-only", "main", "one.go", "two.go", "bad.go"); files != c.files {
				t.Fatalf("main has %q, and should have %q", files, c.files)
			}
			wasChecked(t, w, w.Tip())
			for _, commit := range wordsIn(w, "pushed") {
				wasChecked(t, w, commit)
			}
			w.Reviewer("").WasCalled(c.reviews)
		})
	}
}

func TestLandRecoversFromAKillAtEachStep(t *testing.T) {
	// The hooks stall the push before it sends anything, before the remote takes it, and before its answer.
	hooks := map[string]string{"pre-push": ".git/hooks.before-seconder/", "pre-receive": "hooks/", "post-receive": "hooks/"}
	for _, step := range []string{"check", "review", "pre-push", "pre-receive", "post-receive"} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			w := world.New(t)
			author := w.Start(world.Options{Policy: checkedPolicy(w)})
			author.Commit(world.Files{"fee.go": "package fee\n"})
			w.Upstream(world.Files{"tax.go": "package tax\n"})
			before, head := w.Tip(), author.Git("rev-parse", "HEAD")
			if step != "check" {
				w.Write(w.Root, world.Files{"check.go": ""})
			}
			script := "#!/bin/sh\n" + stall(w, step) + "\n"
			switch step {
			case "review":
				w.Reviewer("").Will(world.Answer{Run: stall(w, step)})
			case "pre-push":
				w.Write(w.Repo, world.Files{hooks[step] + step: script})
			case "pre-receive", "post-receive":
				w.Write(w.Remote, world.Files{hooks[step] + step: script})
			}

			job := author.Start("seconder", "land")
			w.Until("the "+step, func() bool { return len(wordsIn(w, step+".reached")) > 0 })
			job.Signal(syscall.SIGKILL)
			job.Wait().Fails()
			if step == "check" {
				w.Until("the check to end with land", func() bool {
					state := author.Run("ps", "-o", "stat=", "-p", wordsIn(w, "check.reached")[0])
					return state.Code != 0 || strings.Contains(state.Stdout, "Z")
				})
			}
			if moved := w.Tip() != before; moved != (step == "post-receive") {
				t.Fatalf("after a kill in the %s, main has moved: %v", step, moved)
			}

			w.Write(w.Root, world.Files{step + ".go": ""})
			author.Run("seconder", "land", "--revalidate").Exits(0)
			author.In(w.Remote).Git("merge-base", "--is-ancestor", head, "main")
			// The green run that was reused saw another merge commit of the same tree.
			if checked := wordsIn(w, "checked"); author.Git("diff", checked[len(checked)-1], w.Tip()) != "" {
				t.Fatal("main holds another tree than the checks saw")
			}
			w.Reviewer("").WasCalled(1)
			if author.Git("rev-parse", "HEAD") != head || author.Git("status", "--porcelain") != "" {
				t.Fatal("the author's checkout moved")
			}
		})
	}
}

func TestAKilledLandDoesNotShakeOffARejection(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	author.Commit(world.Files{"fee.go": "total / n\n"})
	w.Upstream(world.Files{"tax.go": "package tax\n"})
	before, rejection := w.Tip(), world.Rejection("fee.go", "total / n")
	rejection.Run = stall(w, "review")
	w.Reviewer("").Will(rejection, world.Answer{})
	job := author.Start("seconder", "land")
	w.Until("the review", func() bool { return len(wordsIn(w, "review.reached")) > 0 })
	job.Signal(syscall.SIGKILL)
	job.Wait()
	w.Write(w.Root, world.Files{"review.go": ""})
	author.Run("seconder", "land", "--json").Held("changes-requested")
	if w.Tip() != before {
		t.Fatal("main moved")
	}
}
