// Package setup puts seconder's hooks into a repository beside whatever hooks it has, takes them
// out again, and says where they would not run. It writes only inside the common git folder.
package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"seconder/internal/sys/git"
)

// Report says what a call changed, and what is wrong after it. Neither list is nil.
type Report struct {
	Done     []string  `json:"done"`
	Problems []Problem `json:"problems"`
}

// Problem is a way in which the hooks fall short, with its cure.
type Problem struct {
	What string `json:"what"`
	Cure string `json:"cure"`
}

func newReport() Report { return Report{Done: []string{}, Problems: []Problem{}} }

func (r *Report) did(format string, args ...any) {
	r.Done = append(r.Done, fmt.Sprintf(format, args...))
}

func (r *Report) found(cure, format string, args ...any) {
	p := Problem{What: fmt.Sprintf(format, args...), Cure: cure}
	if !slices.Contains(r.Problems, p) {
		r.Problems = append(r.Problems, p)
	}
}

const (
	// ownName is the folder that core.hooksPath is pointed at. hook.sh knows it too.
	ownName  = "seconder-hooks"
	override = ownName + "/config"
)

// layout is the two folders that seconder's scripts can be in.
type layout struct {
	*git.Repo
	// standard is git's own folder. It is used where it can be, since lefthook and pre-commit refuse to
	// install once core.hooksPath is set.
	standard folder
	// own is for when git's folder is switched off, or is a link to files that others use.
	own folder
	// calling are the hooks that call seconder, the gate first.
	calling []hook
}

func layoutOf(repo *git.Repo) layout {
	return layout{
		Repo:     repo,
		standard: folder(filepath.Join(repo.CommonDir, "hooks")),
		own:      folder(filepath.Join(repo.CommonDir, ownName)),
		calling:  hooks(),
	}
}

// InstallHooks makes git call "program hook NAME" in every worktree, and keeps the existing hooks
// running. It also repairs an earlier install. Done is empty when all was in place.
func InstallHooks(ctx context.Context, repo *git.Repo, program string) (Report, error) {
	return layoutOf(repo).installHooks(ctx, program)
}

func (l layout) installHooks(ctx context.Context, program string) (Report, error) {
	report := newReport()
	if program == "" || strings.Contains(program, "\n") {
		return report, fmt.Errorf("a hook cannot call %q; install seconder at a path without line breaks", program)
	}
	if err := l.locked(ctx, func() error { return l.install(ctx, program, &report) }); err != nil {
		return report, fmt.Errorf("install the hooks: %w; check that you can write in %s, then run seconder init again",
			err, l.CommonDir)
	}
	err := l.inspect(ctx, &report)
	return report, err
}

// UninstallHooks removes seconder's hooks and puts back what was there before.
func UninstallHooks(ctx context.Context, repo *git.Repo) (Report, error) {
	l, report := layoutOf(repo), newReport()
	err := l.locked(ctx, func() error {
		if err := l.clearOwn(ctx, &report); err != nil {
			return err
		}
		if script := l.standard.handWritten(); script != "" {
			report.found("take that line out", "%s is not seconder's, and still calls seconder hook pre-receive", script)
		}
		return l.clearStandard(&report)
	})
	if err != nil {
		return report, fmt.Errorf("remove the hooks: %w; check that you can write in %s, then run seconder uninstall again",
			err, repo.CommonDir)
	}
	return report, nil
}

// locked keeps a second init from taking the first one's script for the user's hook.
func (l layout) locked(ctx context.Context, do func() error) error {
	lock := flock.New(l.CommonDir, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	// Some network file systems cannot lock a folder, which is no reason to go without hooks.
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil && ctx.Err() != nil {
		return err
	}
	return do()
}

func (l layout) install(ctx context.Context, program string, report *Report) error {
	if strings.Contains(program, "/") {
		absolute, err := filepath.Abs(program)
		if err != nil {
			return err
		}
		program = absolute
	}
	if err := removeIfThere(filepath.Join(l.CommonDir, declinedName)); err != nil {
		return err
	}
	paths, err := l.HooksPaths(ctx)
	if err != nil {
		return err
	}
	theirs, configured := l.theirs(paths)
	// husky sets core.hooksPath at the first npm install, which may be still to come.
	expectHusky := l.Root != "" && exists(filepath.Join(l.Root, ".husky"))
	if !configured && !expectHusky && !l.standardIsLink() {
		if err := l.standard.install(l.calling, program, report); err != nil {
			return err
		}
		return l.clearOwn(ctx, report)
	}

	if err := l.own.install(l.ownHooks(theirs), program, report); err != nil {
		return err
	}
	if len(paths) == 0 || paths[len(paths)-1] != string(l.own) || !l.movable() || !l.knowsPlace() {
		if err := l.point(ctx); err != nil {
			return err
		}
		report.did("pointed core.hooksPath at %s, whose hooks also run those in %s", l.own, theirs)
	}
	return l.clearStandard(report)
}

// ownHooks lists the scripts of the own folder: those that call seconder, and those that only run the user's hooks.
func (l layout) ownHooks(theirs folder) []hook {
	list, usual := slices.Clone(l.calling), usualHooks()
	if named(list, preReceive) {
		usual = append(usual, "update", "post-receive", "post-update")
	} else {
		// It is how a worktree that is added at another place gets its hooks.
		list = append(list, hook{name: "post-checkout", role: note})
	}
	for _, name := range slices.Concat(usual, theirs.rare()) {
		if !named(list, name) {
			list = append(list, hook{name: name, role: forward})
		}
	}
	return list
}

// theirs returns the folder that git would use without seconder, and whether core.hooksPath names it.
func (l layout) theirs(hooksPaths []string) (f folder, configured bool) {
	for _, path := range slices.Backward(hooksPaths) {
		if filepath.Base(path) == ownName {
			continue
		}
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			path = filepath.Join(os.Getenv("HOME"), rest)
		} else if !filepath.IsAbs(path) {
			dir, _ := l.Where()
			path = filepath.Join(dir, path)
		}
		return folder(path), true
	}
	return l.standard, false
}

// rare returns those of rareHooks that the folder has.
func (f folder) rare() []string {
	return slices.DeleteFunc(rareHooks(), func(name string) bool { return !runnable(f.path(name)) })
}

func (l layout) standardIsLink() bool {
	_, err := os.Readlink(string(l.standard))
	return err == nil
}

func (l layout) clearStandard(report *Report) error {
	if l.standardIsLink() {
		return nil
	}
	return l.standard.uninstall(report)
}

func (l layout) clearOwn(ctx context.Context, report *Report) error {
	dropped, err := l.DropHooksOverride(ctx, override)
	if err != nil {
		return err
	}
	if dropped {
		report.did("gave core.hooksPath back")
	}
	if err := l.forgetPlaces(); err != nil {
		return err
	}
	if err := l.own.uninstall(report); err != nil {
		return err
	}
	left, err := l.own.names()
	if err != nil {
		return err
	}
	if len(left) == 0 {
		return removeIfThere(string(l.own))
	}
	report.found("install them again with the tool that wrote them, then delete that folder",
		"hooks that are not seconder's no longer run: %s in %s", strings.Join(left, ", "), l.own)
	return nil
}
