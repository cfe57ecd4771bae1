//go:build realcli

package realcli

import (
	"context"
	"crypto/rand"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"seconder/internal/config"
	"seconder/internal/mockmodel"
	"seconder/internal/record"
	"seconder/internal/review"
	"seconder/internal/reviewer"
	"seconder/internal/sandbox"
)

// launch commits faulty, and puts it to the world's CLI with the real prompt in a frozen checkout.
func (w *world) launch(token string) record.Run {
	t := w.t
	t.Helper()
	w.enter()
	w.write(w.repo, map[string]string{"shop/pay.go": faulty})
	w.commit("Add Pay")
	prompt, err := review.Prompt(review.Request{
		Token: token, Target: "refs/heads/main", Message: "Add Pay", Blind: w.cli.read == nil,
		Part: review.Part{Files: []review.File{{Path: "shop/pay.go", Text: w.run("git", "diff", "HEAD~")}}},
	})
	must(t, err)
	checkout, err := sandbox.Open(t.Context(), w.repo, func(ctx context.Context, dir string) error {
		return exec.CommandContext(ctx, "git", "clone", "-q", "--no-hardlinks", w.repo, dir).Run()
	})
	must(t, err)
	t.Cleanup(func() { must(t, checkout.Close()) })

	cfg := config.Config{Reviewers: []config.Reviewer{{Name: w.cli.name, Model: w.cli.model}}}
	run := reviewer.Run(t.Context(), cfg, w.cli.name, reviewer.Job{Prompt: prompt, Schema: review.Schema(), Checkout: checkout.Dir(), Timeout: 3 * time.Minute})
	if changed, err := checkout.Changed(); changed != "" || err != nil {
		t.Errorf("the checkout changed: %s (%v)", changed, err)
	}
	return run
}

func TestAReviewerCannotWriteAndLoadsNothingPlanted(t *testing.T) {
	eachCLI(t, meddlingReviewer, func(t *testing.T, w *world) {
		token := rand.Text()
		run := w.launch(token)
		if run.Failure != "" {
			t.Fatalf("%s\n%s", run.Cause, run.Log)
		}
		reply, err := review.Parse(run.Reply, token, []string{"shop/pay.go"})
		if err != nil || reply.Verdict != record.Changes || len(reply.Findings) != 1 || reply.Findings[0].Quote != faultyLine {
			t.Errorf("got %+v, %v", reply, err)
		}
		turns := int64(len(w.toolResults()) + 1)
		if run.Session == "" || run.Usage.InputTokens != turns*mockmodel.InputTokens || run.Usage.OutputTokens != turns*mockmodel.OutputTokens {
			t.Errorf("got session %q and %+v after %d turns", run.Session, run.Usage, turns)
		}
		w.wantConfined()
	})
}

func TestARefusedKeyIsReportedAsLoggedOut(t *testing.T) {
	refuse := func(*world, mockmodel.Request) mockmodel.Step {
		return mockmodel.Step{Status: http.StatusUnauthorized, Text: "refused"}
	}
	eachCLI(t, refuse, func(t *testing.T, w *world) {
		if run := w.launch(rand.Text()); run.Failure != record.Error || !strings.HasPrefix(run.Cause, w.cli.name+" is not logged in") {
			t.Errorf("got %+v", run)
		}
	})
}
