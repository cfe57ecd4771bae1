// Package land composes branches on the target's real tip, runs the policy's checks beside any
// missing review, and pushes exactly what was checked. It moves none of the author's branches or files.
package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/ops"
)

// attempts bounds how often the branches are composed, when the target keeps moving.
const attempts = 5

// Request says what to land, and how.
type Request struct {
	// Branches are in the order of landing. None means HEAD.
	Branches []string
	// Revalidate reuses green checks of the same commands on the same tree.
	Revalidate bool
	DryRun     bool
	Progress   Progress
}

// Progress is told how the work goes, from several goroutines.
type Progress interface {
	Say(text string)
	Watch(desk.Progress)
}

type lander struct {
	Request
	w        *workspace.Workspace
	target   *record.Target
	branches []branch
}

// Run lands the branches if the decision admits them. A hold is a result, and no error.
func Run(ctx context.Context, w *workspace.Workspace, request Request) (result Result, err error) {
	l := &lander{Request: request, w: w}
	if l.branches, err = resolve(ctx, w, request.Branches); err != nil {
		return result, err
	}
	if l.target, err = w.Target(ctx); err != nil {
		return result, err
	}
	tip, err := w.FetchTip(ctx)
	if err != nil {
		return result, err
	}
	for range attempts {
		c, err := l.compose(ctx, tip)
		if err != nil {
			return result, err
		}
		if len(c.branches) == 0 {
			d, err := ops.Decide.Call(ctx, w, c.Whole)
			if err != nil {
				return result, err
			}
			return l.result(ctx, c, checked{}, d)
		}
		if result, tip, err = l.attempt(ctx, c); err != nil || tip == c.tip {
			return result, err
		}
		l.say("%s moved meanwhile", l.targetName())
	}
	return Result{}, fmt.Errorf("%s moved during each of %d attempts, so nothing landed; when it is quieter, run %s", l.targetName(), attempts, l.again())
}

// attempt takes one composition as far as it goes. It returns another tip than the composition's
// when the target has moved there, and all must be done again.
func (l *lander) attempt(ctx context.Context, c *composition) (result Result, tip string, err error) {
	l.say("composed %s on %s as %.12s", strings.Join(c.branches, ", "), l.trackingName(), c.Whole.Head)
	if d, err := l.w.SecretHold(ctx, c.Whole); err != nil {
		return result, "", err
	} else if d.Holds(gate.SecretFound) && !d.Admitted {
		result, err = l.result(ctx, c, checked{}, d)
		return result, c.tip, err
	}
	run, err := l.examine(ctx, c)
	if err != nil {
		return result, "", err
	}
	c.Checks = run.id
	d, err := l.decide(ctx, c)
	if err != nil {
		return result, "", err
	}
	landed := d.Admitted && !l.DryRun
	if landed {
		l.say("pushing %.12s to %s", c.Whole.Head, l.trackingName())
		if refusal := l.w.Repo.Push(ctx, l.target.Remote, l.target.Branch, c.tip, c.Whole.Head); refusal != nil {
			if tip, err = l.w.FetchTip(ctx); err != nil {
				return result, "", fmt.Errorf("the push failed, and may or may not have arrived: %w\n%w", refusal, err)
			}
			// A push can arrive although its answer is lost.
			if landed, err = l.w.Store.IsAncestor(ctx, c.Whole.Head, tip); err != nil || (!landed && tip != c.tip) {
				return result, tip, err
			}
			if !landed {
				if d, err = l.heldSince(ctx, c, refusal); err != nil {
					return result, "", err
				}
			}
		}
	}
	result, err = l.result(ctx, c, run, d)
	result.Landed = landed
	return result, c.tip, err
}

// examine runs the checks and the missing reviews side by side, and waits for both.
func (l *lander) examine(ctx context.Context, c *composition) (run checked, err error) {
	rules, err := facts.RulesAt(ctx, l.w.Store, c.Whole.PolicyCommit)
	if err != nil {
		return run, err
	}
	if rules.Fault != "" {
		c.notes = append(c.notes, "no check ran, since the target's "+policy.File+" cannot be read")
	}
	both, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var checking sync.WaitGroup
	if len(rules.Checks) > 0 {
		checking.Go(func() {
			var err error
			if run, err = l.check(both, c, rules.Checks); err != nil {
				stop(err)
			}
		})
	}
	if err := l.review(both, c); err != nil {
		stop(err)
	}
	checking.Wait()
	return run, cmp.Or(ctx.Err(), context.Cause(both))
}

// review has each branch reviewed on its own, so that a verdict stays with that branch. The whole
// gets a review only if the branches' approvals do not add up to it.
func (l *lander) review(ctx context.Context, c *composition) error {
	var states []gate.State
	for _, step := range c.Steps {
		state, err := l.reviewStep(ctx, step)
		if err != nil {
			return err
		}
		states = append(states, state)
	}
	if slices.Contains(states, gate.Held) {
		return nil
	}
	_, err := l.reviewOne(ctx, c.Whole)
	return err
}

// reviewStep starts with a stacked branch as it is written, so that only what follows its approved part is read.
func (l *lander) reviewStep(ctx context.Context, step desk.Step) (gate.State, error) {
	if step.Written != nil {
		if state, err := l.reviewOne(ctx, *step.Written); err != nil || state == gate.Held {
			return state, err
		}
	}
	return l.reviewOne(ctx, step.Proposal)
}

func (l *lander) reviewOne(ctx context.Context, p record.Proposal) (gate.State, error) {
	d, err := ops.Decide.Call(ctx, l.w, p)
	if err == nil && d.State == gate.Held {
		d, err = l.w.Review(ctx, p, workspace.Forever, l.Progress.Watch)
	}
	return d.State, err
}

func (l *lander) decide(ctx context.Context, c *composition) (gate.Decision, error) {
	if l.DryRun {
		return ops.DecideLanding.Call(ctx, l.w, c.Landing)
	}
	return ops.DecideLandingPush.Call(ctx, l.w, c.Landing)
}

// heldSince explains a refused push by a hold that the pre-push hook saw first, or else returns the refusal.
func (l *lander) heldSince(ctx context.Context, c *composition, refusal error) (gate.Decision, error) {
	d, err := ops.DecideLanding.Call(ctx, l.w, c.Landing)
	if err == nil && d.Admitted {
		err = fmt.Errorf("the push to %s was refused, so nothing landed\n%w\nmend that, then run %s", l.trackingName(), refusal, l.again("--revalidate"))
	}
	return d, err
}

func (l *lander) say(format string, args ...any) { l.Progress.Say(fmt.Sprintf(format, args...)) }

func (l *lander) targetName() string { return record.ShortRef(l.target.Branch) }

func (l *lander) trackingName() string { return l.target.Remote + "/" + l.targetName() }
