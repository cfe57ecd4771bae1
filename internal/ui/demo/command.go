package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"seconder/internal/core/gate"
)

// How a command should end.
const (
	succeeds = true
	fails    = false
)

// patience ends a command that is stuck.
const patience = 2 * time.Minute

// run runs a program of the stage in one of its folders, on a terminal if width is not 0.
func (s *stage) run(dir string, width int, args ...string) Command {
	c := Command{Line: spell(args)}
	if s.err != nil {
		return c
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.path("bin", args[0]), args[1:]...)
	// In a session of its own, it does not get the user's Ctrl-C in the middle of a review.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Dir = s.path(dir)
	cmd.Env = s.env
	cmd.WaitDelay = time.Second
	out, err := output(cmd, width)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		c.Exit = exit.ExitCode()
	} else if err != nil {
		s.err = fmt.Errorf("%s: %w", c.Line, err)
	}
	// A terminal keeps of each line only what follows its last return.
	for line := range strings.Lines(strings.ReplaceAll(string(out), "\r\n", "\n")) {
		kept := line[strings.LastIndexByte(line, '\r')+1:]
		c.Output += strings.ReplaceAll(kept, ansi.EraseLineRight, "")
	}
	return c
}

// output makes do with a pipe where no terminal can be opened.
func output(cmd *exec.Cmd, width int) ([]byte, error) {
	if width <= 0 {
		return cmd.CombinedOutput()
	}
	screen, terminal, err := pty.Open()
	if err != nil {
		return cmd.CombinedOutput()
	}
	defer screen.Close()
	columns := uint16(min(width, math.MaxUint16)) //nolint:gosec // The width is positive, and is capped here.
	_ = pty.Setsize(screen, &pty.Winsize{Rows: 24, Cols: columns})
	cmd.Stdout, cmd.Stderr = terminal, terminal
	err = cmd.Start()
	terminal.Close()
	if err != nil {
		return nil, err
	}
	out, _ := io.ReadAll(screen) // Linux ends a terminal's output with an error.
	return out, cmd.Wait()
}

func spell(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if strings.Contains(arg, " ") {
			words[i] = `"` + arg + `"`
		}
	}
	return strings.Join(words, " ")
}

// expect fails the story, with what is so instead, unless it has failed already.
func (s *stage) expect(holds bool, instead string) {
	if s.err == nil && !holds {
		s.err = errors.New(instead)
	}
}

func (c Command) account() string {
	return strings.TrimSpace(fmt.Sprintf("%s exited with %d\n%s", c.Line, c.Exit, ansi.Strip(c.Output)))
}

// show runs a command as the author, and keeps it for the transcript.
func (s *stage) show(success bool, args ...string) {
	c := s.run(author, s.width, args...)
	s.expect((c.Exit == 0) == success, c.account())
	s.shown = append(s.shown, c)
}

// do runs a command behind the scenes, and returns its output.
func (s *stage) do(dir string, args ...string) string {
	c := s.run(dir, 0, args...)
	s.expect(c.Exit == 0, c.account())
	return strings.TrimSpace(c.Output)
}

// write stages a file in a clone.
func (s *stage) write(clone, name, text string) {
	if s.err == nil {
		s.err = s.put(filepath.Join(clone, name), text)
	}
	s.do(clone, "git", "add", name)
}

// tip returns the commit at the remote's main.
func (s *stage) tip() string { return s.do(remote, "git", "rev-parse", "refs/heads/main") }

// status asks the gate about the author's commits, which starts no review.
func (s *stage) status() gate.Decision {
	c := s.run(author, 0, "seconder", "status", "--json")
	var d gate.Decision
	err := json.Unmarshal([]byte(c.Output), &d)
	s.expect(err == nil, c.account())
	return d
}
