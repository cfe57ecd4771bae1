package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/secret"
)

// Act is a clearance, waiver, hold or release of one change.
type Act struct {
	Kind     record.ExceptionKind `json:"kind"`
	Proposal record.Proposal      `json:"proposal"`
	Reason   string               `json:"reason,omitempty"`
	// Rewrite lets a waiver lift rewrites-target too.
	Rewrite bool `json:"rewrite,omitempty"`
	// Scan names the hits to clear, in place of Proposal. A change that they hold is not stored, and has no id.
	Scan string `json:"scan,omitempty"`
	// Source names the comment or the message that asks for it, so that Acted can tell it was obeyed.
	Source string `json:"-"`
	// Seen is the preview's. An act never bears on a verdict or a hold that came after it.
	Seen int64 `json:"seen"`
	// Exact refuses the act after any news of the change since Seen, whatever it is.
	Exact bool `json:"exact,omitempty"`
}

// ErrOvertaken refuses an act on a change that is no longer as the actor saw it.
var ErrOvertaken = errors.New("a verdict or a hold arrived while you were deciding, so nothing was recorded; run the command again to see it")

// Preview is what an act would do.
type Preview struct {
	// Kind is Restart for a clearance of a change that no reviewer has read.
	Kind     record.ExceptionKind `json:"kind"`
	Decision gate.Decision        `json:"decision"`
	Lifts    []gate.Reason        `json:"lifts"`
	Seen     int64                `json:"seen"`

	// submitter is who would be recorded as submitting the change.
	submitter record.Caller
}

// Preview refuses what Act would, and records nothing.
func (d *Desk) Preview(ctx context.Context, by record.Caller, act Act) (Preview, error) {
	if act.Scan != "" {
		_, preview, err := d.previewFalseHits(ctx, by, act)
		return preview, err
	}
	_, preview, err := d.perCommit(ctx, by, act)
	return preview, err
}

// Act records a person's act or a lead's waiver, submits the change if need be, and returns the decision that follows.
func (d *Desk) Act(ctx context.Context, by record.Caller, act Act) (gate.Decision, error) {
	if act.Scan != "" {
		return d.clearScan(ctx, by, act)
	}
	acts, _, err := d.perCommit(ctx, by, act)
	if err != nil {
		return gate.Decision{}, err
	}
	for i, one := range acts {
		one.Exact = one.Exact && i == 0 // The first is news to the others.
		// An act on one commit can leave nothing to do for the next, as when both are of one thread.
		if err := d.actOnce(ctx, by, one); err != nil && (i == 0 || !isPointless(err)) {
			return gate.Decision{}, err
		}
	}
	return d.Decide(ctx, act.Proposal)
}

func (d *Desk) actOnce(ctx context.Context, by record.Caller, act Act) error {
	_, err := retry(func() (any, error) {
		c, preview, err := d.preview(ctx, by, act)
		if err != nil {
			return nil, err
		}
		if overtaken(c, act) {
			return nil, ErrOvertaken
		}
		if preview.Kind == record.FalseHit {
			return nil, d.clearHits(ctx, by, act, c.Facts.Secrets.Open())
		}
		e := &record.Exception{Kind: preview.Kind, By: by, Reason: secret.Redact(strings.TrimSpace(act.Reason)), Source: act.Source}
		if act.Rewrite {
			e.Rewrite = act.Proposal.Rewrite
		}
		return nil, d.except(ctx, c, preview.Decision, e, preview.submitter)
	})
	return err
}

