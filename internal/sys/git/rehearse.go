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
	_, err = r.runWithHooks(ctx, hooks, append([]string{"push", "--dry-run", "--recurse-submodules=no"}, args...)...)
	// The recorder makes the push fail, so git's error only counts if the hook never ran.
	given, unrecorded := os.ReadFile(hook + ".input")
	if unrecorded != nil {
		return "", "", cmp.Or(err, errors.New("git ran no hook in "+scratch))
	}
	remote, input, _ = strings.Cut(string(given), "\n")
	return remote, input, nil
}

// runWithHooks runs a command that talks to a remote, with the hooks of one folder and no others.
// Newer versions of git also take hooks from the configuration, whatever core.hooksPath says.
func (r *Repo) runWithHooks(ctx context.Context, folder string, args ...string) (string, error) {
	events, err := r.settings(ctx, `^hook\..*\.event$`)
	if err != nil {
		return "", err
	}
	only := []string{"-c", "core.hooksPath=" + folder}
	for _, event := range events {
		// An empty value clears a hook's events. Unlike -c, this form takes a name with "=" in it.
		only = append(only, "--config-env", event.key+"=SECONDER_NO_EVENT")
	}
	return r.with("GIT_TERMINAL_PROMPT=0", "SECONDER_NO_EVENT=").run(ctx, slices.Concat(only, args)...)
}
