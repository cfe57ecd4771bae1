package doctor

import (
	"context"
	"os/exec"
	"strings"

	"seconder/internal/clone/setup/agents"
)

// agents checks each CLI that init --agent has set up. Of the others only Gemini matters, since
// the gate holds without their hooks.
func (e *exam) agents(ctx context.Context) {
	for _, name := range agents.Names() {
		s, again := agents.Inspect(name), "seconder init --agent "+name
		for _, p := range s.Problems {
			e.problem("agent", p.Cure, "%s: %s", name, p.What)
		}
		switch {
		case len(s.Problems) > 0:
		case len(s.Parts) == 0:
			if name == "gemini" {
				e.bareGemini(again)
			}
		case pinned(s.Program) != "":
			e.add(Check{Name: "agent", Status: Note, Cure: again, What: name + " calls " + pinned(s.Program)})
		case isSelf(s.Program):
			e.ok("agent", "%s has the %s", name, strings.Join(s.Parts, ", the "))
		case answers(ctx, s.Program):
			e.add(Check{Name: "agent", Status: Note, Cure: again, What: name + " calls another seconder, " + s.Program})
		default:
			e.problem("agent", again, "%s calls %s, which does not run as seconder", name, s.Program)
		}
	}
}

func (e *exam) bareGemini(cure string) {
	c := Check{Name: "agent", Status: Note, Cure: cure, What: "Gemini's shell runs no git hooks, so its pushes are not gated"}
	if e.caller.Agent == "gemini" {
		c.Status = Problem
	} else if _, err := exec.LookPath("gemini"); err != nil {
		return
	}
	e.add(c)
}
