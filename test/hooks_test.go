package test

import (
	"os"
	"path/filepath"
	"testing"

	"seconder/test/world"
)

// Under each way of running hooks, in the checkout and in a new linked worktree, a push is refused
// until its commit is approved, and the project's own hook still gets git's input.
func TestPushIsGatedBesideOtherHooks(t *testing.T) {
	files := world.Files{
		"tools/pre-push":  "#!/bin/sh\ncat >>\"$HOME/their-input\"\n",
		".husky/pre-push": "tools/pre-push\n",
		"lefthook.yml":    "pre-push: {jobs: [{run: tools/pre-push, use_stdin: true}]}\n",
		".pre-commit-config.yaml": "repos: [{repo: local, hooks: [{id: own, name: own, language: system, always_run: true,\n" +
			"  entry: sh -c 'echo $PRE_COMMIT_REMOTE_BRANCH >>$HOME/their-input'}]}]\n",
	}
	for _, c := range []struct {
		name string
		// config is the hook manager's tracked file. before and after run around seconder init.
		config, before, after string
	}{
		{name: "an existing hook", before: "cp tools/pre-push .git/hooks"},
		{name: "a local hooksPath", before: "git config core.hooksPath tools"},
		{name: "a global hooksPath", before: "cp -R tools ~/hooks && git config --global core.hooksPath ~/hooks"},
		{name: "husky", config: ".husky/pre-push", before: "husky"},
		{name: "husky after init", config: ".husky/pre-push", after: "husky"},
		{name: "lefthook", config: "lefthook.yml", before: "lefthook install"},
		{name: "lefthook after init", config: "lefthook.yml", after: "lefthook install"},
		{name: "pre-commit", config: ".pre-commit-config.yaml", before: "pre-commit install -t pre-push"},
		{name: "pre-commit after init", config: ".pre-commit-config.yaml", after: "pre-commit install -t pre-push"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := world.New(t)
			tracked := world.Files{"tools/pre-push": files["tools/pre-push"]}
			if c.config != "" {
				tracked[c.config] = files[c.config]
				offerHookManagers(t, w)
			}
			author := w.Start(world.Options{Files: tracked, NoInit: true})
			w.Process().Sh(c.before).Exits(0)
			w.Process().Run("seconder", "init").Exits(0)
			w.Process().Sh(c.after).Exits(0)
			if changed := author.Git("status", "--porcelain", "--untracked-files=no"); changed != "" {
				t.Errorf("init changed tracked files:\n%s", changed)
			}

			refusedThenAdmitted(t, w, author, "fee.go")
			w.Process().Sh("grep refs/heads/main ~/their-input").Exits(0)

			author.Git("worktree", "add", "-q", "-b", "linked", w.Path("linked"))
			refusedThenAdmitted(t, w, author.In(w.Path("linked")), "tax.go")

			author.Git("merge", "-q", "--ff-only", "linked")
			author.Commit(world.Files{"ungated.go": "package shop\n"})
			w.Person().Run("seconder", "uninstall").Exits(0)
			w.Reviewer("rev").Will(world.Rejection("ungated.go", "package shop"))
			w.Process().Sh("rm ~/their-input").Exits(0)
			author.Push().Exits(0)
			w.Process().Sh("grep refs/heads/main ~/their-input").Exits(0)
		})
	}
}

// The hook starts the missing review itself, so the reviewer's answer decides the push.
func refusedThenAdmitted(t *testing.T, w *world.World, author *world.Actor, file string) {
	t.Helper()
	tip, fault := w.Tip(), "panic(`"+file+"`)"
	w.Reviewer("rev").Will(world.Rejection(file, fault), world.Answer{})
	author.Commit(world.Files{file: fault + "\n"})
	author.Push().Fails().Says(file)
	if w.Tip() != tip {
		t.Fatal("the refused push moved main")
	}
	author.Commit(world.Files{file: "// mended " + file + "\n"}, "--amend", "-m", "mend")
	author.Push().Exits(0)
	if w.Tip() != author.Git("rev-parse", "HEAD") {
		t.Fatal("the approved push did not move main")
	}
}

func offerHookManagers(t *testing.T, w *world.World) {
	t.Helper()
	for _, name := range []string{"husky", "lefthook", "pre-commit", "node"} {
		program := filepath.Join(os.Getenv("SECONDER_TEST_TOOLS"), "hook-managers", "bin", name)
		if _, err := os.Stat(program); err != nil {
			const why = "no hook managers; set SECONDER_TEST_TOOLS and run .ci/hook-managers"
			if os.Getenv("CI") == "1" {
				t.Fatal(why)
			}
			t.Skip(why)
		}
		if err := os.Symlink(program, filepath.Join(w.Bin, name)); err != nil {
			t.Fatal(err)
		}
	}
}
