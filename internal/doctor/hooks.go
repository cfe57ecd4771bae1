package doctor

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"time"

	"seconder/internal/git"
	"seconder/internal/setup"
)

func (e *exam) hooks(ctx context.Context, repo *git.Repo, receives bool) {
	inspect, running := setup.InspectHooks, "pre-push, commit-msg and post-commit run in every worktree"
	if receives {
		inspect, running = setup.InspectReceiveHook, "pre-receive runs on every push"
	}
	report, err := inspect(ctx, repo)
	if err != nil {
		e.fault("hooks", err.Error())
		return
	}
	for _, p := range report.Problems {
		e.problem("hooks", p.Cure, "%s", p.What)
	}
	if len(report.Problems) == 0 {
		e.ok("hooks", "%s", running)
	}
	if program := setup.HookProgram(ctx, repo); program != "" {
		e.program(ctx, program)
	}
}

// program finds the program as the hook would. When there is none, InspectHooks has said so.
func (e *exam) program(ctx context.Context, named string) {
	found, err := exec.LookPath(named)
	if err != nil {
		if found, err = exec.LookPath("seconder"); err != nil {
			return
		}
	}
	const cure = "to have them call this seconder, run: seconder init"
	switch {
	case !isSelf(found) && !answers(ctx, found):
		e.problem("program", cure, "the hooks call %s, which does not run as seconder", found)
	case found != named:
		e.add(Check{Name: "program", Status: Note, Cure: cure, What: named + " is gone, so the hooks depend on finding " + found + " on PATH"})
	case strings.Contains(found, "/go-build"):
		e.add(Check{Name: "program", Status: Note, Cure: "install seconder, then run: seconder init", What: "the hooks call " + found + ", which go run made and Go will delete"})
	case !isSelf(found):
		e.add(Check{Name: "program", Status: Note, Cure: cure, What: "the hooks call another seconder, " + found})
	default:
		e.ok("program", "the hooks call this seconder, %s", found)
	}
}

func isSelf(program string) bool {
	self, _ := os.Executable()
	return setup.SameFile(self, program)
}

func answers(ctx context.Context, program string) bool {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	return err == nil && strings.HasPrefix(string(out), "seconder version")
}
