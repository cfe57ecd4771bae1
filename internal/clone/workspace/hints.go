package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/clone/policyfile"
	"seconder/internal/clone/setup"
	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/core/shell"
	"seconder/internal/desk/facts"
)

// AddHints adds to a decision what only the checkout knows: where it is, the commands that name this
// change from here, and notes on what was not judged.
func (w *Workspace) AddHints(ctx context.Context, p record.Proposal, d gate.Decision) (gate.Decision, error) {
	d.Change.Checkout = w.Repo.Root
	d.Reasons = slices.Clone(d.Reasons)
	for i, r := range d.Reasons {
		// Without a candidate, clear and waive would act on HEAD, which may be another change.
		if r.Step.Verb == gate.DoReview || (d.Candidate == "" && r.Step.Verb == gate.DoClear) {
			d.Reasons[i].Step = gate.Step{Verb: gate.DoReview}
			d.Reasons[i].Next = w.reviewCommand(p)
			if r.Rule == gate.NoReview || r.Rule == gate.ReviewUnderWay {
				d.Reasons[i].Tool = w.reviewTool(p)
			}
		}
	}
	if w.target.Receives() && w.Local != nil {
		w.hintsForBare(&d)
	}
	rules, err := w.RulesAt(ctx, p.PolicyCommit)
	if err != nil {
		return d, err
	}
	target := record.ShortRef(w.target.Branch)
	if w.Repo.Root != "" && !hasPolicy(w.Repo.Root, rules) {
		inForce := "the one on " + target + " is"
		if !rules.Found {
			inForce = target + " has none, so the defaults are"
		}
		d.Notes = append(d.Notes, fmt.Sprintf("this checkout's %s is not the policy in force; %s", policy.File, inForce))
	}
	if d.Admitted && d.State == gate.Held {
		d.Notes = append(d.Notes, "the policy has mode: advise, so this stops nothing")
	}
	if d.State == gate.Held && !w.target.Receives() && !setup.Gated(w.Repo.CommonDir) {
		d.Notes = append(d.Notes, "this clone has no hook of seconder's, so nothing here stops a push; run seconder init")
	}
	if rules.Gate.Commit && p.Dirty {
		d.Notes = append(d.Notes, "the policy has gate.commit, so the commit will need a review of its own, with its message")
	}
	if p.Start != "" && p.Start != p.Tip {
		d.Notes = append(d.Notes, "only this range was judged; a push also needs what comes before it")
	}
	if d.State == gate.Empty && p.Head == w.Repo.Head && !p.Staged && !w.Repo.Bare {
		if dirty, _ := w.Repo.HasUncommitted(ctx); dirty {
			d.Notes = append(d.Notes, "there is uncommitted work; commit it, or run seconder review --dirty")
		}
	}
	return d, nil
}

// hasPolicy reports whether the policy file of the checkout at root is known to be the one that rules were read from.
func hasPolicy(root string, rules facts.Rules) bool {
	draft, err := policyfile.Plain(root)
	if err != nil {
		return false
	}
	return draft.Found == rules.Found && sameText(string(draft.Text), rules.Text)
}

func sameText(a, b string) bool {
	return strings.ReplaceAll(a, "\r\n", "\n") == strings.ReplaceAll(b, "\r\n", "\n")
}

// reviewCommand spells the review of a proposal.
func (w *Workspace) reviewCommand(p record.Proposal) string {
	command := "seconder review"
	switch {
	case p.Staged && !p.Committed:
		command += " --staged --message-file FILE"
	case p.Dirty:
		command += " --dirty"
	case p.Start != "":
		command += fmt.Sprintf(" %.12s..%.12s", p.Start, p.Head)
	case p.Head != w.Repo.Head || w.target.Receives():
		command += fmt.Sprintf(" %.12s", p.Head)
	}
	if p.Target != w.target.Branch {
		command += " --target " + shell.Quote(record.ShortRef(p.Target))
	}
	return command
}

// reviewTool spells the same review as an MCP call, or is empty where the tool has no such form.
func (w *Workspace) reviewTool(p record.Proposal) string {
	call := struct {
		Checkout string `json:"checkout"`
		Range    string `json:"range,omitempty"`
		Target   string `json:"target,omitempty"`
		Dirty    bool   `json:"dirty,omitempty"`
	}{Checkout: w.Repo.Root, Dirty: p.Dirty}
	switch {
	case p.Staged || w.Repo.Root == "":
		return ""
	case p.Start != "":
		call.Range = fmt.Sprintf("%.12s..%.12s", p.Start, p.Head)
	case p.Head != w.Repo.Head && !p.Dirty:
		call.Range = fmt.Sprintf("%.12s", p.Head)
	}
	if p.Target != w.target.Branch {
		call.Target = record.ShortRef(p.Target)
	}
	arguments, _ := json.Marshal(call) // Strings and a bool always encode.
	return "submit_for_review " + string(arguments)
}
