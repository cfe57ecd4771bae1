package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// recorder is a pre-push hook that keeps what it is given, and stops the push.
const recorder = "#!/bin/sh\n{ printf '%s\\n' \"$1\" && cat; } >\"$0.part\" && mv \"$0.part\" \"$0.input\"\nexit 1\n"

// RehearsePush returns the remote and the input that "git push ARGS" would give a pre-push hook. It
// asks the remote, sends nothing and runs none of the user's hooks. Programs must be able to run in scratch.
func (r *Repo) RehearsePush(ctx context.Context, scratch string, args []string) (remote, input string, err error) {
	hooks, err := os.MkdirTemp(scratch, "rehearsal")
	if err != nil {
		return "", "", err
	}
	defer os.RemoveAll(hooks)
	hook := filepath.Join(hooks, "pre-push")
	if err := os.WriteFile(hook, []byte(recorder), 0o700); err != nil {
		return "", "", err
	}
	_, err = r.with("GIT_TERMINAL_PROMPT=0").run(ctx, slices.Concat([]string{"-c", "core.hooksPath=" + hooks, "push", "--dry-run", "--recurse-submodules=no"}, args)...)
	given, unrecorded := os.ReadFile(hook + ".input")
	if unrecorded != nil {
		if failed, ok := errors.AsType[*Error](err); ok {
			failed.Command = "push"
		}
		return "", "", cmp.Or(err, errors.New("git ran no hook in "+scratch))
	}
	remote, input, _ = strings.Cut(string(given), "\n")
	return remote, input, nil
}

// Alias returns the definition of a git alias in a folder, which need not be in a repository, or "".
func Alias(ctx context.Context, dir, name string) string {
	text, _ := place{dir: dir, env: Elsewhere(os.Environ())}.run(ctx, "config", "--get", "alias."+name)
	return text
}
