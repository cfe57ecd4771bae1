package test

import (
	"strings"
	"testing"

	"seconder/test/world"
)

const unrelatedCall = `{"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "cd shop && go test ./... 2>&1 | tee test.log; git status"}}`

func beforeTool() []string { return []string{"hook", "before-tool", "--agent", "claude"} }

// BenchmarkBeforeTool times the hook on a command that has no bearing on the gate.
func BenchmarkBeforeTool(b *testing.B) {
	m := &meter{b: b, author: world.New(b).Start(world.Options{})}
	for b.Loop() {
		hook := m.author.Command("seconder", beforeTool()...)
		hook.Stdin = strings.NewReader(unrelatedCall)
		unit, _ := m.time(m.author.Command("git", "rev-parse", "HEAD"))
		cost, _ := m.time(hook)
		m.units, m.costs = append(m.units, unit), append(m.costs, cost)
	}
	m.author.Stdin = unrelatedCall
	m.report(beforeTool()...)
}

func TestAnUnrelatedCommandStartsNoGit(t *testing.T) {
	t.Parallel()
	author := world.New(t).Start(world.Options{})
	author.Stdin = unrelatedCall
	if got := gitProcesses(t, author, beforeTool()...); got != 0 {
		t.Errorf("the hook started %d git processes", got)
	}
}
