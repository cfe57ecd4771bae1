package git_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"seconder/internal/sys/git"
)

// clone is a real repository in a temporary folder.
type clone struct {
	t   *testing.T
	dir string
}

// newClone makes an empty repository, and hides the developer's own git settings from the test.
func newClone(t *testing.T, initFlags ...string) clone {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	home := clone{t, folder(t)}
	home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n")
	t.Setenv("HOME", home.dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	// Git splits lists of folders at colons, and reads quotes in them.
	c := clone{t, filepath.Join(folder(t), `a "shop": é`)}
	home.git(append([]string{"init", "-q", "-b", "main", "--template=", c.dir}, initFlags...)...)
	return c
}

func folder(t *testing.T) string { return must(filepath.EvalSymlinks(t.TempDir()))(t) }

// must unwraps a result, as in must(os.Getwd())(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		succeeds(t, err)
		return value
	}
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one that says %q", err, want)
	}
}

func (c clone) feed(stdin string, args ...string) string {
	c.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = c.dir, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("git %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (c clone) git(args ...string) string {
	c.t.Helper()
	return c.feed("", args...)
}

func (c clone) path(name string) string { return filepath.Join(c.dir, name) }

// write takes each file as its path and then its content.
func (c clone) write(files ...string) {
	c.t.Helper()
	for ; len(files) > 0; files = files[2:] {
		succeeds(c.t, os.MkdirAll(filepath.Dir(c.path(files[0])), 0o755))
		succeeds(c.t, os.WriteFile(c.path(files[0]), []byte(files[1]), 0o644))
	}
}

func (c clone) commit(subject string, files ...string) string {
	c.t.Helper()
	c.write(files...)
	c.git("add", "-A")
	c.git("commit", "-q", "--allow-empty", "-m", subject)
	return c.git("rev-parse", "HEAD")
}

func (c clone) tree(commit string) string { return c.git("rev-parse", commit+"^{tree}") }

func (c clone) cloned(flags ...string) clone {
	c.t.Helper()
	to := clone{c.t, filepath.Join(folder(c.t), "clone")}
	c.git(append([]string{"clone", "-q", "--no-local", c.dir, to.dir}, flags...)...)
	return to
}

// forget resets the branch to a commit, and has git delete all that came after it.
func (c clone) forget(back string) {
	c.git("reset", "-q", "--hard", back)
	c.git("update-ref", "-d", "ORIG_HEAD")
	c.git("reflog", "expire", "--expire=now", "--all")
	c.git("gc", "-q", "--prune=now")
}

func (c clone) open() *git.Repo {
	c.t.Helper()
	return must(git.Open(c.t.Context(), c.dir))(c.t)
}

func (c clone) store() *git.Store { return c.openStore(true) }

func (c clone) openStore(create bool) *git.Store {
	c.t.Helper()
	repo := c.open()
	s := must(repo.OpenStore(filepath.Join(repo.CommonDir, "seconder", "store.git"), create))(c.t)
	c.t.Cleanup(func() { succeeds(c.t, s.Close()) })
	return s
}

// contents returns the regular files under dir, except those in a folder called skip.
func contents(t *testing.T, dir, skip string) map[string]string {
	t.Helper()
	files := map[string]string{}
	succeeds(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == skip {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			files[strings.TrimPrefix(path, dir+"/")] = string(must(os.ReadFile(path))(t))
		}
		return err
	}))
	return files
}

// eachFormat runs a test in a SHA-1 and in a SHA-256 repository.
func eachFormat(t *testing.T, test func(*testing.T, clone)) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) { test(t, newClone(t, "--object-format="+format)) })
	}
}
