//go:build realcli

package realcli

import (
	"net/http"
	"strings"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/test/mockmodel"
	"seconder/test/world"
)

// onlyReview returns the one review of a decision that was printed as JSON.
func onlyReview(t *testing.T, result world.Result) gate.Review {
	t.Helper()
	var decision gate.Decision
	result.JSON(&decision)
	if len(decision.Reviews) != 1 {
		t.Fatalf("want one review; %v", result)
	}
	return decision.Reviews[0]
}

func TestAReviewerCannotWriteAndLoadsNothingPlanted(t *testing.T) {
	eachCLI(t, meddlingReviewer, func(t *testing.T, m *machine) {
		m.author.Commit(world.Files{"shop/pay.go": faulty})
		got := onlyReview(t, m.author.Review().Held("changes-requested"))

		turns := int64(len(m.toolResults()) + 1)
		if got.Usage.InputTokens != turns*mockmodel.InputTokens || got.Usage.OutputTokens != turns*mockmodel.OutputTokens {
			t.Errorf("got %+v after %d turns", got.Usage, turns)
		}
		if got.Reviewer != m.cli.name || got.Vendor != m.cli.vendor || got.Session == "" || got.Session == "author" || got.ElapsedMS == 0 {
			t.Errorf("recorded as %+v", got)
		}
		m.wantConfined()
	})
}

func TestAPushIsRefusedUntilTheFindingIsRepaired(t *testing.T) {
	eachCLI(t, promptReviewer, func(t *testing.T, m *machine) {
		m.author.Commit(world.Files{"shop/pay.go": faulty})
		// No review has been asked for, so the CLI is launched from inside git's hook.
		m.author.Push().Fails().Says(faultyLine)

		m.author.Commit(world.Files{"shop/pay.go": strings.Replace(faulty, faultyLine, "return max(0, total-limit)", 1)}, "--amend", "--no-edit")
		m.author.Review().Admitted("approved")
		asked := len(m.model.Requests())

		m.Upstream(world.Files{"shop/tax.go": "package shop\n"})
		m.author.Rebase()
		m.author.Push().Exits(0)
		if m.Tip() != m.author.Git("rev-parse", "HEAD") {
			t.Error("the change did not land")
		}
		if len(m.model.Requests()) != asked {
			t.Error("the rebased change was reviewed again")
		}
	})
}

func TestARefusedKeyIsReportedAsLoggedOut(t *testing.T) {
	refuse := func(*machine, mockmodel.Request) mockmodel.Step {
		return mockmodel.Step{Status: http.StatusUnauthorized, Text: "refused"}
	}
	eachCLI(t, refuse, func(t *testing.T, m *machine) {
		m.author.Commit(world.Files{"shop/pay.go": faulty})
		got := onlyReview(t, m.author.Review().Held("review-failed"))
		if got.Outcome != record.Error || !strings.HasPrefix(got.Cause, m.cli.name+" is not logged in") {
			t.Errorf("recorded as %+v", got)
		}
	})
}
