package setup

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"seconder/internal/sys/git"
)

// One repository can be found at several paths, as on a host and in a container, and git has no way to spell
// core.hooksPath from the git folder. So the override first gives a relative path, which holds in the main
// worktree at any place. Then, for each place where the repository has been seen, it includes a file with the
// absolute path, which holds in every worktree there.

// placeFile is the file for this place, from the common git folder.
func (l layout) placeFile() string {
	sum := sha256.Sum256([]byte(l.CommonDir))
	return fmt.Sprintf("%s-%x", override, sum[:6])
}

// fromMain returns the own folder as a path from where the main worktree runs its hooks.
func (l layout) fromMain() string {
	if filepath.Base(l.CommonDir) == ".git" {
		return ".git/" + ownName
	}
	if l.GitDir != l.CommonDir {
		return "./" + ownName
	}
	path, err := filepath.Rel(l.Root, string(l.own))
	if err != nil {
		return "./" + ownName
	}
	return path
}

// movable reports whether the override begins with a relative path.
func (l layout) movable() bool {
	_, path, found := strings.Cut(peek(filepath.Join(l.CommonDir, override)), "hooksPath = ")
	return found && !filepath.IsAbs(strings.TrimPrefix(path, `"`))
}

// knowsPlace reports whether the override includes the file for this place, and that file is there.
func (l layout) knowsPlace() bool {
	includes := strings.Count(peek(filepath.Join(l.CommonDir, override)), filepath.Base(l.placeFile()))
	return includes == 2 && exists(filepath.Join(l.CommonDir, l.placeFile()))
}

// point makes git use the own folder.
func (l layout) point(ctx context.Context) error {
	if !l.movable() {
		if err := l.SetHooksPath(ctx, override, l.fromMain()); err != nil {
			return err
		}
	}
	if err := l.notePlace(ctx); err != nil {
		return err
	}
	return l.OverrideHooksPath(ctx, override)
}

func (l layout) notePlace(ctx context.Context) error {
	if err := l.SetHooksPath(ctx, l.placeFile(), string(l.own)); err != nil {
		return err
	}
	return l.IncludeHere(ctx, override, filepath.Base(l.placeFile()))
}

// NotePlace makes the hooks run in all worktrees at the path where the repository is now. Where they do already, it runs no git.
func NotePlace(ctx context.Context, repo *git.Repo) error {
	l := layoutOf(repo)
	if !l.movable() || l.knowsPlace() {
		return nil
	}
	return l.locked(ctx, func() error { return l.notePlace(ctx) })
}

// forgetPlaces removes the override and the files that it includes.
func (l layout) forgetPlaces() error {
	names, err := l.own.names()
	if err != nil {
		return err
	}
	base := filepath.Base(override)
	for _, name := range names {
		if name != base && !strings.HasPrefix(name, base+"-") {
			continue
		}
		if err := removeIfThere(l.own.path(name)); err != nil {
			return err
		}
	}
	return nil
}
