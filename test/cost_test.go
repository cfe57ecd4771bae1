package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/test/world"
)

// meter times commands against one git rev-parse HEAD, run just before each, and counts their git processes.
type meter struct {
	b            *testing.B
	author       *world.Actor
	units, costs []time.Duration
}

func (m *meter) time(cmd *exec.Cmd) (time.Duration, []byte) {
	began := time.Now()
	out, err := cmd.Output()
	took := time.Since(began)
	if err != nil {
		m.b.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return took, out
}

func (m *meter) run(args ...string) string {
	unit, _ := m.time(m.author.Command("git", "rev-parse", "HEAD"))
	cost, out := m.time(m.author.Command("seconder", args...))
	m.units, m.costs = append(m.units, unit), append(m.costs, cost)
	return string(out)
}

// report gives the medians, and the git processes of one more run.
func (m *meter) report(args ...string) {
	median := func(all []time.Duration) float64 { return float64(slices.Sorted(slices.Values(all))[len(all)/2]) }
	m.b.ReportMetric(median(m.costs), "ns/op")
	m.b.ReportMetric(median(m.units), "ns/unit")
	m.b.ReportMetric(median(m.costs)/median(m.units), "units/op")
	m.b.ReportMetric(float64(gitProcesses(m.b, m.author, "seconder", args...)), "gits/op")
}

// gitProcesses runs a program with a git in front that notes each call.
func gitProcesses(t testing.TB, author *world.Actor, program string, args ...string) int {
	dir := t.TempDir()
	git, path := author.Sh("command -v git").Stdout, author.Sh(`printf %s "$PATH"`).Stdout
	shim := fmt.Sprintf("#!/bin/sh\necho >>%s/calls\nexec %s \"$@\"\n", dir, strings.TrimSpace(git))
	if err := os.WriteFile(filepath.Join(dir, "git"), []byte(shim), 0o755); err != nil {
		t.Fatal(err)
	}
	author.With("PATH="+dir+":"+path).Run(program, args...).Exits(0)
	calls, err := os.ReadFile(filepath.Join(dir, "calls"))
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	return len(calls)
}

// edit commits the nth small change to a file that main has.
func edit(author *world.Actor, n int) {
	author.Git("reset", "-q", "--hard", "origin/main")
	author.Git("switch", "-qc", fmt.Sprint("work-", n))
	author.Commit(world.Files{"pay.go": world.Pay + fmt.Sprintf("\nconst fee%d = %d\nconst tax%d = 1\n", n, n, n)})
}

func TestGitProcessesStayFew(t *testing.T) {
	t.Parallel()
	author := world.New(t).Start(world.Options{})
	edit(author, 0)
	for _, budget := range []struct {
		command string
		most    int
	}{{"review", 12}, {"status", 2}} {
		if got := gitProcesses(t, author, "seconder", budget.command); got > budget.most {
			t.Errorf("%s started %d git processes, and its budget is %d", budget.command, got, budget.most)
		}
	}
}

func TestAnUnrelatedCommandStartsNoGit(t *testing.T) {
	t.Parallel()
	author := world.New(t).Start(world.Options{})
	author.Stdin = `{"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "cd shop && go test ./... 2>&1 | tee test.log; git status"}}`
	if got := gitProcesses(t, author, "seconder", "hook", "before-tool", "--agent", "claude"); got != 0 {
		t.Errorf("the hook started %d git processes", got)
	}
}
