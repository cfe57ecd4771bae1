package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"seconder/internal/core/gate"
)

const (
	endless, ignored = "for send(hook) != nil {", "defer hook.Close()"

	retries = "package shop\n\n// Deliver sends a hook until it arrives.\nfunc Deliver(hook *Hook) {\n\t" + ignored + "\n\t" +
		endless + "\n\t\twait()\n\t}\n}\n"
	hours = "# Opening hours\n\nEvery day from noon to ten.\n"
)

// lengthen adds to the story a change that waits for its author, and one that is ready to land. It adds no
// waiver, since that would stand in the name of a person who never gave it.
func (s *stage) lengthen() {
	d := s.submit("retries", "hooks.go", retries, "Retry hooks that fail")
	s.expect(d.Holds(gate.ChangesRequested) && len(d.Findings) == 2, "the retries were not rejected")
	if s.err == nil {
		s.do(author, "seconder", "dispose", d.Findings[1].ID, "--wrong", "Close only frees memory, and never fails")
	}
	s.expect(s.submit("hours", "HOURS.md", hours, "List the opening hours").State == gate.Approved, "the hours are not approved")
}

// submit has a file reviewed on a new branch.
func (s *stage) submit(branch, file, text, message string) gate.Decision {
	s.do(author, "git", "switch", "-qc", branch, "--no-track", "origin/main")
	s.write(author, file, text)
	s.do(author, "git", "commit", "-qm", message)
	s.run(author, 0, "seconder", "review")
	return s.status()
}

// servePage runs seconder ui until the context ends. That has the stage's environment, so that nothing
// done on the page can reach the user's own reviewers or chats, and the user's terminal, to find a person there.
func (s *stage) servePage(ctx context.Context, opened func(link string) error) error {
	s.lengthen()
	if s.err != nil {
		return fmt.Errorf("the demo cannot add to its history: %w", s.err)
	}
	serving, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(serving, s.path("bin", "seconder"), "ui", "--json")
	var talk strings.Builder
	cmd.Dir = s.path(author)
	cmd.Env = s.env
	cmd.Stderr = &talk
	cmd.WaitDelay = 5 * time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var said struct{ URL, Error string }
	unread := json.NewDecoder(out).Decode(&said)
	if unread == nil && said.URL != "" {
		if err := opened(said.URL); err != nil {
			stop()
			_ = cmd.Wait() // The page ends because it was stopped.
			return err
		}
	}
	ended := cmd.Wait()
	switch {
	case said.Error != "":
		return errors.New(said.Error)
	case ended != nil && (ctx.Err() == nil || said.URL == ""):
		return fmt.Errorf("the demo's page has ended: %w\n%s", ended, strings.TrimSpace(talk.String()))
	}
	return nil
}