// DecidePush decides on a change that is about to land. If only a pause admits it, that goes on the record.
func (d *Desk) DecidePush(ctx context.Context, by record.Caller, p record.Proposal) (gate.Decision, error) {
	return retry(func() (gate.Decision, error) {
		c, err := d.screened(ctx, by, p, false)
		if err != nil {
			return gate.Decision{}, err
		}
		decision := c.Decide()
		if decision.State != gate.Paused {
			return decision, nil
		}
		for _, step := range c.Steps {
			if _, err := d.DecidePush(ctx, by, step.Proposal); err != nil {
				return decision, err
			}
		}
		pause := gate.ActivePause(record.All[*record.Exception](c.Facts.Records), c.Facts.Now)
		// One push can come through both land and the pre-push hook.
		noted := slices.ContainsFunc(record.All[*record.Exception](c.Facts.Records), func(e *record.Exception) bool {
			return e.Kind == record.PausedPush && e.Seq > pause.Seq && e.By.Same(by) && slices.Contains(liveCovers(decision.Plan.Link), e.Candidate)
		})
		if noted || (len(c.Steps) > 0 && !ofWhole(decision.Lifted)) {
			return decision, nil
		}
		return decision, d.except(ctx, c, decision, &record.Exception{Kind: record.PausedPush, By: by, Reason: pause.Reason}, by)
	})
}

func sourceKey(source string) ledger.Key { return ledger.Key("source " + source) }

// Acted reports whether an act with that source is on the record.
func (d *Desk) Acted(ctx context.Context, source string) (bool, error) {
	found, err := d.ledger.Latest(ctx, 1, sourceKey(source))
	return len(found) > 0, err
}

// except stores an exception on the change's last link, where its threads and each objection that the actor was shown will find it.
func (d *Desk) except(ctx context.Context, c *facts.Case, decision gate.Decision, e *record.Exception, submitter record.Caller) error {
	f := &filing{Case: c, candidate: c.Candidate(decision.Candidate)}
	// Acting on a stored candidate must not submit it anew, which would supersede later ones.
	if !covered(decision) {
		var err error
		if f, err = d.file(ctx, c, decision, submitter); err != nil {
			return err
		}
	}
	e.Meta, e.Candidate, e.Threads = ledger.NewMeta("x"), f.candidate.ID, slices.Clone(c.Facts.Threads)
	if !slices.Contains(e.Threads, f.candidate.Thread) {
		e.Threads = append(e.Threads, f.candidate.Thread)
	}
	for _, link := range decision.Plan.Before {
		e.Earlier = append(e.Earlier, liveCovers(link)...)
	}
	e.Shown = slices.Compact(slices.Sorted(slices.Values(append(c.Bearing(), e.Candidates()...))))
	entry := ledger.Entry{Record: e}
	for _, id := range e.Shown {
		entry.Keys = append(entry.Keys, keys.Objections(id))
	}
	for _, thread := range e.Threads {
		entry.Keys = append(entry.Keys, keys.Thread(thread))
	}
	if e.Source != "" {
		entry.Keys = append(entry.Keys, sourceKey(e.Source))
	}
	if e.Kind == record.Waiver && !e.By.IsPerson() {
		entry.Keys = append(entry.Keys, keys.Announced)
	}
	f.entries = append(f.entries, entry)
	if e.Kind == record.Hold {
		if err := d.fileHeld(ctx, f, e); err != nil {
			return err
		}
	}
	return d.commit(ctx, f)
}

// fileHeld ties a hold to the edits of every link of the change.
func (d *Desk) fileHeld(ctx context.Context, f *filing, hold *record.Exception) error {
	held := []*record.Candidate{f.candidate}
	for _, id := range hold.Earlier {
		held = append(held, f.Candidate(id))
	}
	for _, c := range held {
		entries, err := facts.Object(ctx, d.store, d.ledger, c, nil)
		if err != nil {
			return err
		}
		f.entries = append(f.entries, entries...)
	}
	return nil
}

func newsSince(c *facts.Case, seen int64) bool {
	return slices.ContainsFunc(c.Facts.Records, func(r record.Record) bool { return r.Header().Seq > seen && record.IsNews(r) })
}

func overtaken(c *facts.Case, act Act) bool {
	if s := c.Facts.Secrets; len(s.Open()) > 0 && s.Scan.Seq > act.Seen {
		return true
	}
	return (act.Exact && newsSince(c, act.Seen)) || slices.ContainsFunc(c.Facts.Records, func(r record.Record) bool {
		switch r := r.(type) {
		case *record.Review:
			return r.Seq > act.Seen && act.Kind == record.Clearance && r.Outcome.IsVerdict()
		case *record.Exception:
			return r.Seq > act.Seen && act.Kind == record.Release && r.Kind == record.Hold
		}
		return false
	})
}

