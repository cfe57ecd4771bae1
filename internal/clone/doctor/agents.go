package doctor

import (
	"context"
	"os/exec"
	"strings"

	agentsetup "seconder/internal/clone/setup/agents"
	"seconder/internal/core/agents"
)

// agents checks each CLI that init --agent has set up. Any other matters only if its shell
// runs no git hooks, since otherwise the gate holds without the CLI's own hooks.
func (e *exam) agents(ctx context.Context) {
	for _, agent := range agents.All() {
		name := agent.Name
		s := agentsetup.Inspect(name)
		again := "seconder init --agent " + name
		for _, p := range s.Problems {
			e.problem("agent", p.Cure, "%s: %s", name, p.What)
		}
		switch {
		case len(s.Problems) > 0:
		case len(s.Parts) == 0:
			if agent.SkipsGitHooks {
				e.ungated(name, again)
			}
		case pinned(s.Program) != "":
			e.advise("agent", again, name+" calls "+pinned(s.Program))
		case isSelf(s.Program):
			e.ok("agent", "%s has the %s", name, strings.Join(s.Parts, ", the "))
		case answers(ctx, s.Program):
			e.advise("agent", again, name+" calls another seconder, "+s.Program)
		default:
			e.problem("agent", again, "%s calls %s, which does not run as seconder", name, s.Program)
		}
	}
}

// ungated reports a CLI whose pushes pass no hook at all, if it is installed or is the caller.
func (e *exam) ungated(name, cure string) {
	title := strings.ToUpper(name[:1]) + name[1:]
	what := title + "'s shell runs no git hooks, so its pushes are not gated"
	if e.caller.Agent == name {
		e.problem("agent", cure, "%s", what)
		return
	}
	if _, err := exec.LookPath(name); err == nil {
		e.advise("agent", cure, what)
	}
}
