package setup_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/clone/setup"
	"seconder/internal/sys/git"
)

// standIn takes seconder's place. It logs each call, and refuses a push until the file "admit" exists.
const standIn = `#!/bin/sh
echo "seconder $*" >>"$HOME/log"
[ "$2" != pre-push ] || sed 's/^/seconder read /' >>"$HOME/log"
[ "$2" = commit-msg ] || [ -e "$HOME/admit" ]
`

// usersHook logs its name, arguments and input, and refuses while the file "veto" exists.
const usersHook = `#!/bin/sh
echo "user ${0##*/} $*" >>"$HOME/log"
case $0 in *pre-push*) sed 's/^/user read /' >>"$HOME/log" ;; esac
[ ! -e "$HOME/veto" ]
`

// fixture is a scratch home with a checkout and its remote. Its paths are awkward on purpose.
type fixture struct {
	*testing.T
	home, dir, program string
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{t, home, filepath.Join(home, "my shop's [$x]"), filepath.Join(home, "it's $(here)", "seconder")}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "PATH" && name != "SECONDER_TEST_TOOLS" && name != "CI" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	// PATH must hold no real seconder, which the hooks would fall back on.
	realGit, err := exec.LookPath("git")
	f.check(err)
	f.write(home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n")
	f.check(os.Mkdir(home+"/bin", 0o755))
	f.check(os.Symlink(realGit, home+"/bin/git"))
	t.Setenv("PATH", home+"/bin:/usr/bin:/bin")
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	f.write(f.program, standIn)
	f.check(os.Mkdir(f.dir, 0o755))
	f.sh(`git init -q --bare ~/remote.git && git init -q && git commit -q --allow-empty -m start &&
		git remote add origin ~/remote.git && git push -q origin main`)
	return f
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// write makes a file, from the checkout unless the path is absolute. A script is executable.
func (f fixture) write(path, text string) {
	f.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.dir, path)
	}
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	f.check(os.MkdirAll(filepath.Dir(path), 0o755))
	f.check(os.WriteFile(path, []byte(text), mode))
}

func (f fixture) try(command string) (string, error) {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = f.dir
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (f fixture) sh(command string) string {
	f.Helper()
	out, err := f.try(command)
	if err != nil {
		f.Fatalf("%s: %v\n%s", command, err, out)
	}
	return out
}

func (f fixture) repo() *git.Repo {
	f.Helper()
	repo, err := git.Open(f.Context(), f.dir)
	f.check(err)
	return repo
}

func (f fixture) sound(report setup.Report, err error) setup.Report {
	f.Helper()
	if f.check(err); len(report.Problems) > 0 {
		f.Fatalf("unexpected problems: %+v", report.Problems)
	}
	return report
}

func (f fixture) install() setup.Report {
	f.Helper()
	return f.sound(setup.InstallHooks(f.Context(), f.repo(), f.program))
}

func (f fixture) uninstall() setup.Report {
	f.Helper()
	return f.sound(setup.UninstallHooks(f.Context(), f.repo()))
}

// problem returns the first problem, which must say what.
func (f fixture) problem(what string) setup.Problem {
	f.Helper()
	report, err := setup.InspectHooks(f.Context(), f.repo())
	if f.check(err); len(report.Problems) == 0 || !strings.Contains(report.Problems[0].What, what) {
		f.Fatalf("wanted a problem that says %q, got %+v", what, report.Problems)
	}
	return report.Problems[0]
}

func (f fixture) worktree() fixture {
	f.Helper()
	f.sh("git worktree add -q --detach ~/linked")
	f.dir = f.home + "/linked"
	return f
}

// logged checks that each line is in the log exactly once, and empties the log.
func (f fixture) logged(lines ...string) {
	f.Helper()
	log := f.sh("cat ~/log; : >~/log")
	for _, line := range lines {
		if n := strings.Count("\n"+log, "\n"+line); n != 1 {
			f.Fatalf("wanted %q once in the log, found it %d times:\n%s", line, n, log)
		}
	}
}

// gated checks with a real commit and real pushes that seconder decides, from git's own input.
// theirs names the user's hooks that must run too.
func (f fixture) gated(theirs ...string) {
	f.Helper()
	f.sh("rm -f ~/admit; : >~/log; git commit -q --allow-empty -m change")
	remote, head := f.home+"/remote.git", f.sh("git rev-parse HEAD")
	input := "HEAD " + head + " refs/heads/main " + f.sh("git -C ~/remote.git rev-parse main")
	if out, err := f.try("git push origin HEAD:main"); err == nil {
		f.Fatalf("the push was not refused:\n%s", out)
	}
	lines := []string{"seconder hook commit-msg", "seconder hook post-commit", "seconder hook pre-push -- origin " + remote, "seconder read " + input}
	for _, name := range theirs {
		if lines = append(lines, "user "+name); name == "pre-push" {
			lines = append(lines, "user read "+input)
		}
	}
	f.logged(lines...)
	f.sh("touch ~/admit; git push -q origin HEAD:main")
}

// snapshot describes every file that an install could touch.
func (f fixture) snapshot() map[string]string {
	f.Helper()
	files := map[string]string{}
	f.check(filepath.WalkDir(f.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			text, _ := os.ReadFile(path)
			content = string(text)
		}
		files[path] = info.Mode().String() + " " + content
		return nil
	}))
	return files
}

func (f fixture) unchanged(before map[string]string) {
	f.Helper()
	after := f.snapshot()
	all := maps.Clone(before)
	maps.Copy(all, after)
	for path := range all {
		if before[path] != after[path] {
			f.Errorf("%s was %.300q and is %.300q", path, before[path], after[path])
		}
	}
}

// lifecycle checks every promise of an install in the repository as it stands.
// inLinked names the user's hooks that a new worktree has too.
func (f fixture) lifecycle(theirs, inLinked []string) {
	f.Helper()
	status := f.sh("git status --porcelain --ignored")
	before := f.snapshot()
	f.problem("not gated")
	f.install()
	installed := f.snapshot()
	if again := f.install(); len(again.Done) > 0 {
		f.Errorf("a second install did %q", again.Done)
	}
	f.unchanged(installed)
	f.uninstall()
	f.unchanged(before)

	f.install()
	if now := f.sh("git status --porcelain --ignored"); now != status {
		f.Errorf("the checkout's status went from %q to %q", status, now)
	}
	f.gated(theirs...)
	linked := f.worktree()
	linked.gated(inLinked...)
	f.sound(setup.InspectHooks(f.Context(), linked.repo()))
}