func (d *Desk) preview(ctx context.Context, by record.Caller, act Act) (*facts.Case, Preview, error) {
	if err := act.Check(by); err != nil {
		return nil, Preview{}, err
	}
	if !by.IsPerson() {
		if err := d.requireLead(ctx, by); err != nil {
			return nil, Preview{}, err
		}
	}
	c, err := d.screened(ctx, by, act.Proposal, true)
	if err != nil {
		return nil, Preview{}, err
	}
	p := Preview{Kind: act.Kind, Decision: c.Decide(), Seen: c.Guard.After, submitter: by}
	switch p.Decision.State {
	case gate.Off:
		return nil, p, errors.New("the policy has mode: off, so nothing is held; see seconder policy show")
	case gate.Empty:
		return nil, p, fmt.Errorf("there is no change here that %s lacks; name a candidate from seconder inbox", record.ShortRef(act.Proposal.Target))
	}
	if p.Decision.Holds(gate.SecretFound) {
		return weighSecrets(c, p)
	}
	var acts gate.Act
	switch act.Kind {
	case record.Waiver:
		switch {
		case !by.IsPerson():
			acts = gate.ByLead
		case act.Rewrite:
			acts = gate.ByWaiver | gate.ByRewriteWaiver
		default:
			acts = gate.ByWaiver
		}
		// Commits that are judged by themselves are weighed by themselves.
		if !by.IsPerson() && (len(c.Steps) == 0 || ofWhole(p.Decision.Reasons)) {
			if p.submitter, err = d.othersWork(ctx, c, p.Decision, by); err != nil {
				return nil, p, err
			}
		}
	case record.Release:
		acts = gate.ByRelease
	case record.Clearance:
		acts = gate.ByRestart | gate.ByClearance
		if !p.Decision.Plan.Read && !p.Decision.Plan.Judged {
			p.Kind, acts = record.Restart, gate.ByRestart
		}
	}
	p.Lifts = slices.DeleteFunc(slices.Concat(p.Decision.Reasons, p.Decision.Lifted), func(r gate.Reason) bool { return !r.Rule.LiftedBy(acts) })
	if !by.IsPerson() && len(p.Lifts) == 0 && len(p.Decision.Reasons) > 0 {
		r := p.Decision.Reasons[0]
		return c, p, pointlessError{fmt.Errorf("a lead's waiver does not lift %s, which holds this change; it needs %s: %s", r.Rule, r.Needs, r.Next)}
	}
	if err := p.pointless(); err != nil {
		return c, p, pointlessError{err}
	}
	return c, p, nil
}

// pointless refuses an act that would do nothing, and says what would.
func (p Preview) pointless() error {
	rejected := slices.ContainsFunc(p.Decision.Reviews, func(r gate.Review) bool { return r.Outcome == record.Changes })
	switch {
	case len(p.Lifts) > 0:
	case p.Kind == record.Waiver && p.Decision.State == gate.Approved:
		return errors.New("this change is approved, so it needs no waiver; push it")
	case p.Kind == record.Release:
		return errors.New("no person's hold is on this change; see seconder status")
	case p.Kind == record.Restart && !rejected:
		return errors.New("no reviewer has read this change, so it cannot be cleared; run seconder review first, or seconder waive --reason REASON")
	case p.Kind == record.Clearance && !rejected:
		return errors.New("nothing that clear lifts holds this change; see seconder status")
	}
	return nil
}

// Check refuses a caller or a reason that would not do for any change.
func (a Act) Check(by record.Caller) error {
	verb, ok := map[record.ExceptionKind]string{record.Clearance: "clear", record.Waiver: "waive", record.Hold: "hold", record.Release: "release"}[a.Kind]
	if !ok {
		return fmt.Errorf("%q is not an act on a change", a.Kind)
	}
	mayLead := a.Kind == record.Waiver && by.Kind == record.CallerAgent && !a.Rewrite
	if err := RequirePerson(by, verb+" a change"); err != nil && !mayLead {
		return err
	}
	if a.Kind == record.Waiver || a.Kind == record.Hold || a.Reason != "" {
		return checkReason("--reason", a.Reason)
	}
	return nil
}
