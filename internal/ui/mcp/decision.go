package mcp

import (
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

// decided is the decision that the commands print, with what the caller should do about it.
type decided struct {
	gate.Decision
	Landed       bool   `json:"landed,omitempty" jsonschema:"The target already holds the named candidate."`
	SupersededBy string `json:"superseded_by,omitempty" jsonschema:"The latest candidate of the same work, when that is another."`
	advice
}

// advice is in every result.
type advice struct {
	Next      string `json:"next" jsonschema:"What to do now."`
	Shortened bool   `json:"shortened,omitempty" jsonschema:"Long lists and texts were cut to fit. The command seconder show prints all of them."`
}

func present(d gate.Decision) decided {
	out := decided{advice: advice{Next: nextFor(d)}}
	out.Decision, out.Shortened = fit(d, resultBudget, shortDecision)
	return out
}

func nextFor(d gate.Decision) string {
	switch {
	case d.State == gate.Empty:
		return "There is nothing here to review. If you expected a change, commit it, " +
			"and check that change.checkout is where you work."
	case d.State == gate.Off:
		return "The gate is off, so push when you are ready."
	case d.State != gate.Held:
		return "This change is admitted and can be pushed as it is. Any further edit needs another review."
	case d.Admitted:
		return "The policy only advises, so nothing stops a push. Weigh the reasons and findings first."
	case d.Needs == gate.NeedsPerson:
		return "A person must decide, and you cannot do it for them. Stop, and tell your user each reason with its command."
	case d.Holds(gate.ReviewFailed):
		return "No reviewer gave a verdict, which says nothing about the change. Mend the cause in reasons or tell your user, " +
			"then call submit_for_review."
	case d.Needs == gate.NeedsReview, d.Owed:
		return "Its author calls submit_for_review, which starts the review or waits for the one under way."
	case d.MustRewrite():
		return "Fix each blocking finding that is open. One quotes an earlier commit, which a push publishes, " +
			"so squash the commits or amend that one. Then call submit_for_review."
	case d.Holds(gate.ChangesRequested), d.Holds(gate.FindingStands):
		return "Fix each blocking finding that is open, commit, and call submit_for_review. To set one aside instead, " +
			"call dispose_finding."
	}
	return "Do what each reason says, commit, and call submit_for_review."
}

// shortDecision keeps the gravest findings, and the latest reviews and exceptions.
func shortDecision(d gate.Decision, l limit) gate.Decision {
	d.Change, d.Findings = l.change(d.Change), l.findings(d.Findings)
	d.Reasons, d.Lifted = l.reasons(d.Reasons), l.reasons(d.Lifted)
	d.Reviews, d.Exceptions = latest(d.Reviews, l.items/2), latest(d.Exceptions, l.items/2)
	for i := range d.Reviews {
		r := &d.Reviews[i]
		l.cut(&r.Cause, &r.RiskReason, &r.Summary, &r.Words)
		r.NotShown, r.Unplaced = nil, nil
	}
	for i := range d.Exceptions {
		l.cut(&d.Exceptions[i].Reason)
	}
	return d
}

func (l limit) change(c gate.Change) gate.Change {
	c.Files = earliest(c.Files, l.items)
	return c
}

func (l limit) reasons(all []gate.Reason) []gate.Reason {
	all = slices.Clone(all)
	for i := range all {
		l.cut(&all[i].Message)
	}
	return all
}

func (l limit) findings(all []record.FindingStatus) []record.FindingStatus {
	kept := earliest(review.Gravest(all), l.items)
	for i := range kept {
		f := &kept[i]
		l.cut(&f.File, &f.Quote, &f.Problem, &f.Require, &f.How)
		if f.Disposal != nil {
			f.Disposal = new(*f.Disposal)
			l.cut(&f.Disposal.Wrong)
		}
	}
	return kept
}
