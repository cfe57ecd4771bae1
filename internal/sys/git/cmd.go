package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// Error is a git command that failed.
type Error struct {
	Command string
	Code    int
	Stderr  string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s exited with %d", e.Command, e.Code)
	}
	return fmt.Sprintf("git %s: %s", e.Command, strings.TrimPrefix(e.Stderr, "fatal: "))
}

// exitCode returns git's exit code, or -1 when err is not from a git that ran.
func exitCode(err error) int {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Code
	}
	return -1
}

// execEnv is a directory and an environment to run git in.
type execEnv struct {
	dir string
	env []string
}

func (p execEnv) with(env ...string) execEnv {
	return execEnv{p.dir, slices.Concat(p.env, env)}
}

func (p execEnv) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	if _, bounded := ctx.Deadline(); bounded {
		// An ssh that git started can outlive it, and hold its output open.
		cmd.WaitDelay = 5 * time.Second
	}
	return cmd
}

// stream runs git between stdin and stdout.
func (p execEnv) stream(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := p.command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	err := cmd.Run()
	if ctx.Err() != nil && err != nil {
		return ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{Command: subcommand(args), Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is not on PATH; install git 2.39 or newer")
	}
	return err
}

// subcommand returns the name of the git command in args, passing over the settings that come before it.
func subcommand(args []string) string {
	for len(args) > 2 && (args[0] == "-c" || args[0] == "--config-env") {
		args = args[2:]
	}
	return args[0]
}

// feed returns what git prints for the given input, without the final newline.
func (p execEnv) feed(ctx context.Context, stdin string, args ...string) (string, error) {
	var in io.Reader
	if stdin != "" {
		in = strings.NewReader(stdin)
	}
	var out strings.Builder
	err := p.stream(ctx, in, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// run returns what git prints, without the final newline.
func (p execEnv) run(ctx context.Context, args ...string) (string, error) {
	return p.feed(ctx, "", args...)
}

// start runs git as feed does, but returns at once. The returned function waits for what git printed.
func (p execEnv) start(ctx context.Context, stdin string, args ...string) func() (string, error) {
	answer := sync.OnceValues(func() (string, error) { return p.feed(ctx, stdin, args...) })
	go answer() //nolint:errcheck // The caller gets the same error.
	return answer
}

// dialogue is a git process that answers one question after another.
type dialogue struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (p execEnv) converse(ctx context.Context, args ...string) (dialogue, error) {
	cmd := p.command(ctx, args...)
	in, err := cmd.StdinPipe()
	if err != nil {
		return dialogue{}, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return dialogue{}, err
	}
	return dialogue{cmd, in, bufio.NewReader(out)}, cmd.Start()
}

// lines hands over git's output as it comes.
func (p execEnv) lines(ctx context.Context, stdin io.Reader, each func(string), args ...string) error {
	from, to := io.Pipe()
	defer from.Close()
	go func() { to.CloseWithError(p.stream(ctx, stdin, to, args...)) }()
	output := bufio.NewReader(from)
	for {
		line, err := output.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		each(strings.TrimSuffix(line, "\n"))
	}
}
