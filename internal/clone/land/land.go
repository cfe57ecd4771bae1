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
func Run(ctx context.Context, w *workspace.Workspace, request Request) (Result, error) {
	branches, err := resolve(ctx, w, request.Branches)
	if err != nil {
		return Result{}, err
	}
	target, err := w.Target(ctx)
	if err != nil {
		return Result{}, err
	}
	tip, err := w.FetchTip(ctx)
	if err != nil {
		return Result{}, err
	}
	l := &lander{Request: request, w: w, target: target, branches: branches}
	for range attempts {
		c, err := l.compose(ctx, tip)
		if err != nil {
			return Result{}, err
		}
		if len(c.branches) == 0 {
			d, err := ops.Decide.Call(ctx, w, c.Whole)
			if err != nil {
				return Result{}, err
			}
			return l.result(ctx, c, checked{}, d)
		}
		result, now, err := l.attempt(ctx, c)
		if err != nil {
			return result, err
		}
		if now == c.tip {
			return result, nil
		}
		tip = now
		l.say("%s moved meanwhile", l.targetName())
	}
	return Result{}, fmt.Errorf("%s moved during each of %d attempts, so nothing landed; when it is quieter, run %s",
		l.targetName(), attempts, l.again())
}

// attempt takes one composition as far as it goes. The tip that it returns is the one that it was composed on,
// unless the target has moved to another, and all must be done again.
func (l *lander) attempt(ctx context.Context, c *composition) (Result, string, error) {
	l.say("composed %s on %s as %.12s", strings.Join(c.branches, ", "), l.trackingName(), c.Whole.Head)
	secrets, err := l.w.SecretHold(ctx, c.Whole)
	if err != nil {
		return Result{}, "", err
	}
	if secrets.Holds(gate.SecretFound) && !secrets.Admitted {
		result, err := l.result(ctx, c, checked{}, secrets)
		return result, c.tip, err
	}
	run, err := l.examine(ctx, c)
	if err != nil {
		return Result{}, "", err
	}
	c.Checks = run.id
	d, err := l.decide(ctx, c)
	if err != nil {
		return Result{}, "", err
	}
	if !d.Admitted || l.DryRun {
		result, err := l.result(ctx, c, run, d)
		return result, c.tip, err
	}
	sent, err := l.push(ctx, c)
	if err != nil {
		return Result{}, "", err
	}
	if !sent.landed {
		if sent.tip != c.tip {
			return Result{}, sent.tip, nil
		}
		d, err = l.heldSince(ctx, c, sent.refusal)
		if err != nil {
			return Result{}, "", err
		}
	}
	result, err := l.result(ctx, c, run, d)
	result.Landed = sent.landed
	return result, c.tip, err
}

// pushed is what came of a push.
type pushed struct {
	landed bool
	// refusal is git's error, if it gave one, and tip is then where the target was found afterwards.
	refusal error
	tip     string
}

// push moves the target from the tip that was composed on to the commit that was checked.
func (l *lander) push(ctx context.Context, c *composition) (pushed, error) {
	l.say("pushing %.12s to %s", c.Whole.Head, l.trackingName())
	refusal := l.w.Repo.Push(ctx, l.target.Remote, l.target.Branch, c.tip, c.Whole.Head)
	if refusal == nil {
		return pushed{landed: true}, nil
	}
	tip, err := l.w.FetchTip(ctx)
	if err != nil {
		return pushed{}, fmt.Errorf("the push failed, and may or may not have arrived: %w\n%w", refusal, err)
	}
	// A push can arrive although its answer is lost.
	landed, err := l.w.Store.IsAncestor(ctx, c.Whole.Head, tip)
	if err != nil {
		return pushed{}, err
	}
	return pushed{landed: landed, refusal: refusal, tip: tip}, nil
}

// examine runs the checks and the missing reviews side by side, and waits for both.
func (l *lander) examine(ctx context.Context, c *composition) (checked, error) {
	rules, err := l.w.RulesAt(ctx, c.Whole.PolicyCommit)
	if err != nil {
		return checked{}, err
	}
	if rules.Fault != "" {
		c.notes = append(c.notes, "no check ran, since the target's "+policy.File+" cannot be read")
	}
	both, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var run checked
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
		state, err := l.reviewOne(ctx, *step.Written)
		if err != nil {
			return state, err
		}
		if state == gate.Held {
			return state, nil
		}
	}
	return l.reviewOne(ctx, step.Proposal)
}

func (l *lander) reviewOne(ctx context.Context, p record.Proposal) (gate.State, error) {
	d, err := ops.Decide.Call(ctx, l.w, p)
	if err != nil {
		return d.State, err
	}
	if d.State != gate.Held {
		return d.State, nil
	}
	d, err = l.w.Review(ctx, p, workspace.Forever, l.Progress.Watch)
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
	if err != nil {
		return d, err
	}
	if d.Admitted {
		return d, fmt.Errorf("the push to %s was refused, so nothing landed\n%w\nmend that, then run %s",
			l.trackingName(), refusal, l.again("--revalidate"))
	}
	return d, nil
}

func (l *lander) say(format string, args ...any) { l.Progress.Say(fmt.Sprintf(format, args...)) }

func (l *lander) targetName() string { return record.ShortRef(l.target.Branch) }

func (l *lander) trackingName() string { return l.target.Remote + "/" + l.targetName() }
