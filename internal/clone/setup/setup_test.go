package setup_test

import (
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"

	"seconder/internal/clone/setup"
)

func TestInstallBesideWhatIsThere(t *testing.T) {
	all := []string{"pre-commit", "post-commit", "pre-push"}
	const fill = `mkdir -p "$d" && for h in pre-commit post-commit pre-push; do cp ~/hook "$d/$h"; done`
	const track = " && git add -A && git commit -qm hooks"
	for name, c := range map[string]struct {
		prepare string
		theirs  []string
	}{
		"nothing":                   {"true", nil},
		"plain hooks":               {"d=.git/hooks; " + fill, all},
		"a hook that is turned off": {"echo 'exit 1' >.git/hooks/pre-push", nil},
		"a link that leads nowhere": {"ln -s ../../gone .git/hooks/pre-push", nil},
		"links to tracked files":    {"d=tools; " + fill + track + " && cd .git/hooks && ln -s ../../tools/* .", all},
		"links to one neighbour":    {"cd .git/hooks && cp ~/hook all && ln -s all pre-push && ln -s all post-commit", all[1:]},
		"a linked hooks folder":     {"d=tools; " + fill + track + " && rm -r .git/hooks && ln -s ../tools .git/hooks", all},
		"a tracked hooksPath":       {"d=.githooks; " + fill + track + " && git config core.hooksPath .githooks", all},
		"a global hooksPath":        {"d=~/hooks; " + fill + " && git config --global core.hooksPath '~/hooks'", all},
		"hooksPath names git's own": {"d=.git/hooks; " + fill + ` && git config core.hooksPath "$PWD/$d"`, all},
		"hooksPath is /dev/null":    {"git config core.hooksPath /dev/null", nil},
		"an included hooksPath": {"d=~/hooks; " + fill + ` && git config -f ~/team core.hooksPath "$d" &&
			git config include.path ~/none && git config includeIf.gitdir:/.path ~/team`, all},
		"a hook that reads a neighbour": {`cd .git/hooks && cp ~/hook lib.sh &&
			printf '. "$(dirname "$0")/lib.sh"\n' >pre-push && chmod +x pre-push`, all[2:]},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.write(f.home+"/hook", usersHook)
			f.sh(c.prepare)
			f.lifecycle(c.theirs, c.theirs)
		})
	}
}

func TestInstallFromALinkedWorktreeWithoutAHooksFolder(t *testing.T) {
	f := newFixture(t)
	f.sh("rm -r .git/hooks")
	f.worktree().install()
	f.gated()
}

func TestInstallInASubmoduleAndABareClone(t *testing.T) {
	for dir, prepare := range map[string]string{
		"sub":     "git -c protocol.file.allow=always submodule -q add ~/remote.git sub",
		"checked": "git clone -q --bare ~/remote.git bare.git && git -C bare.git worktree add -q ../checked main",
	} {
		t.Run(dir, func(t *testing.T) {
			f := newFixture(t)
			f.sh(prepare)
			f.dir += "/" + dir
			f.install()
			f.gated()
		})
	}
}

func TestTheUsersHookCanStillRefuse(t *testing.T) {
	for _, dir := range []string{".git/hooks", ".githooks"} {
		t.Run(dir, func(t *testing.T) {
			f := newFixture(t)
			f.write(dir+"/pre-push", usersHook)
			f.write(dir+"/commit-msg", usersHook)
			f.sh("[ ! -d .githooks ] || git config core.hooksPath .githooks")
			f.install()
			f.sh("git commit -q --allow-empty -m one && touch ~/admit ~/veto")
			f.sh("! git push -q origin main && ! git commit -q --allow-empty -m two && ! grep 'seconder hook pre-push' ~/log")
		})
	}
}

func TestInputArrivesWhole(t *testing.T) {
	f := newFixture(t)
	f.write(".git/hooks/pre-push", "#!/bin/sh\nread -r first\n")
	f.write(f.program, "#!/bin/sh\ncat >~/got\n")
	f.install()
	// More than a pipe holds, with characters that a shell would act on.
	f.write(f.home+"/sent", strings.Repeat("main@{0 seconds ago} `x` $(y) %s \\n *\n", 20_000))
	f.sh(".git/hooks/pre-push origin url <~/sent && cmp ~/sent ~/got")
	f.sh("echo 'exit 0' >.git/hooks.before-seconder/pre-push && git push -q origin main && [ ! -s ~/got ]")
}

