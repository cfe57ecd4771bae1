package setup_test

import (
	"os"
	"path/filepath"
	"testing"

	"seconder/internal/clone/setup"
)

// managed is a fixture with the real hook managers on PATH, and the user's hooks tracked in tools/.
func managed(t *testing.T) fixture {
	t.Helper()
	bin := filepath.Join(os.Getenv("SECONDER_TEST_TOOLS"), "hook-managers", "bin")
	if _, err := os.Stat(bin); err != nil {
		const why = "no hook managers; set SECONDER_TEST_TOOLS and run .ci/hook-managers"
		if os.Getenv("CI") == "1" {
			t.Fatal(why)
		}
		t.Skip(why)
	}
	f := newFixture(t)
	t.Setenv("PATH", os.Getenv("PATH")+":"+bin)
	t.Setenv("CI", "") // lefthook acts differently there
	f.write("tools/pre-push", usersHook)
	f.write("tools/pre-commit", usersHook)
	f.write("tools/lint", usersHook)
	return f
}

func (f fixture) track() { f.sh("git add -A && git commit -qm tools && : >~/log") }

func withHusky(t *testing.T) fixture {
	f := managed(t)
	f.write(".husky/pre-push", `tools/pre-push "$@"`)
	f.write(".husky/pre-commit", "tools/pre-commit")
	f.track()
	return f
}

func TestHusky(t *testing.T) {
	f := withHusky(t)
	f.sh("husky")
	// husky itself runs nothing in a new worktree.
	f.lifecycle([]string{"pre-commit", "pre-push"}, nil)
}

func TestHuskyInstalledLaterAndAgain(t *testing.T) {
	f := withHusky(t)
	f.install()
	for range 2 {
		f.sh("husky")
		f.gated("pre-commit", "pre-push")
	}
	t.Setenv("HUSKY", "0")
	f.gated()
	f.uninstall()
	f.sh(`[ "$(git config core.hooksPath)" = .husky/_ ]`)
}

func TestHuskyAdoptedLaterIsNamed(t *testing.T) {
	f := managed(t)
	f.install()
	f.sh("husky")
	f.problem(".husky/_")
	f.install()
	f.gated()
}

const lefthookConfig = `pre-commit: {jobs: [{run: tools/pre-commit}]}
pre-push: {jobs: [{run: tools/pre-push, use_stdin: true}]}
`

func withLefthook(t *testing.T) fixture {
	f := managed(t)
	f.write("lefthook.yml", lefthookConfig)
	f.track()
	return f
}

func TestLefthook(t *testing.T) {
	f := withLefthook(t)
	f.sh("lefthook install")
	f.lifecycle([]string{"pre-push"}, []string{"pre-push"})
}

func TestLefthookTakesTheHookAndTheNextCommitTakesItBack(t *testing.T) {
	f := withLefthook(t)
	f.install()
	for _, install := range []string{"lefthook install", "lefthook install", "lefthook install --force"} {
		f.sh(install)
		f.problem("pushes are not gated")
		f.gated("pre-push")
		f.sound(setup.InspectHooks(t.Context(), f.repo()))
	}
	f.sh("lefthook install")
	f.install()
	f.sh("lefthook install")
	f.uninstall()
	f.sh("grep -q call_lefthook .git/hooks/pre-push && ! ls -d .git/hooks/*.old* .git/*seconder*")
}

func TestLefthookTakingBothHooksIsNamed(t *testing.T) {
	f := withLefthook(t)
	f.write("lefthook.yml", lefthookConfig+"post-commit: {jobs: [{run: tools/lint}]}\n")
	f.track()
	f.install()
	f.sh("lefthook install")
	f.problem("pushes are not gated")
	f.install()
	f.gated("pre-push")
}

func TestLefthookSyncsByItself(t *testing.T) {
	f := withLefthook(t)
	f.sh("lefthook install")
	f.install()
	// It syncs in the first hook that runs once its configuration is newer.
	const edit = "echo '# edited' >>lefthook.yml && touch -t 203701010000 lefthook.yml"
	f.sh(edit)
	f.gated("pre-push")
	f.sh(edit + " && touch -t 203702010000 lefthook.yml && git push -q origin HEAD:refs/heads/other")
	f.sound(setup.InspectHooks(t.Context(), f.repo()))
	t.Setenv("LEFTHOOK", "0")
	f.gated()
}

func TestLefthookOverAHookOfTheUsersLosesNothing(t *testing.T) {
	f := withLefthook(t)
	f.write(".git/hooks/pre-push", "#!/bin/sh\n# mine\n")
	f.install()
	f.sh("lefthook install")
	f.gated("pre-push")
	f.sh("grep -q mine .git/hooks/pre-push.old")
}

const preCommitInstall = "pre-commit install -t pre-push -t pre-commit -t post-commit"

func withPreCommit(t *testing.T) fixture {
	f := managed(t)
	f.write(".pre-commit-config.yaml", `repos:
- repo: local
  hooks:
  - {id: lint, name: lint, entry: tools/lint, language: system, always_run: true, stages: [pre-push]}
`)
	f.track()
	return f
}

func TestPreCommit(t *testing.T) {
	f := withPreCommit(t)
	f.sh("cp tools/pre-push .git/hooks && " + preCommitInstall)
	f.lifecycle([]string{"lint", "pre-push"}, []string{"lint", "pre-push"})
}

func TestPreCommitComesAndGoes(t *testing.T) {
	f := withPreCommit(t)
	f.sh("cp tools/pre-push .git/hooks")
	f.install()
	for range 2 {
		f.sh(preCommitInstall)
		f.sound(setup.InspectHooks(t.Context(), f.repo()))
	}
	f.gated("lint", "pre-push")
	f.sh("pre-commit uninstall -t pre-push -t post-commit")
	f.gated("pre-push")
}

func TestPreCommitsOtherWaysToInstall(t *testing.T) {
	f := withPreCommit(t)
	f.install()
	f.sh(preCommitInstall + " --overwrite")
	f.problem("pushes are not gated")
	f.install()

	f.sh(preCommitInstall + " --allow-missing-config && git rm -q .pre-commit-config.yaml && git commit -qm bare")
	f.gated()
}
