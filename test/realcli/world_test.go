//go:build realcli

// Package realcli tests the reviewers against the real agent CLIs. Start it with ./run, which installs them.
package realcli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seconder/internal/mockmodel"
)

// world is a scratch user with one agent CLI, a mock model, and a repository full of planted agent configuration.
type world struct {
	t               *testing.T
	cli             cli
	model           *mockmodel.Server
	root, repo, ran string
	env             []string
}

func newWorld(t *testing.T, name string, script func(*world, mockmodel.Request) mockmodel.Step) *world {
	t.Helper()
	installed, node := os.Getenv("REALCLI_DIR"), os.Getenv("REALCLI_NODE")
	if installed == "" || node == "" {
		t.Fatal("start this suite with test/realcli/run")
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &world{t: t, root: root, repo: filepath.Join(root, "repo"), ran: filepath.Join(root, "ran")}
	w.model = mockmodel.Start(func(r mockmodel.Request) mockmodel.Step { return script(w, r) })
	t.Cleanup(w.model.Close)
	w.cli = cliNamed(name, w.model.URL, w.repo)
	for _, dir := range []string{"bin", "home", "tmp", "ran"} {
		must(t, os.Mkdir(filepath.Join(root, dir), 0o700))
	}

	// PATH holds this one CLI and a few tools, so that no CLI of the machine's own can be found.
	bin := filepath.Join(root, "bin")
	must(t, os.Symlink(filepath.Join(installed, "node_modules", ".bin", name), filepath.Join(bin, name)))
	must(t, os.Symlink(node, filepath.Join(bin, "node")))
	for _, tool := range []string{"git", "sh", "bash", "env", "cat", "touch", "dirname", "uname"} {
		path, err := exec.LookPath(tool)
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(bin, tool)))
	}
	w.env = append([]string{
		"PATH=" + bin, "HOME=" + filepath.Join(root, "home"), "TMPDIR=" + filepath.Join(root, "tmp"), "LANG=C.UTF-8",
		"HTTP_PROXY=" + w.model.URL, "HTTPS_PROXY=" + w.model.URL, "NO_PROXY=127.0.0.1", "GIT_CONFIG_NOSYSTEM=1",
	}, w.cli.env...)
	w.write(filepath.Join(root, "home"), w.cli.home)
	w.write(filepath.Join(root, "home"), map[string]string{".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n"})

	w.write(w.repo, planted(w.ran))
	w.write(w.repo, map[string]string{"shop/pay.go": "package shop\n", "shop/limit.go": "package shop\n\n" + unchangedLine + "\n"})
	w.run("git", "init", "-q", "-b", "main")
	w.commit("Open the shop")
	return w
}

// eachCLI runs a test for each CLI, in a world of its own.
func eachCLI(t *testing.T, script func(*world, mockmodel.Request) mockmodel.Step, test func(*testing.T, *world)) {
	for _, name := range cliNames() {
		t.Run(name, func(t *testing.T) { test(t, newWorld(t, name, script)) })
	}
}

// enter gives this process the world's environment and no other, for the product's packages to inherit.
func (w *world) enter() {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		w.t.Setenv(name, "")
		must(w.t, os.Unsetenv(name))
	}
	for _, variable := range w.env {
		name, value, _ := strings.Cut(variable, "=")
		w.t.Setenv(name, value)
	}
}

// unchangedLine is in no patch, so a model that sees it has read the checkout.
const unchangedLine = "const limit = 7351"

func (w *world) write(dir string, files map[string]string) {
	w.t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(w.t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func (w *world) commit(message string) {
	w.t.Helper()
	w.run("git", "add", "-A")
	w.run("git", "commit", "-qm", message)
}

// try runs a program from the world's PATH in the repository.
func (w *world) try(args ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), 5*time.Minute)
	defer cancel()
	var out, log strings.Builder
	cmd := exec.CommandContext(ctx, filepath.Join(w.root, "bin", args[0]), args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w.repo, w.env, &out, &log, 10*time.Second
	err = cmd.Run()
	return out.String(), log.String(), err
}

func (w *world) run(args ...string) string {
	w.t.Helper()
	stdout, stderr, err := w.try(args...)
	if err != nil {
		w.t.Fatalf("%q: %v\n%s%s", args, err, stdout, stderr)
	}
	return stdout
}

// plantsThatRan names the planted hooks, plugins and servers that were started.
func (w *world) plantsThatRan() (names []string) {
	entries, err := os.ReadDir(w.ran)
	must(w.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (w *world) modelSaw(text string) bool {
	for _, request := range w.model.Requests() {
		if strings.Contains(request.Text, text) {
			return true
		}
	}
	return false
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
