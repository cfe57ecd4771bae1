package setup

import (
	"context"
	"os"
	"regexp"
	"strings"

	"seconder/internal/sys/git"
)

const preReceive = "pre-receive"

func receiveHook() hook {
	return hook{name: preReceive, role: gate, stdin: true, loss: "pushes are not gated"}
}

// allHooks lists those that call seconder in a clone or on a git server.
func allHooks() []hook { return append(hooks(), receiveHook()) }

// receiving returns the layout of a git server's repository, and the hand-written hook that calls seconder there, if any.
func receiving(ctx context.Context, repo *git.Repo) (layout, string, error) {
	l := layoutOf(repo)
	l.calling = []hook{receiveHook()}
	paths, err := l.HooksPaths(ctx)
	theirs, _ := l.theirs(paths)
	return l, theirs.handWritten(), err
}

// InstallReceiveHook is InstallHooks for a bare repository that others push to. A hand-written hook
// that calls seconder is left to do so.
func InstallReceiveHook(ctx context.Context, repo *git.Repo, program string) (Report, error) {
	l, script, err := receiving(ctx, repo)
	if err != nil {
		return newReport(), err
	}
	if script != "" {
		report := newReport()
		report.did("installed no hook, since %s calls seconder", script)
		return report, nil
	}
	return l.installHooks(ctx, program)
}

// InspectReceiveHook is InspectHooks for such a repository.
func InspectReceiveHook(ctx context.Context, repo *git.Repo) (Report, error) {
	report := newReport()
	l, script, err := receiving(ctx, repo)
	if err != nil {
		return report, err
	}
	if script != "" {
		return report, nil
	}
	err = l.inspect(ctx, &report)
	return report, err
}

// handWritten returns the user's script that calls seconder: the pre-receive hook, or one that it runs
// from pre-receive.d, as Gitea's hook does.
func (f folder) handWritten() string {
	main := f.path(preReceive)
	if !runnable(main) || isOurs(main) {
		return ""
	}
	scripts := []string{main}
	if strings.Contains(peek(main), ".d/") {
		entries, _ := os.ReadDir(main + ".d")
		for _, entry := range entries {
			scripts = append(scripts, main+".d/"+entry.Name())
		}
	}
	call := regexp.MustCompile(`(?m)^[^#\n]*seconder['"]? hook pre-receive`)
	for _, script := range scripts {
		if runnable(script) && call.MatchString(peek(script)) {
			return script
		}
	}
	return ""
}
