package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is the user's repository as it stood when it was opened. Its paths are absolute.
type Repo struct {
	execEnv
	// Root is the top of the work tree, or empty in a bare repository.
	Root      string
	Bare      bool
	GitDir    string
	CommonDir string
	// Head is the commit that is checked out, or empty before the first commit.
	Head string
	// Branch is the full name of the branch that is checked out, or empty when HEAD is detached.
	Branch string

	objects string
	format  string
	index   string
	shallow bool
}

// Open finds the repository that holds dir. An empty dir means the one that git itself would
// use here, which in a hook is the one that the environment names.
func Open(ctx context.Context, dir string) (*Repo, error) {
	at := execEnv{dir: dir, env: os.Environ()}
	if dir != "" {
		if !isFolder(dir) {
			return nil, fmt.Errorf("%s is not a folder; name a git checkout", dir)
		}
		at.env = Elsewhere(at.env)
	}
	ask := []string{"rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--git-path", "objects",
		"--git-path", "index", "--show-object-format", "--is-shallow-repository", "--is-inside-work-tree"}
	heads := []string{"--revs-only", "HEAD", "--symbolic-full-name", "HEAD"}
	out, err := at.run(ctx, slices.Concat(ask, []string{"--show-toplevel"}, heads)...)
	if exitCode(err) > 0 {
		// Without a work tree git refuses to name its top.
		out, err = at.run(ctx, slices.Concat(ask, []string{"--is-bare-repository"}, heads)...)
	}
	if exitCode(err) > 0 {
		return nil, fmt.Errorf("%w; run seconder in a git checkout, or name one with -C DIR", err)
	}
	if err != nil {
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) < 8 || (lines[5] != "true" && lines[5] != "false") {
		return nil, errors.New("cannot read where the repository is; " +
			"seconder needs git 2.39 or newer, and a path without line breaks")
	}
	// The lines answer the questions in order. The eighth is the top of the work tree, or says whether the repository is bare.
	r := &Repo{
		GitDir:    lines[0],
		CommonDir: lines[1],
		objects:   lines[2],
		index:     lines[3],
		format:    lines[4],
		shallow:   lines[5] == "true",
		Bare:      lines[7] == "true",
	}
	r.env = append(Elsewhere(at.env), "GIT_DIR="+r.GitDir, "GIT_NO_REPLACE_OBJECTS=1")
	if filepath.IsAbs(lines[7]) {
		r.Root = lines[7]
		r.env = append(r.env, "GIT_WORK_TREE="+r.Root)
	}
	r.dir = cmp.Or(r.Root, r.GitDir)
	if len(lines) > 8 {
		r.Head = lines[8]
	}
	if len(lines) > 9 {
		r.Branch = lines[9]
	} else {
		// Before the first commit, rev-parse cannot name the branch.
		r.Branch, err = r.run(ctx, "symbolic-ref", "-q", "HEAD")
		if err != nil && exitCode(err) != 1 {
			return nil, err
		}
	}
	if r.Branch == "HEAD" {
		r.Branch = ""
	}
	return r, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return info.IsDir()
}

// Where returns the directory and environment in which another process finds this repository.
func (r *Repo) Where() (dir string, env []string) { return r.dir, slices.Clone(r.env) }

// Version returns the version of git, as in "2.39.5".
func Version(ctx context.Context) (string, error) {
	out, err := execEnv{}.run(ctx, "version")
	return strings.TrimPrefix(out, "git version "), err
}
