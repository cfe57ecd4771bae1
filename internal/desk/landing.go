package desk

import (
	"context"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
)

// Landing is a composition of branches that is about to be pushed.
type Landing struct {
	Whole record.Proposal `json:"whole"`
	// Steps has one entry for each branch, if there are several or the one has Written.
	Steps []Step `json:"steps,omitempty"`
	// Checks is the id of the run of the checks that it rests on.
	Checks string `json:"checks,omitempty"`
}

// Step is what one branch adds to those before it.
type Step struct {
	Name     string          `json:"name"`
	Proposal record.Proposal `json:"proposal"`
	// Written is the branch as its author has it, if it builds on a submitted change that Proposal's merge hides.
	Written *record.Proposal `json:"written,omitempty"`
}

// DecideLanding returns the decision on a landing, and records nothing.
func (d *Desk) DecideLanding(ctx context.Context, l Landing) (gate.Decision, error) {
	return d.weighLanding(ctx, l, d.Decide)
}

// DecideLandingPush is DecideLanding for a push that follows at once. What only a pause admits goes on the record.
func (d *Desk) DecideLandingPush(ctx context.Context, by record.Caller, l Landing) (gate.Decision, error) {
	decision, err := d.DecideLanding(ctx, l)
	if err != nil {
		return decision, err
	}
	if decision.State != gate.Paused {
		return decision, nil
	}
	return d.weighLanding(ctx, l, func(ctx context.Context, p record.Proposal) (gate.Decision, error) {
		return d.DecidePush(ctx, by, p)
	})
}

func (d *Desk) weighLanding(
	ctx context.Context, l Landing, decide func(context.Context, record.Proposal) (gate.Decision, error),
) (gate.Decision, error) {
	rules, err := d.Rules(ctx, l.Whole.PolicyCommit)
	if err != nil {
		return gate.Decision{}, err
	}
	head, err := d.store.Commit(ctx, l.Whole.Head)
	if err != nil {
		return gate.Decision{}, err
	}
	facts := gate.Landing{Tree: head.Tree}
	if l.Checks != "" {
		if facts.Checks, err = byID[*record.Checks](ctx, d, l.Checks, "run seconder land again"); err != nil {
			return gate.Decision{}, err
		}
	}
	for _, step := range l.Steps {
		decision, err := decide(ctx, step.Proposal)
		if err != nil {
			return gate.Decision{}, err
		}
		weighed := gate.BranchStep{Branch: step.Name, Decision: decision}
		if step.Written != nil {
			written, err := decide(ctx, *step.Written)
			if err != nil {
				return gate.Decision{}, err
			}
			weighed.Written = &written
		}
		facts.Steps = append(facts.Steps, weighed)
	}
	if facts.Whole, err = decide(ctx, l.Whole); err != nil {
		return gate.Decision{}, err
	}
	return gate.DecideLanding(rules.Policy, facts), nil
}
