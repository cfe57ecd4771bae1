package land

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/checkout"
	"seconder/internal/sys/git"
	"seconder/internal/sys/proc"
	"seconder/internal/sys/reviewer"
	"seconder/internal/sys/secret"
	"seconder/internal/sys/stale"
)

const (
	// heartbeat is how often a long check is said to be running.
	heartbeat = 30 * time.Second
	logsKept  = 7 * 24 * time.Hour
	// The end of a failing check's output is at most this long.
	endLines, endBytes = 30, 4 << 10
)

// Check is how one of the policy's checks ended.
type Check struct {
	record.CheckResult
	// Log is the file with all of its output, unless the result was reused.
	Log string `json:"log,omitempty"`
	// Output is the end of that, for a check that failed.
	Output string `json:"output,omitempty"`
}

// checked is a stored run of the checks.
type checked struct {
	id     string
	checks []Check
	reused bool
}

// Pool names the checkouts that a repository's checks run in, which are apart from those of its reviewers.
func Pool(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "checks") }

// check runs the checks, or reuses a green run. It works beside the review, so it has a workspace of its own.
func (l *lander) check(ctx context.Context, c *composition, checks []policy.Check) (checked, error) {
	dir, _ := l.w.Repo.Where()
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err != nil {
		return checked{}, err
	}
	defer w.Close()
	if l.Revalidate {
		green, err := ops.GreenChecks.Call(ctx, w, c.Whole)
		if err != nil {
			return checked{}, err
		}
		if green != nil {
			l.say("the same checks passed on this tree before, and are not run again")
			reused := checked{id: green.ID, reused: true}
			for _, result := range green.Results {
				reused.checks = append(reused.checks, Check{CheckResult: result})
			}
			return reused, nil
		}
		l.say("these checks have no green run on this tree to reuse")
	}
	done, err := l.runAll(ctx, w, c, checks)
	if err != nil {
		return checked{}, err
	}
	var results []record.CheckResult
	for _, check := range done {
		results = append(results, check.CheckResult)
	}
	run, err := ops.NoteChecks.Call(ctx, w, ops.Ran{Proposal: c.Whole, Results: results})
	if err != nil {
		return checked{checks: done}, err
	}
	return checked{id: run.ID, checks: done}, nil
}

// runAll runs the checks in order, up to the first that fails.
func (l *lander) runAll(ctx context.Context, w *workspace.Workspace, c *composition, checks []policy.Check) ([]Check, error) {
	cfg, err := w.Config()
	if err != nil {
		return nil, err
	}
	// A check runs the change's code, which must get neither the reviewers' keys nor seconder's tokens.
	env := reviewer.WithoutKeys(cfg, git.Elsewhere(os.Environ()))
	env = slices.DeleteFunc(env, func(v string) bool { return strings.HasPrefix(v, "SECONDER_") })
	head, err := w.Store.Commit(ctx, c.Whole.Head)
	if err != nil {
		return nil, err
	}
	tree, err := checkout.Open(ctx, Pool(w.Repo), func(ctx context.Context, dir string) error {
		return w.Store.CheckoutToRun(ctx, dir, head, l.target.Tracking(l.target.Branch), c.tip)
	})
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	logs := filepath.Join(workspace.StateDir(w.Repo), "checks")
	stale.Remove(logs, logsKept)
	var done []Check
	for _, check := range checks {
		result, err := l.run(ctx, check, tree.Dir(), env, logs)
		if err != nil {
			return nil, fmt.Errorf("run the check %s: %w", check.Name, err)
		}
		done = append(done, result)
		if result.ExitCode != 0 {
			l.say("check %s failed with exit code %d", check.Name, result.ExitCode)
			break
		}
		elapsed := time.Duration(result.ElapsedMS) * time.Millisecond
		l.say("check %s passed in %s", check.Name, elapsed.Round(10*time.Millisecond))
	}
	return done, nil
}

func (l *lander) run(ctx context.Context, check policy.Check, dir string, env []string, logs string) (Check, error) {
	if err := os.MkdirAll(logs, 0o777); err != nil {
		return Check{}, err
	}
	began := time.Now()
	log, err := os.CreateTemp(logs, began.Format("20060102-150405-*.log"))
	if err != nil {
		return Check{}, err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", check.Run)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, log, log
	l.say("check %s is running", check.Name)
	wait, err := proc.Start(cmd)
	if err != nil {
		return Check{}, err
	}
	ended := withHeartbeat(wait, func() {
		elapsed := time.Since(began).Round(time.Second)
		l.say("check %s is still running after %s; its output is in %s", check.Name, elapsed, log.Name())
	})
	result := Check{CheckResult: record.CheckResult{Name: check.Name, ElapsedMS: time.Since(began).Milliseconds()}, Log: log.Name()}
	if err := redactLog(log); err != nil {
		return result, err
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	exit, failed := errors.AsType[*exec.ExitError](ended)
	if !failed {
		return result, ended
	}
	result.ExitCode = exit.ExitCode()
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		result.ExitCode = 128 + int(status.Signal())
	}
	result.Output, err = endOf(log)
	return result, err
}

// withHeartbeat returns what wait returns, and calls beat at each heartbeat until then.
func withHeartbeat(wait func() error, beat func()) error {
	ended := make(chan error, 1)
	go func() { ended <- wait() }()
	for {
		select {
		case err := <-ended:
			return err
		case <-time.After(heartbeat):
			beat()
		}
	}
}

// redactLog masks the secrets that a check has printed. It keeps only the end of a log that is too long to search.
func redactLog(log *os.File) error {
	info, err := log.Stat()
	if err != nil {
		return err
	}
	text, err := io.ReadAll(io.NewSectionReader(log, max(0, info.Size()-git.MaxPatch), git.MaxPatch))
	if err != nil {
		return err
	}
	return os.WriteFile(log.Name(), []byte(secret.Redact(string(text))), 0o600)
}

// endOf returns a log's last lines, without escape sequences.
func endOf(log *os.File) (string, error) {
	info, err := log.Stat()
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.NewSectionReader(log, max(0, info.Size()-endBytes), endBytes))
	plain := ansi.Strip(strings.ToValidUTF8(string(text), "\ufffd"))
	lines := slices.Collect(strings.Lines(plain))
	return strings.Join(lines[max(0, len(lines)-endLines):], ""), err
}
