package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/sys/checkout"
	"seconder/internal/sys/config"
	"seconder/internal/sys/reviewer"
	"seconder/internal/work/runner"
)

// The change that reviewers are asked about. Nothing of the user's repository is sent.
const (
	sampleFile  = "greeting.txt"
	sampleText  = "Hello, world.\n"
	samplePatch = `diff --git a/greeting.txt b/greeting.txt
--- a/greeting.txt
+++ b/greeting.txt
@@ -1 +1 @@
-Hello, wrold.
+Hello, world.
`
)

// live passes a reviewer that gives any verdict in the right form.
func (e *exam) live(ctx context.Context, cfg config.Config, reviewers []record.Reviewer) {
	pool := "doctor " + rand.Text()
	defer func() { _ = checkout.Remove(pool) }()
	for _, r := range reviewers {
		e.Asking(r.Name)
		request := review.Request{
			Token:     rand.Text(),
			Candidate: "sample",
			Target:    "refs/heads/main",
			Parts:     1,
			Blind:     r.Blind,
			Part:      review.Part{Files: []review.File{{Path: sampleFile, Text: samplePatch}}},
			AllPaths:  []string{sampleFile},
			Message:   "Fix a typo in the greeting",
		}
		run, err := e.ask(ctx, cfg, r.Name, request, pool)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			e.fault("live", r.Name+": "+err.Error())
		case run.Failure != "" && reviewer.IsModel(cfg, r.Name):
			e.modelFailed(run.Cause)
		default:
			e.answer(r.Name, request, run)
		}
	}
}

func (e *exam) ask(ctx context.Context, cfg config.Config, name string, request review.Request, pool string) (record.Run, error) {
	var sample *checkout.Checkout
	if !reviewer.IsModel(cfg, name) {
		opened, err := checkout.Open(ctx, pool, fillSample)
		if err != nil {
			return record.Run{}, err
		}
		defer opened.Close()
		sample = opened
	}
	return runner.Runner{Repo: e.repo}.Ask(ctx, cfg, name, request, sample, e.rules.Review.Timeout)
}

// modelFailed takes the cure from after the last semicolon, since the server's words before it may have their own.
func (e *exam) modelFailed(cause string) {
	if at := strings.LastIndex(cause, "; "); at >= 0 {
		e.problem("live", cause[at+2:], "%s", cause[:at])
	} else {
		e.fault("live", cause)
	}
}

func (e *exam) answer(name string, request review.Request, run record.Run) {
	const again = ", then run: seconder doctor --live"
	form := "have it answer as the prompt asks, or choose another model for it in " + config.Name()
	reply, unparsed := review.Read(run, request)
	switch {
	case run.Quota:
		e.problem("live", "wait for its quota, or add another reviewer", "%s", run.Cause)
	case run.Failure == record.Invalid:
		e.problem("live", "make it read-only"+again, "%s's reviews would be void: %s", name, run.Cause)
	case run.Failure != "":
		e.problem("live", "get "+name+" working by itself"+again, "%s", run.Cause)
	case unparsed != nil:
		e.problem("live", form, "%s's reply cannot be read: %s", name, unparsed)
	case reply.Risk == "":
		e.problem("live", form, "%s gave no risk, so each of its approvals would need a person", name)
	default:
		cost := ""
		if run.Usage.CostUSD > 0 {
			cost = fmt.Sprintf(", $%.2f", run.Usage.CostUSD)
		}
		e.ok("live", "%s answered: %s, risk %s, %s%s", name, reply.Verdict, reply.Risk, run.Elapsed.Round(10*time.Millisecond), cost)
	}
}

// fillSample also lays out an empty repository, since some reviewers refuse to start outside one.
func fillSample(_ context.Context, dir string) error {
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, ".git", "objects"), 0o755),
		os.MkdirAll(filepath.Join(dir, ".git", "refs"), 0o755),
		os.WriteFile(filepath.Join(dir, ".git", "HEAD"), []byte("ref: refs/heads/main\n"), 0o644),
		os.WriteFile(filepath.Join(dir, sampleFile), []byte(sampleText), 0o644))
}
