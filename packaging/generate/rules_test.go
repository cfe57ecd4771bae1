package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/gate"
)

func TestTheRulesPageAgreesWithTheTableOfRules(t *testing.T) {
	var written []string
	for line := range strings.Lines(string(must(os.ReadFile(top + "docs/reference/rules.md")))) {
		if cells := strings.Split(line, "|"); strings.HasPrefix(line, "| `") {
			written = append(written, strings.Join(strings.Fields(cells[1]+cells[3]+cells[5]), " "))
		}
	}
	var want []string
	for _, row := range gate.Rules() {
		want = append(want, strings.TrimSpace("`"+string(row.Rule)+"` "+string(row.Needs)+" "+liftedBy(row.Rule)))
	}
	if !slices.Equal(written, want) {
		t.Errorf("the page has\n%s\nand the table has\n%s", strings.Join(written, "\n"), strings.Join(want, "\n"))
	}
}

func liftedBy(rule gate.Rule) string {
	var names []string
	for _, act := range []struct {
		acts gate.Act
		name string
	}{
		{gate.ByClearance | gate.ByRestart, "`clear`"},
		{gate.ByWaiver, "`waive`"},
		{gate.ByLead, "a lead"},
		{gate.ByRewriteWaiver, "`waive --rewrite`"},
		{gate.ByRelease, "`release`"},
	} {
		if rule.LiftedBy(act.acts) {
			names = append(names, act.name)
		}
	}
	return strings.Join(names, ", ")
}
