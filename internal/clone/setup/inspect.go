package setup

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"seconder/internal/sys/git"
)

const initAgain = "seconder init"

// InspectHooks reports each worktree in which a hook of seconder's would not run. It writes nothing.
func InspectHooks(ctx context.Context, repo *git.Repo) (Report, error) {
	report := newReport()
	err := layoutOf(repo).inspect(ctx, &report)
	return report, err
}

func (l layout) inspect(ctx context.Context, report *Report) error {
	sites, err := l.HookSites(ctx)
	if err != nil {
		return fmt.Errorf("find the hooks of each worktree: %w", err)
	}
	way := "from"
	if named(l.calling, preReceive) {
		way, sites = "to", sites[:1]
	}
	for _, site := range sites {
		switch {
		case SameFile(site.Hooks, string(l.own)):
			l.own.inspect(l.calling, report)
			if !l.movable() {
				report.found(initAgain, "no hook would run if this repository were moved, or mounted at another path as in a container")
			}
			if err := l.inspectForwarding(ctx, report); err != nil {
				return err
			}
		case site.Scope == "" || (SameFile(site.Hooks, string(l.standard)) && isOurs(l.standard.slot(l.calling[0].name))):
			l.standard.inspect(l.calling, report)
		default:
			report.found(cureFor(site), "pushes %s %s are not gated: core.hooksPath (%s) sends git to %s",
				way, site.Worktree, site.Scope, site.Hooks)
		}
	}
	return nil
}

// SeesPushes reports whether git would run seconder's hook for a push from this worktree.
// A git server's own pushes need none.
func SeesPushes(ctx context.Context, repo *git.Repo) bool {
	if repo.Root == "" && repo.Bare {
		return true
	}
	hooks, err := repo.HooksFolder(ctx)
	if err != nil {
		return false
	}
	f := folder(hooks)
	slot := f.slot("pre-push")
	return runnable(f.path("pre-push")) && runnable(slot) && strings.HasPrefix(peek(slot), signature)
}

// RunsLFS reports whether the user's own pre-push hook, which runs before seconder's, is seen to call Git LFS.
func RunsLFS(ctx context.Context, repo *git.Repo) bool {
	l := layoutOf(repo)
	paths, err := l.HooksPaths(ctx)
	if err != nil {
		return false
	}
	theirs, _ := l.theirs(paths)
	hook := theirs.path("pre-push")
	if isOurs(theirs.slot("pre-push")) {
		hook = theirs.kept().path("pre-push")
	}
	return runnable(hook) && regexp.MustCompile(`(?m)^\s*git[ -]lfs pre-push`).MatchString(peek(hook))
}

// Jujutsu returns the way past the hooks that a checkout has if jj works in it too, or nil.
func Jujutsu(repo *git.Repo) *Problem {
	if repo.Root == "" || !exists(filepath.Join(repo.Root, ".jj")) {
		return nil
	}
	return &Problem{
		What: "jj git push runs no git hook, so a push that a person makes with it is not gated here",
		Cure: "push with git push or seconder land; only a hook on the git server (seconder init --receive) " +
			"or a required check on the forge gates jj itself, and seconder init --agent NAME refuses it to an agent",
	}
}

// HookProgram returns what the hook that gates pushes calls, or "" when there is no such hook.
func HookProgram(ctx context.Context, repo *git.Repo) string {
	sites, _ := repo.HookSites(ctx)
	for _, site := range sites {
		for _, name := range []string{"pre-push", preReceive} {
			script := peek(folder(site.Hooks).slot(name))
			if strings.HasPrefix(script, signature) {
				return programIn(script)
			}
		}
	}
	return ""
}

func cureFor(site git.HookSite) string {
	switch site.Scope {
	case "worktree":
		return "git -C " + shellQuote(site.Worktree) + " config --worktree --unset core.hooksPath"
	case "command":
		return "take core.hooksPath out of the GIT_CONFIG_* variables in your environment"
	}
	return initAgain
}

func (f folder) inspect(calling []hook, report *Report) {
	for _, h := range calling {
		file, slot := f.path(h.name), f.slot(h.name)
		script := peek(slot)
		program := programIn(script)
		switch {
		case !exists(slot):
			report.found(initAgain, "%s: %s is missing", h.loss, slot)
		case !isOurs(slot):
			report.found(initAgain, "%s: %s is not seconder's hook", h.loss, slot)
		case !runnable(slot):
			report.found(initAgain, "%s: %s is not executable", h.loss, slot)
		case !runnable(file):
			report.found("chmod +x "+shellQuote(file), "%s: %s is not executable", h.loss, file)
		case !h.isSound(script, program):
			report.found(initAgain, "%s was edited, or written by another version of seconder", slot)
		case !runnable(program) && !runnable("seconder"):
			report.found("install seconder again, then run: "+initAgain,
				"every push is refused: the hooks cannot find %s, nor seconder on PATH", program)
		}
	}
}

// inspectForwarding finds the user's hooks that stopped running when core.hooksPath was overridden.
func (l layout) inspectForwarding(ctx context.Context, report *Report) error {
	paths, err := l.HooksPaths(ctx)
	if err != nil {
		return err
	}
	theirs, _ := l.theirs(paths)
	for _, name := range append(usualHooks(), rareHooks()...) {
		if !named(l.calling, name) && runnable(theirs.path(name)) && !runnable(l.own.path(name)) {
			report.found(initAgain, "your hook %s does not run: %s does not pass it on", theirs.path(name), l.own)
		}
	}
	return nil
}

// SameFile reports whether two paths lead to one file or folder that exists.
func SameFile(one, other string) bool {
	a, errA := os.Stat(one)
	b, errB := os.Stat(other)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// runnable takes a path, or the name of a program on PATH.
func runnable(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
