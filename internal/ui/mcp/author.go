package mcp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
)

// naming holds the arguments that say which change is meant.
type naming struct {
	Range  string `json:"range,omitempty" jsonschema:"A..B, or a revision to use for HEAD. Leave it out for all commits that the target lacks."`
	Target string `json:"target,omitempty" jsonschema:"The branch that the change lands on. Leave it out for the repository's recorded target."`
	Dirty  bool   `json:"dirty,omitempty" jsonschema:"Include uncommitted work, as git add -A would stage it. The index is not touched."`
}

func (n naming) ask() workspace.Ask {
	return workspace.Ask{Range: n.Range, Target: n.Target, Dirty: n.Dirty}
}

type submitInput struct {
	checkoutArg
	naming
	Summary     string `json:"summary,omitempty" jsonschema:"What the change does and why. The reviewer checks it against the patch."`
	Evidence    string `json:"evidence,omitempty" jsonschema:"What you ran to test it, and what came of that."`
	Issue       string `json:"issue,omitempty" jsonschema:"The key of the issue, which keeps its changes in one thread."`
	Whole       bool   `json:"whole,omitempty" jsonschema:"Review all of the change, although its first part is approved."`
	WaitSeconds *int   `json:"wait_seconds,omitempty" jsonschema:"How long to wait for the verdict: 40 by default and at most. 0 only starts the review."`
}

type submitted struct {
	decided
	Pending   bool     `json:"pending" jsonschema:"The review goes on. Call again with the same arguments to wait on."`
	Untracked []string `json:"untracked,omitempty" jsonschema:"The untracked files that dirty submitted too."`
}

// mostUntracked keeps an answer within what an agent's CLI passes on.
const mostUntracked = 100

func submit(ctx context.Context, c call, in submitInput) (submitted, error) {
	var out submitted
	w, err := c.open(ctx, desk.Create)
	if err != nil {
		return out, err
	}
	defer w.Close()
	ask := in.ask()
	ask.Summary, ask.Evidence, ask.Issue, ask.Whole = in.Summary, in.Evidence, in.Issue, in.Whole
	p, err := w.Propose(ctx, ask)
	if err != nil {
		return out, err
	}
	out.Untracked, err = w.Untracked(ctx, p)
	if err != nil {
		return out, err
	}
	if more := len(out.Untracked) - mostUntracked; more > 0 {
		out.Untracked = append(out.Untracked[:mostUntracked], fmt.Sprintf("and %d more; list them with git status -uall", more))
	}
	if in.WaitSeconds == nil {
		in.WaitSeconds = new(math.MaxInt)
	}
	var last desk.Progress
	d, err := w.Review(ctx, p, c.wait(*in.WaitSeconds), func(now desk.Progress) { last = now })
	if err != nil {
		return out, err
	}
	out.decided = present(d)
	out.Pending = underWay(last) && (d.Owed || d.Needs == gate.NeedsReview)
	if out.Pending {
		out.Next = "The review goes on. Call submit_for_review again with the same arguments to wait for its verdict."
	}
	return out, nil
}

// underWay reports whether waiting longer can bring a verdict: someone has the review, and still has time.
func underWay(p desk.Progress) bool {
	if p.Assignment == nil || p.Done {
		return false
	}
	if p.Awaited == nil {
		return true
	}
	return !p.Awaited.Queued && time.Now().Before(p.Awaited.Until)
}

type statusInput struct {
	checkoutArg
	naming
	Candidate string `json:"candidate,omitempty" jsonschema:"The id of a submitted change to judge in place of HEAD."`
}

func status(ctx context.Context, c call, in statusInput) (decided, error) {
	w, err := c.open(ctx, desk.Read)
	if err != nil {
		return decided{}, err
	}
	defer w.Close()
	if in.Candidate != "" {
		if in.naming != (naming{}) {
			return decided{}, errors.New("a candidate has its own commits and target; leave out range, target and dirty")
		}
		return statusOf(ctx, w, in.Candidate)
	}
	p, err := w.Propose(ctx, in.ask())
	if err != nil {
		return decided{}, err
	}
	d, err := w.Status(ctx, p)
	return present(d), err
}

func statusOf(ctx context.Context, w *workspace.Workspace, id string) (decided, error) {
	stored, err := ops.Candidate.Call(ctx, w, ops.ID{ID: id})
	if err != nil {
		return decided{}, err
	}
	shown, err := ops.Show.Call(ctx, w, ops.ID{ID: stored.ID})
	if err != nil {
		return decided{}, err
	}
	p, err := w.Current(ctx, stored)
	if err != nil {
		return decided{}, err
	}
	out, err := localised(ctx, w, p, shown.Decision)
	if err != nil {
		return decided{}, err
	}
	out.Landed, out.SupersededBy = shown.Landed, shown.SupersededBy
	if out.Landed {
		out.Next = "Nothing. This change has landed, and the decision is the one from before that."
	} else if out.SupersededBy != "" {
		out.Next = "A later version was submitted. Call review_status with the candidate " + out.SupersededBy + "."
	}
	return out, nil
}

// localised presents a decision with the hints that fit this checkout.
func localised(ctx context.Context, w *workspace.Workspace, p record.Proposal, d gate.Decision) (decided, error) {
	d, err := w.AddHints(ctx, p, d)
	return present(d), err
}

type disposeInput struct {
	checkoutArg
	Finding string `json:"finding" jsonschema:"The finding's id."`
	Wrong   string `json:"wrong,omitempty" jsonschema:"Why the finding is mistaken, in terms that the reviewer can check in the code."`
	Defect  string `json:"defect,omitempty" jsonschema:"For a true finding that is left for later: the id that the command seconder defect add printed."`
}

func dispose(ctx context.Context, c call, in disposeInput) (decided, error) {
	if in.Defect == "" && strings.TrimSpace(in.Wrong) == "" {
		return decided{}, errors.New("say why the finding is set aside: give wrong with your reason, " +
			"or defect with the id of a recorded defect")
	}
	w, err := c.writer(ctx)
	if err != nil {
		return decided{}, err
	}
	defer w.Close()
	ask := desk.Disposal{Finding: strings.ToLower(in.Finding), Defect: in.Defect, Wrong: in.Wrong}
	ask.Proposal, err = w.ChangeWith(ctx, ask.Finding)
	if err != nil {
		return decided{}, err
	}
	d, err := ops.Dispose.Call(ctx, w, ask)
	if err != nil {
		return decided{}, err
	}
	return localised(ctx, w, ask.Proposal, d)
}

type waiveInput struct {
	checkoutArg
	Candidate string `json:"candidate" jsonschema:"The id of the change to waive."`
	Reason    string `json:"reason" jsonschema:"Why it may land without an approval. People read this."`
}

func waive(ctx context.Context, c call, in waiveInput) (decided, error) {
	act := desk.Act{Kind: record.Waiver, Reason: in.Reason}
	if err := act.Check(c.caller); err != nil {
		return decided{}, err
	}
	if in.Candidate == "" {
		return decided{}, errors.New("a waiver covers one change; give candidate, from review_status or review_inbox")
	}
	w, err := c.writer(ctx)
	if err != nil {
		return decided{}, err
	}
	defer w.Close()
	act.Proposal, err = w.Named(ctx, in.Candidate, false)
	if err != nil {
		return decided{}, err
	}
	d, err := ops.Act.Call(ctx, w, act)
	if err != nil {
		return decided{}, err
	}
	out, err := localised(ctx, w, act.Proposal, d)
	if err != nil {
		return decided{}, err
	}
	out.Next = "The waiver is recorded and announced. The rest is for the change's author."
	return out, nil
}
