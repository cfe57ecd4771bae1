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
	// state is what the drive has done, and stored is that state as the ledger has it.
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

func (t *turn) play(ctx context.Context) error {
	state, err := t.Desk.Pull(ctx, t.Number)
	t.state, t.stored = state, state
	if err != nil {
		return err
	}
	err = t.advance(ctx)
	// What was done before a failure must not be done again.
	return errors.Join(err, t.unasked, t.save(context.WithoutCancel(ctx)))
}

// advance judges the pull request, shows the decision on the forge, and merges if that is due.
func (t *turn) advance(ctx context.Context) error {
	driven, err := t.takeUp(ctx)
	if err != nil {
		return err
	}
	if !driven {
		return nil
	}
	if t.twins.follows(t.pull) {
		return t.follow(ctx)
	}
	d, err := t.judge(ctx)
	if err != nil {
		// A status from an earlier decision on this head must not outlive the doubt.
		undecided := forge.Check{Result: forge.Pending, Description: "held: seconder could not decide, and will try again"}
		return errors.Join(err, t.setStatus(ctx, undecided))
	}
	d, err = t.mark(ctx, d)
	if err != nil {
		return err
	}
	if gate.Mergeable(t.policy, d) {
		d, err = t.merge(ctx, d)
		if err != nil {
			return err
		}
	}
	return errors.Join(t.setComment(ctx, d), t.page(ctx, d))
}

// mark sets the status and the label. A hold shows first in the status, and ends there last, since
// taking the label off reads its events once more.
func (t *turn) mark(ctx context.Context, d gate.Decision) (gate.Decision, error) {
	t.report(d)
	if d.State == gate.Held {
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
	if !t.DryRun {
		if err := take(); err != nil {
			return err
		}
	}
	t.Actions = append(t.Actions, action)
	return nil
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
	wasOpen := t.stored.Seq != 0 && !t.stored.Closed
	if err := t.Desk.NotePull(ctx, &next, wasOpen); err != nil {
		return err
	}
	t.state, t.stored = next, next
	return nil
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
		t.state.Closed = true
		t.State = "ungated"
		if pull.Draft {
			t.State = "draft"
		}
		return false, nil
	}
	if moved || t.state.Closed {
		t.state.PullRef = record.PullRef{Number: pull.Number, URL: pull.URL, Fork: pull.Fork, Began: now().Unix()}
		// Another pull request may have set this commit's status meanwhile.
		t.state.Head, t.state.Closed, t.state.Status = pull.Head, false, ""
		t.state.Submitted, t.state.Refused, t.state.RefusedAt = time.Time{}, "", time.Time{}
	}
	t.change = record.Proposal{
		Target:       base,
		Tip:          t.tips[base],
		PolicyCommit: t.tips[t.trunk],
		Head:         pull.Head,
		Pull:         &t.state.PullRef,
		Owner:        strings.ToLower(pull.Author.Login),
		Branch:       "refs/heads/" + pull.Branch,
		Issue:        fmt.Sprint("pull request ", pull.Number),
		Summary:      fmt.Sprintf("%.20000s", strings.TrimSpace(pull.Title+"\n\n"+pull.Body)),
	}
	if t.change.Tip == "" {
		return false, fmt.Errorf("the repository that is fetched has no branch %s; check that it is the forge's", pull.Base)
	}
	return true, nil
}

func (t *turn) facts() gate.Pull {
	twin := t.twins[keyOf(t.pull)]
	return gate.Pull{
		Branch: t.pull.Branch, Body: t.pull.Body,
		HeldBy: cmp.Or(t.state.HeldBy, twin.heldBy), Unknown: cmp.Or(t.unknown, twin.unknown),
	}
}

// judge submits the head if that is due, obeys people's comments, and decides.
func (t *turn) judge(ctx context.Context) (gate.Decision, error) {
	if err := t.fetchHead(ctx); err != nil {
		return gate.Decision{}, err
	}
	d, err := t.screen(ctx)
	if err != nil {
		return d, err
	}
	submitted, err := t.submit(ctx, d)
	if err != nil {
		if !d.Owed || desk.IsFault(err) {
			return d, err
		}
		// A reviewer that cannot be asked is a silent one: the hold is shown, a person is called, and can waive.
		t.unasked = err
	}
	carried, err := t.carryHolds(ctx, d)
	if err != nil {
		return d, err
	}
	heard, err := t.hearPeople(ctx)
	if err != nil {
		return d, err
	}
	if submitted || t.unasked != nil || carried || heard {
		d, err = t.Desk.Decide(ctx, t.change)
		if err != nil {
			return d, err
		}
	}
	if !t.DryRun {
		d, err = t.putOnRecord(ctx, d)
		if err != nil {
			return d, err
		}
	}
	t.state.Candidate = cmp.Or(d.Candidate, t.state.Candidate)
	return gate.DecidePull(t.policy, d, t.facts()), nil
}

