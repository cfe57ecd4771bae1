// Package tracker asks the user's own tracker about a defect, through a configured command.
package tracker

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"seconder/internal/sys/config"
)

const trackerTimeout = 30 * time.Second

// LookUp returns a defect's title, or errors.ErrUnsupported where no tracker is configured.
// The command runs in dir, gets the id as one last argument, exits 0 if that exists, and may print a title.
func LookUp(ctx context.Context, dir, id string) (title string, err error) {
	cfg, err := config.Load()
	if err != nil {
		return "", err
	}
	if cfg.Tracker == nil {
		return "", errors.ErrUnsupported
	}
	breaksWord := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }
	// "--help" would succeed with most programs.
	if id == "" || id[0] == '-' || len(id) > 200 || strings.ContainsFunc(id, breaksWord) {
		return "", fmt.Errorf("%q is not a defect's id; give one word, such as PAY-12", id)
	}
	ctx, cancel := context.WithTimeout(ctx, trackerTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, cfg.Tracker[0], append(slices.Clone(cfg.Tracker[1:]), id)...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		said := strings.TrimSuffix(exit.String()+": "+firstLine(exit.Stderr), ": ")
		return "", fmt.Errorf("there is no defect %q in the built-in list or in the tracker (%s); "+
			"file it first, or use seconder defect add TITLE", id, said)
	}
	if err != nil {
		return "", fmt.Errorf("the tracker gave no answer about %q: %w; check tracker.command in the user configuration",
			id, errors.Join(ctx.Err(), err))
	}
	return firstLine(out), nil
}

func firstLine(text []byte) string {
	line, _, _ := strings.Cut(strings.TrimSpace(strings.ToValidUTF8(string(text), "")), "\n")
	return fmt.Sprintf("%.200s", strings.TrimSpace(line))
}
