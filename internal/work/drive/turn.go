package drive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/forge"
)

// turn is one poll's work on one pull request.
type turn struct {
	*poll
	Outcome
	pull   forge.Pull
	policy policy.Policy
	change record.Proposal
	// state is what the drive has done, and stored how the ledger has that.
	state, stored record.Pull
	// unknown says why the label's events could not be read.
	unknown string
	// unasked says why the review that is owed could not be asked for.
	unasked error
	// faulty is set while the policy cannot be read, and policy is then the default.
	faulty bool
	// stale is set when the pull request changed under this turn.
	stale bool
	// comments are nil until they have been read.
	comments []forge.Comment
}

func (t *turn) play(ctx context.Context) (err error) {
	if t.state, err = t.Desk.Pull(ctx, t.Number); err != nil {
		return err
	}
	t.stored = t.state
	// What was done before a failure must not be done again.
	defer func() { err = errors.Join(err, t.unasked, t.save(context.WithoutCancel(ctx))) }()
	if driven, err := t.takeUp(ctx); !driven {
		return err
	} else if t.twins.follows(t.pull) {
		return t.follow(ctx)
	}
	d, err := t.judge(ctx)
	if err != nil {
		// A status from an earlier decision on this head must not outlive the doubt.
		return errors.Join(err, t.setStatus(ctx, forge.Check{Result: forge.Pending, Description: "held: seconder could not decide, and will try again"}))
	}
	if d, err = t.mark(ctx, d); err != nil {
		return err
	}
	if gate.Mergeable(t.policy, d) {
		if d, err = t.merge(ctx, d); err != nil {
			return err
		}
	}
	return errors.Join(t.setComment(ctx, d), t.page(ctx, d))
}

// mark sets the status and the label. A hold shows first in the status, and ends there last, since
// taking the label off reads its events once more.
func (t *turn) mark(ctx context.Context, d gate.Decision) (gate.Decision, error) {
	if t.report(d); d.State == gate.Held {
		return d, errors.Join(t.setStatus(ctx, statusOf(t.policy, d)), t.setLabel(ctx, d))
	}
	err := t.setLabel(ctx, d)
	d = gate.DecidePull(t.policy, d, t.facts())
	t.report(d)
	return d, errors.Join(err, t.setStatus(ctx, statusOf(t.policy, d)))
}

func (t *turn) report(d gate.Decision) {
	t.State, t.Candidate, t.Reasons = string(d.State), d.Candidate, d.Reasons
}

// do notes an action, and takes it unless this is a dry run.
func (t *turn) do(action string, take func() error) error {
	if t.DryRun {
		t.Actions = append(t.Actions, action)
		return nil
	}
	err := take()
	if err == nil {
		t.Actions = append(t.Actions, action)
	}
	return err
}

func digest(value any) record.Digest {
	text, _ := json.Marshal(value) // Only plain values are given.
	return record.DigestOf(text)
}

