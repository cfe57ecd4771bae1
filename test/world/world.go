// Package world gives a test a scratch home, a remote, a checkout, scripted reviewers, and agents
// and a person to act in them, all around the real seconder binary and the real git.
// Whatever cannot be done fails the test, so call it from the test's own goroutine.
package world

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Patience is how long a command or a condition may take before the test fails as stuck.
const Patience = 2 * time.Minute

// Pay is the one file, pay.go, that main holds at the start.
const Pay = "package shop\n\nfunc Pay(total int) int {\n\treturn total\n}\n"

// T is what a World needs of a *testing.T, a *testing.B or a *rapid.T.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Files maps paths to their content.
type Files map[string]string

// World is one test's machine. All its paths are absolute.
type World struct {
	// Root holds everything else. Repo is the gated clone of Remote; both exist after Start.
	Root, Repo, Remote string
	// Home is $HOME, and Config the user configuration in it.
	Home, Config string
	// Bin is first on PATH, and empty until a test puts a program there.
	Bin string
	// Env is the whole environment of each command, apart from an agent's markers.
	Env []string

	t         T
	tools     string
	reviewers []*Reviewer
	agents    map[string]*agent
}

// New returns an empty world that ends with the test.
func New(t T) *World {
	t.Helper()
	root, err := os.MkdirTemp(os.Getenv(scratchVar), "world-")
	if err != nil {
		t.Fatalf("make the world's folder: %v", err)
	}
	t.Cleanup(func() { removeAll(root) })
	return NewIn(t, root)
}

// NewIn is New in a folder that the caller removes.
func NewIn(t T, root string) *World {
	t.Helper()
	w := &World{t: t, agents: map[string]*agent{}}
	var err error
	w.tools, err = tools()
	w.check(err)
	w.Root, err = filepath.EvalSymlinks(root)
	w.check(err)
	w.Repo, w.Remote, w.Home, w.Bin = w.Path("shop"), w.Path("remote.git"), w.Path("home"), w.Path("bin")
	w.Config = w.Path("home/.config/seconder/config.yml")
	for _, dir := range []string{w.Bin, w.Path(".tmp"), w.Path(".jobs"), filepath.Dir(w.Config)} {
		w.check(os.MkdirAll(dir, 0o755))
	}
	w.Write(w.Home, Files{".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"})
	w.Env = []string{
		"PATH=" + w.Bin + ":" + w.tools, "HOME=" + w.Home, "TMPDIR=" + w.Path(".tmp"),
		"LANG=C.UTF-8", "TERM=dumb", "NO_COLOR=1", "GIT_CONFIG_NOSYSTEM=1",
	}
	for _, name := range []string{"SECONDER_TEST_TOOLS", "GOCOVERDIR"} {
		if value := os.Getenv(name); value != "" {
			w.Env = append(w.Env, name+"="+value)
		}
	}
	return w
}

// Options vary how a world starts.
type Options struct {
	// Policy is committed as .seconder.yml, and Files beside pay.go.
	Policy string
	Files  Files
	// NoInit leaves seconder init to the test.
	NoInit bool
}

// Start publishes main, clones it, runs seconder init and switches to the branch "work".
// It adds the reviewer "rev" of the vendor "acme" unless the test has added one or written Config.
// It returns the author, a Claude session.
func (w *World) Start(o Options) *Actor {
	w.t.Helper()
	if _, err := os.Stat(w.Config); err != nil {
		w.AddReviewer("rev", "acme")
	}
	files := Files{"pay.go": Pay}
	maps.Copy(files, o.Files)
	if o.Policy != "" {
		files[".seconder.yml"] = o.Policy
	}
	w.Write(w.Path("other"), files)
	w.Process().In(w.Root).Sh(`git init -q --bare --template= remote.git && cd other && git init -q --template= &&
		git add -A && git commit -qm start && git remote add origin ../remote.git && git push -q origin main &&
		cd .. && git clone -q remote.git shop && git -C shop switch -qc work`).Exits(0)
	if !o.NoInit {
		w.Process().Run("seconder", "init").Exits(0)
	}
	return w.Agent("claude", "author")
}

// Upstream moves the remote's main by one commit, made in another clone that has no gate.
func (w *World) Upstream(files Files) {
	w.t.Helper()
	other := w.Process().In(w.Path("other"))
	other.Sh("git fetch -q origin main && git reset -q --hard FETCH_HEAD").Exits(0)
	w.Write(other.Dir, files)
	other.Sh("git add -A && git commit -qm upstream && git push -q origin main").Exits(0)
}

// Tip returns the commit at the remote's main.
func (w *World) Tip() string {
	w.t.Helper()
	return w.Process().In(w.Remote).Git("rev-parse", "refs/heads/main")
}

// Path returns the absolute form of a path under Root.
func (w *World) Path(name string) string { return filepath.Join(w.Root, name) }

// Write puts files under dir. One that starts with "#!" is executable.
func (w *World) Write(dir string, files Files) {
	w.t.Helper()
	for name, text := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		w.check(os.MkdirAll(filepath.Dir(path), 0o755))
		w.check(os.WriteFile(path, []byte(text), mode))
	}
}

// Until waits for done to report true. what completes "waited for ...".
func (w *World) Until(what string, done func() bool) {
	w.t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited %v for %s", Patience, what)
		}
		time.Sleep(pause)
	}
}

// Reviewer returns the scripted reviewer of that name, or for "" the first.
func (w *World) Reviewer(name string) *Reviewer {
	w.t.Helper()
	i := slices.IndexFunc(w.reviewers, func(r *Reviewer) bool { return r.Name == cmp.Or(name, r.Name) })
	if i < 0 {
		w.t.Fatalf("there is no scripted reviewer %q", name)
	}
	return w.reviewers[i]
}

func (w *World) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}
