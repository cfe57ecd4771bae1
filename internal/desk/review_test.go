package desk_test

import (
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/test/deskrig"
)

func claim(r *deskrig.Rig, assignment string) *desk.Round {
	r.T.Helper()
	round, err := r.Desk.Claim(r.T.Context(), desk.ClaimRequest{Assignment: assignment, Reviewers: []record.Reviewer{r.Reviewer}})
	r.Check(err)
	return round
}

func complete(r *deskrig.Rig, task desk.Task, run record.Run) desk.Completion {
	r.T.Helper()
	done, err := r.Desk.Complete(r.T.Context(), task, run)
	r.Check(err)
	return done
}

func TestASecondSubmissionJoinsTheReview(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	first := r.Submit(p)
	before := revision(r)
	second := r.Submit(p)
	if first.Assignment == "" || second.Assignment != first.Assignment {
		t.Fatalf("the assignments are %q and %q; want the same one", first.Assignment, second.Assignment)
	}
	if revision(r) != before {
		t.Error("joining stored something")
	}

	r.Answer(first.Assignment, deskrig.Approve)
	last := r.Submit(p)
	if last.Assignment != "" {
		t.Fatal("an approved change is reviewed again")
	}
	wantState(t, *last.Decision, gate.Approved)
}

func TestARunIsStoredOnceWithThePromptThatWasSent(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	assignment := r.Submit(p).Assignment
	task := claim(r, assignment).Tasks[0]
	if !strings.Contains(task.Prompt, fee) || !strings.Contains(task.Prompt, task.Request.Token) {
		t.Fatalf("the prompt lacks the change or the token:\n%s", task.Prompt)
	}
	// A second rendering would lack this line.
	task.Prompt += "as it was sent\n"
	run := record.Run{Reply: deskrig.Approve.Reply(task)}
	complete(r, task, run)
	stored, err := r.Desk.Ledger().Text(t.Context(), record.DigestOf([]byte(task.Prompt)))
	r.Check(err)
	if stored != task.Prompt {
		t.Errorf("the stored prompt is:\n%s", stored)
	}

	before := revision(r)
	complete(r, task, run)
	if revision(r) != before {
		t.Error("the same run was stored twice")
	}
	if claim(r, assignment) != nil {
		t.Error("there is a round after the approval")
	}
	progress, err := r.Desk.Progress(t.Context(), assignment)
	r.Check(err)
	if !progress.Done {
		t.Error("the assignment is still open")
	}
	r.Expect(p, gate.Approved)
}

func TestAQuoteThatIsNowhereIsAskedAboutAgain(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	task := claim(r, r.Submit(p).Assignment).Tasks[0]
	again := complete(r, task, record.Run{Reply: deskrig.Reject("fee.go", "launch(missiles)").Reply(task)}).Again
	if again == nil {
		t.Fatal("the reviewer is not asked again")
	}
	if again.Request.Token == task.Request.Token || !strings.Contains(again.Prompt, again.Request.Token) {
		t.Errorf("the second prompt has no token of its own:\n%s", again.Prompt)
	}
	complete(r, *again, record.Run{Reply: rejection.Reply(*again)})
	wantRejected(r, p)
}

func TestAFailedRunAdmitsNothing(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	assignment := r.Submit(p).Assignment
	if !complete(r, claim(r, assignment).Tasks[0], record.Run{Failure: record.Timeout, Cause: "too slow"}).Failed {
		t.Error("the round goes on")
	}
	if claim(r, assignment) != nil {
		t.Error("the reviewer gets another turn")
	}
	r.Expect(p, gate.Held, gate.ReviewFailed)
}

func wantRejected(r *deskrig.Rig, p record.Proposal) {
	r.T.Helper()
	d := r.Decide(p)
	if d.State != gate.Held || !slices.ContainsFunc(d.Findings, func(f record.FindingStatus) bool { return f.State == record.Open }) {
		r.T.Fatalf("the change is %s with the findings %+v; want it held with an open one", d.State, d.Findings)
	}
}

func TestARejectionSticks(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	r.Review(p, rejection)
	if r.Submit(p).Assignment != "" {
		t.Error("asking again gets another review")
	}
	wantRejected(r, p)

	r.Branch("innocent")
	r.Commit("Tidy up", deskrig.Files{"fee.go": fee + "\n"})
	wantRejected(r, r.Propose())
}

func TestADisposalEarnsAnotherReview(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	finding := r.Review(p, rejection).Findings[0].ID
	dispose := func(ask desk.Disposal) error {
		ask.Proposal = p
		ask.Finding = finding
		_, err := r.Desk.Dispose(t.Context(), r.Author, ask)
		return err
	}
	refused(t, dispose(desk.Disposal{}), `with --wrong "why"`)
	refused(t, dispose(desk.Disposal{Defect: "d404"}), `there is no defect "d404"`)
	refused(t, dispose(desk.Disposal{Defect: "d404", Wrong: "no"}), "not both")
	wantRejected(r, p)

	r.Check(dispose(desk.Disposal{Wrong: "n is never 0"}))
	refused(t, dispose(desk.Disposal{Wrong: "really"}), "disposed of already")
	wantState(t, r.Decide(p), gate.Held)
	wantState(t, r.Review(p, deskrig.Approve), gate.Approved)
}
