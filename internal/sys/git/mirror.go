package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// OpenMirror opens a bare copy of another repository's branches, and makes it if need be. It never
// drops an object, since a record may name a commit that a forced push has taken away.
func OpenMirror(dir, format string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, "HEAD")); err != nil {
		if err := initRepository(dir, format, "bare = true\n[gc]\npruneExpire = never\nautoDetach = false"); err != nil {
			return nil, err
		}
	}
	env := append(Elsewhere(os.Environ()), "GIT_DIR="+dir, "GIT_NO_REPLACE_OBJECTS=1", "GIT_TERMINAL_PROMPT=0")
	at := execEnv{dir: dir, env: env}
	return &Repo{execEnv: at, GitDir: dir, CommonDir: dir, objects: filepath.Join(dir, "objects"), format: format}, nil
}

// Mirror fetches every branch of a repository, and returns their tips by their full names.
func (r *Repo) Mirror(ctx context.Context, url string) (map[string]string, error) {
	lock := flock.New(filepath.Join(r.GitDir, "mirror.lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	_, err := r.run(ctx, "fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--", url,
		"+refs/heads/*:refs/heads/*")
	if err != nil {
		return nil, err
	}
	out, err := r.run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads")
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		tips[name] = id
	}
	return tips, err
}

// Probe asks a repository for its default branch and the tips of the named refs, with no clone of it.
func Probe(ctx context.Context, url string, refs ...string) (Listing, error) {
	nowhere := &Repo{execEnv: execEnv{dir: "/", env: Elsewhere(os.Environ())}}
	return nowhere.ListRemote(ctx, url, refs...)
}
