package doctor

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"seconder/internal/clone/setup"
	"seconder/internal/sys/git"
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
	if gap := setup.Jujutsu(repo); gap != nil {
		e.advise("hooks", gap.Cure, gap.What)
	}
	if !receives && len(report.Problems) == 0 {
		e.largeFiles(ctx, repo)
	}
}

func (e *exam) largeFiles(ctx context.Context, repo *git.Repo) {
	used, err := repo.UsesLFS(ctx)
	if err != nil {
		e.fault("lfs", err.Error())
		return
	}
	if !used {
		return
	}
	if err := repo.FindLFS(ctx); err != nil {
		e.fault("lfs", err.Error())
		return
	}
	e.ok("lfs", "the pre-push hook uploads the files that are in Git LFS")
}

// program finds the program as the hook would. When there is none, InspectHooks has said so.
func (e *exam) program(ctx context.Context, named string) {
	found, err := exec.LookPath(named)
	if err != nil {
		found, err = exec.LookPath("seconder")
	}
	if err != nil {
		return
	}
	const cure = "to have them call this seconder, run: seconder init"
	switch {
	case !isSelf(found) && !answers(ctx, found):
		e.problem("program", cure, "the hooks call %s, which does not run as seconder", found)
	case found != named:
		e.advise("program", cure, named+" is gone, so the hooks depend on finding "+found+" on PATH")
	case strings.Contains(found, "/go-build"):
		e.advise("program", "install seconder, then run: seconder init",
			"the hooks call "+found+", which go run made and Go will delete")
	case !isSelf(found):
		e.advise("program", cure, "the hooks call another seconder, "+found)
	case pinned(found) != "":
		e.advise("program", "seconder init", "the hooks call "+pinned(found))
	default:
		e.ok("program", "the hooks call this seconder, %s", found)
	}
}

func isSelf(program string) bool {
	self, _ := os.Executable()
	lasting, _ := setup.Program()
	return program == lasting || setup.SameFile(self, program)
}

// pinned describes a path to this program that an upgrade would leave behind, and is empty for any other.
func pinned(program string) string {
	lasting, _ := setup.Program()
	file, _ := filepath.EvalSymlinks(program)
	if !isSelf(program) || program != file || program == lasting {
		return ""
	}
	return program + ", and would stay with that release when " + lasting + " moves to another"
}

func answers(ctx context.Context, program string) bool {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return false
	}
	return strings.HasPrefix(string(out), "seconder version")
}