// author is the pull request's author as a caller. An agent may be using the account, so it is never taken for a person.
func (t *turn) author() record.Caller { return callerOf(t.pull.Author, record.CallerAgent) }

// screen decides, and first scans for secrets unless this is a dry run.
func (t *turn) screen(ctx context.Context) (gate.Decision, error) {
	if t.DryRun {
		return t.Desk.Decide(ctx, t.change)
	}
	return t.Desk.Screen(ctx, t.author(), t.change)
}

// hearPeople reads the label's events and obeys the comments, and reports whether it did.
// Neither can change while the pull request's own record stays as it was.
func (t *turn) hearPeople(ctx context.Context) (bool, error) {
	seen := digest([]any{t.pull.Head, t.pull.Updated, t.pull.Labels, t.policy.Drive})
	if seen == t.state.Read {
		return false, nil
	}
	t.readLabel(ctx)
	if err := t.obey(ctx); err != nil {
		return false, err
	}
	// A forge's times are whole seconds, so a second change within one would go unseen.
	t.state.Read = ""
	if t.unknown == "" && time.Since(t.pull.Updated) > settle {
		t.state.Read = seen
	}
	return true, nil
}

// putOnRecord stores what a decision still lacks in the ledger, and returns the decision that follows.
func (t *turn) putOnRecord(ctx context.Context, d gate.Decision) (gate.Decision, error) {
	if d.State == gate.Paused {
		passed, err := t.Desk.DecidePush(ctx, t.author(), t.change)
		if err != nil {
			return passed, err
		}
		d = passed
	}
	// With gate.commit only the commits were submitted, and a page or a clear needs a name for the whole.
	unnamed := d.Candidate == "" && d.Needs == gate.NeedsPerson && !d.Owed && !t.state.Submitted.IsZero()
	if !unnamed {
		return d, nil
	}
	if _, err := t.Desk.Submit(ctx, t.author(), t.change); err != nil {
		return d, err
	}
	return t.Desk.Decide(ctx, t.change)
}

// settle is how long a forge gets to show all that has happened to a pull request.
const settle = 30 * time.Second

func (t *turn) fetchHead(ctx context.Context) error {
	present, err := t.Store.Has(ctx, t.pull.Head)
	if err != nil {
		return err
	}
	if present {
		return nil
	}
	if err := t.Site.FetchPull(ctx, t.Number); err != nil {
		return err
	}
	present, err = t.Store.Has(ctx, t.pull.Head)
	if err != nil {
		return err
	}
	if !present {
		return fmt.Errorf("the head %.12s could not be fetched, perhaps since it has just been replaced", t.pull.Head)
	}
	return nil
}

// callerOf returns an account on the forge as a caller. On a server it is the same author as a token whose holder has its name.
func callerOf(a forge.Account, kind record.CallerKind) record.Caller {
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
	resting := d.Holds(gate.ReviewFailed) && time.Since(t.state.Submitted) < rest
	due := first || (d.Owed && !d.Holds(gate.DriveExpired) && !resting)
	if d.State == gate.Off || !due {
		return false, nil
	}
	ask := func() error {
		receipt, err := t.Desk.Submit(ctx, t.author(), t.change)
		if err != nil {
			return err
		}
		if receipt.Assignment == "" {
			return nil
		}
		return t.Site.Review(ctx, receipt.Assignment)
	}
	// Asking again for a review that is under way only makes sure that it has a runner.
	if !first && !d.Holds(gate.ReviewFailed) {
		if t.DryRun {
			return false, nil
		}
		return true, ask()
	}
	action := "ask again"
	if first {
		action = "submit"
	}
	if err := t.do(action, ask); err != nil {
		return false, err
	}
	t.state.Submitted = now()
	if t.state.Requested.IsZero() {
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
		pages := func(r gate.Reason) bool { return r.Needs == gate.NeedsPerson && r.Rule != gate.PersonHold }
		if slices.ContainsFunc(d.Reasons, pages) {
			t.Actions = append(t.Actions, "page anyone who has not been")
		}
		return nil
	}
	return t.Site.Page(ctx, d)
}
