package land

import (
	"context"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/shell"
)

// Result is the decision on a landing, and what came of it. Its lists are never null.
type Result struct {
	gate.Decision
	// Landed is set when Commit was pushed.
	Landed bool   `json:"landed"`
	Commit string `json:"commit"`
	// Branches are those that add something to the target.
	Branches []string `json:"branches"`
	// ChecksExitCode is that of the check that failed, or else 0.
	ChecksExitCode int     `json:"checks_exit_code"`
	Checks         []Check `json:"checks"`
	ChecksReused   bool    `json:"checks_reused"`
}

func (l *lander) result(ctx context.Context, c *composition, run checked, d gate.Decision) (Result, error) {
	d, err := l.w.AddHints(ctx, c.Whole, d)
	r := Result{Decision: d, Commit: c.Whole.Head, Branches: append([]string{}, c.branches...),
		Checks: append([]Check{}, run.checks...), ChecksReused: run.reused}
	next := l.again()
	if n := len(r.Checks); n > 0 {
		r.ChecksExitCode = r.Checks[n-1].ExitCode
		if r.ChecksExitCode == 0 {
			next = l.again("--revalidate")
		}
	}
	for i, reason := range r.Reasons {
		if reason.Step.Verb == gate.DoLand || reason.Step.Verb == gate.DoReview {
			r.Reasons[i].Next, r.Reasons[i].Tool = next, ""
		}
	}
	if !r.Admitted && !slices.ContainsFunc(r.Reasons, func(reason gate.Reason) bool { return reason.Next == next }) {
		r.Notes = append(r.Notes, "nothing landed; once that is done, run "+next)
	}
	r.Notes = append(r.Notes, c.notes...)
	// AddHints speaks of uncommitted work when HEAD itself is empty.
	said := d.State == gate.Empty && c.Whole.Head == l.w.Repo.Head
	if !said && slices.ContainsFunc(l.branches, func(b branch) bool { return b.head == l.w.Repo.Head }) {
		if dirty, _ := l.w.Repo.HasUncommitted(ctx); dirty {
			r.Notes = append(r.Notes, "uncommitted changes in this checkout are left out")
		}
	}
	return r, err
}

// again spells this landing as a command.
func (l *lander) again(flags ...string) string {
	if l.DryRun {
		flags = append(flags, "--dry-run")
	}
	return command("seconder land", slices.Concat(l.Branches, flags)...)
}

// command spells a command line for pasting.
func command(program string, args ...string) string {
	for _, arg := range args {
		program += " " + shell.Quote(arg)
	}
	return program
}