func (t *turn) save(ctx context.Context) error {
	if t.DryRun || digest(t.state) == digest(t.stored) {
		return nil
	}
	next := t.state
	err := t.Desk.NotePull(ctx, &next, t.stored.Seq != 0 && !t.stored.Closed)
	if err == nil {
		t.state, t.stored = next, next
	}
	return err
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// takeUp names the change, and reports false for a pull request that the drive leaves alone.
func (t *turn) takeUp(ctx context.Context) (driven bool, err error) {
	rules, err := t.Desk.Rules(ctx, t.tips[t.trunk])
	if err != nil {
		return false, err
	}
	pull, base := t.pull, "refs/heads/"+t.pull.Base
	gated := rules.Gates(base, t.trunk)
	t.policy, t.faulty = rules.Policy, rules.Fault != ""
	moved := t.state.Head != pull.Head || t.state.Base != pull.Base
	if pull.Open && t.state.Base != pull.Base {
		if t.state.Base != "" {
			t.state.Retargeted = now()
		}
		t.state.Number, t.state.Base = pull.Number, pull.Base
	}
	if !pull.Open || pull.Draft || !gated {
		t.State, t.state.Closed = map[bool]string{true: "draft", false: "ungated"}[pull.Draft], true
		return false, nil
	}
	if moved || t.state.Closed {
		t.state.PullRef = record.PullRef{Number: pull.Number, URL: pull.URL, Fork: pull.Fork, Began: now().Unix()}
		// Another pull request may have set this commit's status meanwhile.
		t.state.Head, t.state.Closed, t.state.Status = pull.Head, false, ""
		t.state.Submitted, t.state.Refused, t.state.RefusedAt = time.Time{}, "", time.Time{}
	}
	t.change = record.Proposal{Target: base, Tip: t.tips[base], PolicyCommit: t.tips[t.trunk], Head: pull.Head, Pull: &t.state.PullRef, Owner: strings.ToLower(pull.Author.Login),
		Branch: "refs/heads/" + pull.Branch, Issue: fmt.Sprint("pull request ", pull.Number), Summary: fmt.Sprintf("%.20000s", strings.TrimSpace(pull.Title+"\n\n"+pull.Body))}
	if t.change.Tip == "" {
		return false, fmt.Errorf("the repository that is fetched has no branch %s; check that it is the forge's", pull.Base)
	}
	return true, nil
}

func (t *turn) facts() gate.Pull {
	twin := t.twins[placeOf(t.pull)]
	return gate.Pull{Branch: t.pull.Branch, Body: t.pull.Body, HeldBy: cmp.Or(t.state.HeldBy, twin.heldBy), Unknown: cmp.Or(t.unknown, twin.unknown)}
}

// judge submits the head if that is due, obeys people's comments, and decides.
func (t *turn) judge(ctx context.Context) (d gate.Decision, err error) {
	if err := t.fetchHead(ctx); err != nil {
		return d, err
	}
	if t.DryRun {
		d, err = t.Desk.Decide(ctx, t.change)
	} else {
		d, err = t.Desk.Screen(ctx, seatOf(t.pull.Author, record.CallerAgent), t.change)
	}
	if err != nil {
		return d, err
	}
	again, err := t.submit(ctx, d)
	if err != nil && (!d.Owed || desk.IsFault(err)) {
		return d, err
	} else if err != nil {
		// A reviewer that cannot be asked is a silent one: the hold is shown, a person is called, and can waive.
		t.unasked, again = err, true
	}
	carried, err := t.carryHolds(ctx, d)
	if again = again || carried; err != nil {
		return d, err
	}
	// Nothing that an event or a comment says can change while the pull request's own record stays as it was.
	if seen := digest([]any{t.pull.Head, t.pull.Updated, t.pull.Labels, t.policy.Drive}); seen != t.state.Read {
		t.readLabel(ctx)
		if err := t.obey(ctx); err != nil {
			return d, err
		}
		// A forge's times are whole seconds, so a second change within one would go unseen.
		if again, t.state.Read = true, ""; t.unknown == "" && time.Since(t.pull.Updated) > settle {
			t.state.Read = seen
		}
	}
	if again {
		d, err = t.Desk.Decide(ctx, t.change)
	}
	if err == nil && d.State == gate.Paused && !t.DryRun {
		d, err = t.Desk.DecidePush(ctx, seatOf(t.pull.Author, record.CallerAgent), t.change)
	}
	if err == nil && d.Candidate == "" && d.Needs == gate.NeedsPerson && !d.Owed && !t.DryRun && !t.state.Submitted.IsZero() {
		// With gate.commit only its commits were submitted, and a page or a clear needs a name for the whole.
		if _, err = t.Desk.Submit(ctx, seatOf(t.pull.Author, record.CallerAgent), t.change); err == nil {
			d, err = t.Desk.Decide(ctx, t.change)
		}
	}
	if err == nil {
		t.state.Candidate = cmp.Or(d.Candidate, t.state.Candidate)
	}
	return gate.DecidePull(t.policy, d, t.facts()), err
}

// settle is how long a forge gets to show all that has happened to a pull request.
const settle = 30 * time.Second

func (t *turn) fetchHead(ctx context.Context) error {
	present, err := t.Store.Has(ctx, t.pull.Head)
	if err == nil && !present {
		if err = t.Site.FetchPull(ctx, t.Number); err == nil {
			present, err = t.Store.Has(ctx, t.pull.Head)
		}
	}
	if err == nil && !present {
		err = fmt.Errorf("the head %.12s could not be fetched, perhaps since it has just been replaced", t.pull.Head)
	}
	return err
}

// seatOf is an account on the forge. On a server it is the same author as a token whose holder has its name.
func seatOf(a forge.Account, kind record.CallerKind) record.Caller {
	return record.Caller{Kind: kind, User: strings.ToLower(a.Login), Token: record.OnForge}
}

// submit asks for the review that is owed. After a failure it asks less and less often.
func (t *turn) submit(ctx context.Context, d gate.Decision) (did bool, err error) {
	if len(gate.MissingSections(t.policy, t.facts())) > 0 {
		if t.state.Submitted.IsZero() {
			t.state.Began = 0 // No reviewer is silent, and nothing expires, before anything is asked.
		}
		return t.state.Began == 0, nil
	}
	first := t.state.Submitted.IsZero()
	if t.state.Began == 0 {
		t.state.Began = now().Unix()
	}
	rest := max(5*time.Minute, time.Since(time.Unix(t.state.Began, 0))/4)
	if d.State == gate.Off || (!first && (!d.Owed || d.Holds(gate.DriveExpired) || (d.Holds(gate.ReviewFailed) && time.Since(t.state.Submitted) < rest))) {
		return false, nil
	}
	ask := func() error {
		receipt, err := t.Desk.Submit(ctx, seatOf(t.pull.Author, record.CallerAgent), t.change)
		if err == nil && receipt.Assignment != "" {
			err = t.Site.Review(ctx, receipt.Assignment)
		}
		return err
	}
	// Asking again for a review that is under way only makes sure that it has a runner.
	if !first && !d.Holds(gate.ReviewFailed) {
		if t.DryRun {
			return false, nil
		}
		return true, ask()
	}
	if err := t.do(map[bool]string{true: "submit", false: "ask again"}[first], ask); err != nil {
		return false, err
	}
	if t.state.Submitted = now(); t.state.Requested.IsZero() {
		t.state.Requested = t.state.Submitted
	}
	return true, nil
}

// page leaves out a hold that the forge alone can end, or that only waits for its description.
func (t *turn) page(ctx context.Context, d gate.Decision) error {
	if d.Needs != gate.NeedsPerson || d.Holds(gate.LabelUnknown) || d.Holds(gate.MissingSection) || t.policy.Mode != policy.Enforce {
		return nil
	}
	if t.DryRun {
		if slices.ContainsFunc(d.Reasons, func(r gate.Reason) bool { return r.Needs == gate.NeedsPerson && r.Rule != gate.PersonHold }) {
			t.Actions = append(t.Actions, "page anyone who has not been")
		}
		return nil
	}
	return t.Site.Page(ctx, d)
}