func TestAMissingProgramRefusesThePush(t *testing.T) {
	f := newFixture(t)
	f.install()
	f.check(os.Remove(f.program))
	f.sh("touch ~/admit && git commit -q --allow-empty -m change")
	if out, err := f.try("git push origin main"); err == nil || !strings.Contains(out, f.program) || !strings.Contains(out, "seconder init") {
		t.Fatalf("wanted a refusal that names the program and the cure, got %v:\n%s", err, out)
	}
	f.problem("every push is refused")

	f.write(f.home+"/bin/seconder", standIn)
	f.sound(setup.InspectHooks(t.Context(), f.repo()))
	f.gated()
}

func TestInstallTakesTheNewProgram(t *testing.T) {
	f := newFixture(t)
	f.install()
	f.write(f.program, "#!/bin/sh\n")
	f.program = f.home + "/newer"
	f.write(f.program, standIn)
	f.install()
	f.gated()
}

func TestDamageIsNamedAndInstallRepairsIt(t *testing.T) {
	for name, c := range map[string]struct{ damage, says string }{
		"deleted":        {"rm .git/hooks/pre-push", "pushes are not gated"},
		"not executable": {"chmod -x .git/hooks/pre-push", "not executable"},
		"replaced":       {"echo 'exit 0' >.git/hooks/pre-push", "is not seconder's hook"},
		"appended to":    {"echo 'make test' >>.git/hooks/pre-push", "was edited"},
		"no post-commit": {"rm .git/hooks/post-commit", "authors of commits are not noted"},
		"local path":     {"git config core.hooksPath other", "core.hooksPath (local)"},
		"global path":    {"git config --global core.hooksPath ~/other", "core.hooksPath (global)"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.install()
			f.sh(c.damage)
			if cure := f.problem(c.says).Cure; cure != "seconder init" {
				t.Errorf("the cure is %q", cure)
			}
			f.install()
			f.gated()
		})
	}
}

func TestAWorktreeWithItsOwnHooksPathIsNamed(t *testing.T) {
	f := newFixture(t)
	linked := f.worktree()
	linked.sh("git config extensions.worktreeConfig true && git config --worktree core.hooksPath /dev/null")
	f.sh("git worktree add -q --detach ~/gone && rm -r ~/gone")
	report, err := setup.InstallHooks(t.Context(), f.repo(), f.program)
	if f.check(err); len(report.Problems) != 1 {
		t.Fatalf("wanted one problem, got %+v", report.Problems)
	}
	f.sh(f.problem("pushes from " + linked.dir + " are not gated").Cure)
	linked.gated()
}

func TestHooksPathInTheEnvironmentIsNamed(t *testing.T) {
	f := newFixture(t)
	f.install()
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "core.hooksPath")
	t.Setenv("GIT_CONFIG_VALUE_0", "/dev/null")
	if cure := f.problem("not gated").Cure; !strings.Contains(cure, "GIT_CONFIG_") {
		t.Errorf("the cure is %q", cure)
	}
}

func TestTheUsersHooksPathCanChangeLater(t *testing.T) {
	f := newFixture(t)
	f.sh("git config core.hooksPath first")
	f.install()
	f.write("second/pre-commit", usersHook)
	f.sh("git config core.hooksPath second")
	f.gated("pre-commit")

	f.write("second/reference-transaction", "#!/bin/sh\ncat >>~/refs\n")
	f.problem("reference-transaction does not run")
	f.install()
	f.sh("git branch new && grep -q refs/heads/new ~/refs")

	f.write(".git/hooks/pre-push", usersHook)
	f.sh("git config --unset core.hooksPath")
	f.gated("pre-push")
	f.install()
	f.sh("! git config core.hooksPath && [ ! -e .git/seconder-hooks ]")
	f.gated("pre-push")
}

