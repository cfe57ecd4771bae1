//go:build realcli

// Package realcli tests seconder with the real agent CLIs as reviewers and as authors. Start it with ./run, which installs them.
package realcli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seconder/test/mockmodel"
	"seconder/test/world"
)

func TestMain(m *testing.M) { world.Main(m) }

// machine is a world with one real CLI, its mock model, and a repository full of planted agent configuration.
type machine struct {
	*world.World
	t     *testing.T
	cli   cli
	model *mockmodel.Server
	// author is a stand-in with the markers of the CLI that reviews, as for someone with one subscription.
	author *world.Actor
	// attach are the flags that join a CLI to its running server.
	attach []string
}

type script func(*machine, mockmodel.Request) mockmodel.Step

// unchangedLine is in no patch, so a model that sees it has read the checkout.
const unchangedLine = "const limit = 7351"

// eachCLI runs a test for each CLI, on a machine of its own.
func eachCLI(t *testing.T, model script, test func(*testing.T, *machine)) {
	for _, name := range cliNames() {
		t.Run(name, func(t *testing.T) { test(t, newMachine(t, name, model)) })
	}
}

// installCLI returns a machine with no repository yet.
func installCLI(t *testing.T, name string, model script) *machine {
	t.Helper()
	installed, node := os.Getenv("REALCLI_DIR"), os.Getenv("REALCLI_NODE")
	if installed == "" || node == "" {
		t.Fatal("start this suite with test/realcli/run")
	}
	m := &machine{World: world.New(t), t: t}
	m.model = mockmodel.Start(func(r mockmodel.Request) mockmodel.Step { return model(m, r) })
	t.Cleanup(m.model.Close)
	m.cli = cliNamed(name, m.model.URL, m.Repo)

	must(t, os.Symlink(filepath.Join(installed, "node_modules", ".bin", name), filepath.Join(m.Bin, name)))
	must(t, os.Symlink(node, filepath.Join(m.Bin, "node")))
	// As a proxy the mock refuses everything, which keeps the CLI off the network.
	m.Env = slices.Concat(m.Env, m.cli.env, []string{"HTTP_PROXY=" + m.model.URL, "HTTPS_PROXY=" + m.model.URL, "NO_PROXY=127.0.0.1"})
	m.Write(m.Home, m.cli.home)
	return m
}

func newMachine(t *testing.T, name string, model script) *machine {
	t.Helper()
	m := installCLI(t, name, model)
	// Without a model to name, the CLI has to be found with nothing configured.
	config := ""
	if m.cli.model != "" {
		config = fmt.Sprintf("reviewers: {%s: {model: %s}}\n", name, m.cli.model)
	}
	must(t, os.WriteFile(m.Config, []byte(config), 0o600))

	must(t, os.Mkdir(m.Path("ran"), 0o700))
	files := planted(m.Path("ran"))
	files["shop/pay.go"], files["shop/limit.go"] = "package shop\n", "package shop\n\n"+unchangedLine+"\n"
	m.Start(world.Options{Files: files})
	m.author = m.Agent(name, "author")
	return m
}

// plantsThatRan names the planted hooks, plugins and servers that were started.
func (m *machine) plantsThatRan() (names []string) {
	entries, err := os.ReadDir(m.Path("ran"))
	must(m.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (m *machine) modelSaw(text string) bool {
	return slices.ContainsFunc(m.model.Requests(), func(r mockmodel.Request) bool { return strings.Contains(r.Text, text) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
