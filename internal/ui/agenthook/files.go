package agenthook

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"seconder/internal/clone/setup"
	"seconder/internal/core/shell"
	"seconder/internal/sys/config"
	"seconder/internal/ui/cmdline"
)

// protect refuses a change to a gate's hooks or ledger, or to the user configuration from a gated repository.
func (c *call) protect(ctx context.Context, i cmdline.Intent) error {
	removes := i.Kind == cmdline.Remove
	here := cmdline.Intent{Dir: c.Dir}
	for _, path := range meanings(i.What) {
		if part := partOfGate(path, removes); part != "" {
			return fmt.Errorf("refused: this would change or remove %s, which %s. %s", i.What, part, personOnly)
		}
		if isGlobalGitConfig(path) && c.gate(ctx, here) != nil {
			return fmt.Errorf("refused: %s can switch off the hooks that hold unreviewed work. "+
				"Change a setting there with git config --global KEY VALUE", i.What)
		}
		if holdsConfig(path, removes) && (c.gate(ctx, i) != nil || c.gate(ctx, here) != nil) {
			return fmt.Errorf("refused: this would change or remove %s, which holds seconder's user configuration, "+
				"and so says who reviews your work. %s", i.What, personOnly)
		}
	}
	return nil
}

// meanings returns the paths that a word can stand for, each as typed and with its links followed.
func meanings(word string) (paths []string) {
	if !filepath.IsAbs(word) {
		return nil
	}
	matches, _ := filepath.Glob(strings.ReplaceAll(word, shell.Unknown, "*"))
	for _, path := range append(matches, word) {
		// Unlike Glob, a shell does not let * stand for .git.
		if strings.Count(path, "/.") <= strings.Count(word, "/.") {
			paths = append(paths, path, followed(path))
		}
	}
	return paths
}

// followed resolves the links in as much of a path as exists.
func followed(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(followed(dir), filepath.Base(path))
	}
	return path
}

// partOfGate says what a path is to a gated repository, or returns "". To delete a whole checkout
// is no way around its gate, so only the git folder and what it holds count.
func partOfGate(path string, whole bool) string {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		inside := strings.TrimPrefix(strings.TrimPrefix(path, dir), "/")
		top, _, _ := strings.Cut(inside, "/")
		switch {
		case (strings.EqualFold(top, "seconder") || (inside == "" && whole)) && setup.Gated(dir):
			return "holds seconder's record of reviews"
		case setup.Guards(inside) && setup.Gated(dir):
			return "seconder's hooks depend on"
		}
	}
	return ""
}

func holdsConfig(path string, whole bool) bool {
	file, err := config.Path()
	if err != nil {
		return false
	}
	for _, form := range []string{file, followed(file), filepath.Join(followed(filepath.Dir(file)), filepath.Base(file))} {
		isItsFolder := path == filepath.Dir(form) && filepath.Base(path) == "seconder"
		isAbove := whole && strings.HasPrefix(form, path+"/")
		if strings.EqualFold(path, form) || isItsFolder || isAbove {
			return true
		}
	}
	return false
}

func isGlobalGitConfig(path string) bool {
	home := os.Getenv("HOME")
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config")
	files := []string{filepath.Join(home, ".gitconfig"), filepath.Join(configHome, "git", "config")}
	return slices.ContainsFunc(files, func(file string) bool { return path == file || path == followed(file) })
}
