package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// includeKey always applies. Unlike include.path it gets a section of its own, at the end of the file.
const includeKey = "includeIf.gitdir:**.path"

// HooksPaths returns each core.hooksPath that holds for all worktrees, weakest first.
func (r *Repo) HooksPaths(ctx context.Context) ([]string, error) {
	out, err := r.run(ctx, "config", "-z", "--show-scope", "--get-all", "core.hooksPath")
	if err != nil && exitCode(err) != 1 {
		return nil, err
	}
	var paths []string
	for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[2:] {
		if scope := fields[0]; scope != "worktree" && scope != "command" {
			paths = append(paths, fields[1])
		}
	}
	return paths, nil
}

// SetHooksPath sets core.hooksPath in file, a path from CommonDir.
func (r *Repo) SetHooksPath(ctx context.Context, file, hooks string) error {
	_, err := r.run(ctx, "config", "--file", filepath.Join(r.CommonDir, file), "core.hooksPath", hooks)
	return err
}

// IncludeHere makes file, a path from CommonDir, include a neighbour in every worktree, for as long
// as the repository is found at its present path.
func (r *Repo) IncludeHere(ctx context.Context, file, neighbour string) error {
	here := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(r.CommonDir)
	for _, gitDir := range []string{here, here + "/worktrees/*"} {
		_, err := r.run(ctx, "config", "--file", filepath.Join(r.CommonDir, file), "includeIf.gitdir:"+gitDir+".path", neighbour)
		if err != nil {
			return err
		}
	}
	return nil
}

// HooksFolder returns where git looks for the hooks of this worktree.
func (r *Repo) HooksFolder(ctx context.Context) (string, error) {
	hooks, err := r.run(ctx, "rev-parse", "--git-path", "hooks")
	if !filepath.IsAbs(hooks) {
		hooks = filepath.Join(r.dir, hooks)
	}
	return hooks, err
}

// OverrideHooksPath makes the repository's configuration include file, a path from CommonDir, last.
// So the core.hooksPath there also beats a later "git config core.hooksPath".
func (r *Repo) OverrideHooksPath(ctx context.Context, file string) error {
	if _, err := r.DropHooksOverride(ctx, file); err != nil {
		return err
	}
	_, err := r.run(ctx, "config", "--local", "--add", includeKey, file)
	return err
}

// DropHooksOverride stops including file, and reports whether it was included.
func (r *Repo) DropHooksOverride(ctx context.Context, file string) (bool, error) {
	const noSuchKey = 5
	_, err := r.run(ctx, "config", "--local", "--fixed-value", "--unset-all", includeKey, file)
	if exitCode(err) == noSuchKey {
		return false, nil
	}
	return err == nil, err
}

// HookSite is where git looks for the hooks of one worktree.
type HookSite struct {
	Worktree, Hooks string
	// Scope is where core.hooksPath is set: system, global, local, worktree or command, or empty.
	Scope string
}

// HookSites asks git in each worktree that is on disk.
func (r *Repo) HookSites(ctx context.Context) ([]HookSite, error) {
	list, err := r.run(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	var sites []HookSite
	for field := range strings.SplitSeq(list, "\x00") {
		dir, isWorktree := strings.CutPrefix(field, "worktree ")
		if !isWorktree {
			continue
		}
		// The first is the main one, which has no .git when it is bare or a submodule.
		linked := len(sites) > 0
		if linked {
			if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
				continue
			}
		}
		at := execEnv{dir, Elsewhere(r.env)}
		hooks, err := at.run(ctx, "rev-parse", "--git-path", "hooks")
		if exitCode(err) > 0 && linked {
			continue // Git cannot push from there either.
		}
		if err != nil {
			return nil, err
		}
		if !filepath.IsAbs(hooks) {
			hooks = filepath.Join(dir, hooks)
		}
		setting, err := at.run(ctx, "config", "--show-scope", "--get", "core.hooksPath")
		if err != nil && exitCode(err) != 1 {
			return nil, err
		}
		scope, _, _ := strings.Cut(setting, "\t")
		sites = append(sites, HookSite{Worktree: dir, Hooks: hooks, Scope: scope})
	}
	return sites, nil
}
