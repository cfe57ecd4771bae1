package agenthook

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

var errJujutsu = errors.New("refused: jj git push skips the hooks that hold unreviewed work. " +
	"Push the bookmark with git, as in: git push origin BOOKMARK, " +
	"from the workspace that has a .git folder (jj git colocation enable makes one). " +
	"If the change is held, seconder status says why and what to do")

// behindJujutsu returns a folder in which git finds the repository that jj uses in dir.
// A jj workspace need not be a git checkout.
func behindJujutsu(dir string) string {
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if !isDir(filepath.Join(root, ".jj")) {
			continue
		}
		repo := pointedAt(filepath.Join(root, ".jj", "repo"))
		gitDir := pointedAt(filepath.Join(repo, "store", "git_target"))
		if isDir(gitDir) {
			return strings.TrimSuffix(gitDir, "/.git")
		}
	}
	return dir
}

// pointedAt returns the path that one of jj's files holds, or the path itself where it is no such file.
func pointedAt(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return path
	}
	return absolute(filepath.Dir(path), string(text))
}

// jujutsuAlias asks jj what an alias stands for. It returns nil for a name that is none.
func jujutsuAlias(ctx context.Context, dir, name string) []string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "jj", "--ignore-working-copy", "--color=never", "config", "get", "aliases."+name)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	list, err := cmd.Output()
	if err != nil {
		return nil
	}
	var alias struct{ Args []string }
	if err := toml.Unmarshal(append([]byte("Args = "), list...), &alias); err != nil {
		return nil
	}
	return alias.Args
}