func TestAMovedRepository(t *testing.T) {
	f := newFixture(t)
	f.write("tools/pre-push", usersHook)
	f.sh("git config core.hooksPath tools")
	f.install()
	first := f.dir
	f.check(os.Rename(f.dir, f.home+"/moved"))
	f.dir = f.home + "/moved"
	f.sound(setup.InspectHooks(t.Context(), f.repo()))
	f.gated("pre-push")

	// A worktree that is added there has seconder note the place, and the first place keeps its own.
	linked := f.worktree()
	f.logged("seconder hook post-checkout -- 0000")
	f.check(setup.NotePlace(t.Context(), linked.repo()))
	linked.gated()
	f.sh("git reset -q --hard origin/main")
	f.check(os.Rename(f.dir, first))
	f.dir = first
	f.sh("git worktree repair")
	linked.gated()
	f.uninstall()
	f.sh("[ ! -e .git/seconder-hooks ]")
}

func TestAnOverrideThatIsTiedToOnePathIsNamed(t *testing.T) {
	f := newFixture(t)
	f.sh("git config core.hooksPath tools")
	f.install()
	f.sh(`rm .git/seconder-hooks/config* && git config -f .git/seconder-hooks/config core.hooksPath "$PWD/.git/seconder-hooks"`)
	f.gated()
	f.problem("mounted at another path")
	f.install()
	f.check(os.Rename(f.dir, f.home+"/moved"))
	f.dir = f.home + "/moved"
	f.gated()
}

func TestNoHookOfTheUsersIsLost(t *testing.T) {
	f := newFixture(t)
	for _, version := range []string{"one", "two", "three"} {
		f.sh("rm -f .git/hooks/pre-push && echo " + version + " >.git/hooks/pre-push")
		if version != "three" {
			f.install()
		}
	}
	f.uninstall()
	if got := f.sh("cd .git/hooks && cat pre-push pre-push.old pre-push.old2"); got != "three\none\ntwo" {
		t.Errorf("the three versions are %q", got)
	}
}

func TestUninstallNamesHooksThatOthersPutInSecondersFolder(t *testing.T) {
	f := newFixture(t)
	f.sh("git config core.hooksPath tools")
	f.install()
	f.write(".git/seconder-hooks/post-merge", usersHook)
	report, err := setup.UninstallHooks(t.Context(), f.repo())
	if f.check(err); len(report.Problems) != 1 || !strings.Contains(report.Problems[0].What, "post-merge") {
		t.Errorf("got %+v", report.Problems)
	}
	f.sh(`[ -x .git/seconder-hooks/post-merge ] && [ "$(git config core.hooksPath)" = tools ]`)
}

func TestALinkToPostCommitDoesNotCallSeconder(t *testing.T) {
	f := newFixture(t)
	f.write(".git/hooks/post-commit", usersHook)
	f.sh("ln -s post-commit .git/hooks/post-checkout")
	f.install()
	f.sh("git switch -qc other && grep -q user ~/log && ! grep seconder ~/log")
}

func TestInstallsAtOnce(t *testing.T) {
	f := newFixture(t)
	f.write(".git/hooks/pre-push", usersHook)
	repo := f.repo()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if report, err := setup.InstallHooks(t.Context(), repo, f.program); err != nil || len(report.Problems) > 0 {
				t.Errorf("got %+v, %v", report, err)
			}
		})
	}
	group.Wait()
	f.gated("pre-push")
}

func TestWhatCannotBeInstalledIsAnError(t *testing.T) {
	f := newFixture(t)
	f.sh("rm -r .git/hooks && touch .git/hooks")
	for program, says := range map[string]string{"": "cannot call", "/a\nb": "line breaks", f.program: "not a directory"} {
		if _, err := setup.InstallHooks(t.Context(), f.repo(), program); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("with %q wanted an error that says %q, got %v", program, says, err)
		}
	}
}

func TestUninstallWithNothingInstalled(t *testing.T) {
	f := newFixture(t)
	before := f.snapshot()
	if text, _ := json.Marshal(f.uninstall()); string(text) != `{"done":[],"problems":[]}` {
		t.Errorf("the report is %s", text)
	}
	f.unchanged(before)
}
