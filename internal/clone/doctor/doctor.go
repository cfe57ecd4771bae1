// Package doctor finds what keeps the gate from working here, and names the cure. It goes on after
// each fault, repairs nothing and records nothing.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/config"
	"seconder/internal/sys/git"
)

// Status is how a check came out.
type Status string

// A Note is worth knowing, and breaks nothing. A Problem always has a cure.
const (
	OK      Status = "ok"
	Note    Status = "note"
	Problem Status = "problem"
)

// Check is one thing that was looked at. Several can share a Name.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	What   string `json:"what"`
	Cure   string `json:"cure,omitempty"`
}

// Report is every check, in the order in which they ran.
type Report struct {
	Problems int     `json:"problems"`
	Checks   []Check `json:"checks"`
}

// Options say what to examine, and who is watching.
type Options struct {
	Dir string
	// Live also puts a tiny change to each reviewer that can be run.
	Live bool
	// Found gets each check as it ends, and Asking each reviewer's name before it is launched.
	Found  func(Check)
	Asking func(reviewer string)
}

// exam is one run of the checks.
type exam struct {
	Options
	report Report
	caller record.Caller
	// rules are the defaults until the target's policy has been read.
	rules policy.Policy
	// repo is nil outside a repository.
	repo *git.Repo
}

// Run makes every check that the earlier ones leave possible. Its only error is the context's.
func Run(ctx context.Context, o Options) (Report, error) {
	e := &exam{Options: o, caller: caller.Current(), rules: policy.Default()}
	var w *workspace.Workspace
	if e.git(ctx) {
		w = e.repository(ctx)
	}
	if w != nil {
		defer w.Close()
	}
	if w != nil && w.Server != nil {
		e.reviewsOnServer(ctx, w)
	} else {
		e.reviewsHere(ctx, w)
	}
	return e.report, ctx.Err()
}

// reviewsOnServer makes the remaining checks for a clone that is logged in to a server.
func (e *exam) reviewsOnServer(ctx context.Context, w *workspace.Workspace) {
	e.ok("reviewers", "the server's workers and seats review, so none is needed here")
	launched := slices.DeleteFunc(slices.Clone(e.rules.Review.By), record.NamesSeat)
	e.seats(ctx, w, len(launched))
	e.serverPages(ctx, w)
	e.agents(ctx)
	e.who()
	if e.Live {
		e.note("live", "not tried, since reviewers run on the server's workers; run seconder doctor --live on one of them")
	}
}

// reviewsHere makes the remaining checks for a machine that launches its own reviewers. The workspace can be nil.
func (e *exam) reviewsHere(ctx context.Context, w *workspace.Workspace) {
	cfg, broken := config.Load()
	free := e.sandbox(ctx, w, broken)
	var runnable []record.Reviewer
	if broken != nil {
		e.problem("config", "correct that file; no review can start until then", "%s", broken)
	} else {
		runnable = e.reviewers(cfg)
		if w != nil {
			e.ownScripts(cfg, w.Repo.Root)
			e.seats(ctx, w, len(runnable))
		}
		e.pages(ctx, cfg, w)
	}
	e.agents(ctx)
	e.who()
	switch {
	case !e.Live:
	case !free || len(runnable) == 0:
		e.note("live", "not tried, since no reviewer can be run from here")
	default:
		e.live(ctx, cfg, runnable)
	}
}

func (e *exam) add(c Check) {
	if c.Status == Problem {
		e.report.Problems++
	}
	e.report.Checks = append(e.report.Checks, c)
	e.Found(c)
}

func (e *exam) ok(name, format string, args ...any) {
	e.add(Check{Name: name, Status: OK, What: fmt.Sprintf(format, args...)})
}

func (e *exam) note(name, format string, args ...any) {
	e.add(Check{Name: name, Status: Note, What: fmt.Sprintf(format, args...)})
}

// advise adds a note that has a cure.
func (e *exam) advise(name, cure, what string) {
	e.add(Check{Name: name, Status: Note, What: what, Cure: cure})
}

func (e *exam) problem(name, cure, format string, args ...any) {
	e.add(Check{Name: name, Status: Problem, What: fmt.Sprintf(format, args...), Cure: cure})
}

// fault reports another package's error, which gives its cure after a semicolon.
func (e *exam) fault(name, message string) {
	what, cure, found := strings.Cut(message, "; ")
	if !found {
		cure = "mend that, then run seconder doctor again"
	}
	e.problem(name, cure, "%s", what)
}

// git reports whether there is one to run.
func (e *exam) git(ctx context.Context) bool {
	version, err := git.Version(ctx)
	if err != nil {
		e.fault("git", err.Error())
		return false
	}
	if !isRecent(version) {
		e.problem("git", "install git 2.39 or newer, and put it first on PATH", "seconder does not work with version %s", version)
	} else {
		e.ok("git", "%s", version)
	}
	return true
}

// isRecent reports whether a version of git is 2.39 or newer.
func isRecent(version string) bool {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return false
	}
	return major > 2 || (major == 2 && minor >= 39)
}

func (e *exam) who() {
	if e.caller.IsPerson() {
		e.ok("caller", "%s: there is a terminal, and no sign of an agent", e.caller)
		return
	}
	e.ok("caller", "%s, since %s; only a person, in a terminal outside any agent, can clear, waive, hold or pause",
		e.caller, e.caller.Seen)
}
