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
	// Seen is copied from the preview. An act never bears on a verdict or a hold that came after it.
	Seen int64 `json:"seen"`
	// Exact refuses the act after any news of the change since Seen, whatever it is.
	Exact bool `json:"exact,omitempty"`
}

// ErrOvertaken refuses an act on a change that is no longer as the actor saw it.
var ErrOvertaken = errors.New("a verdict or a hold arrived while you were deciding, so nothing was recorded; " +
	"run the command again to see it")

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
		if i > 0 {
			// The first act is itself news to the others.
			one.Exact = false
		}
		err := d.actOnce(ctx, by, one)
		// An act on one commit can leave nothing to do for the next, as when both are of one thread.
		if i > 0 && isPointless(err) {
			continue
		}
		if err != nil {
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

func sourceKey(source string) ledger.Key { return ledger.Key("source " + source) }

// Acted reports whether an act with that source is on the record.
func (d *Desk) Acted(ctx context.Context, source string) (bool, error) {
	found, err := d.ledger.Latest(ctx, 1, sourceKey(source))
	return len(found) > 0, err
}

func newsSince(c *facts.Case, seen int64) bool {
	return slices.ContainsFunc(c.Facts.Records, func(r record.Record) bool { return r.Header().Seq > seen && record.IsNews(r) })
}

// overtaken reports whether the act would bear on something that arrived after its preview.
func overtaken(c *facts.Case, act Act) bool {
	if s := c.Facts.Secrets; len(s.Open()) > 0 && s.Scan.Seq > act.Seen {
		return true
	}
	if act.Exact && newsSince(c, act.Seen) {
		return true
	}
	return slices.ContainsFunc(c.Facts.Records, func(r record.Record) bool {
		switch r := r.(type) {
		case *record.Review:
			return r.Seq > act.Seen && act.Kind == record.Clearance && r.Outcome.IsVerdict()
		case *record.Exception:
			return r.Seq > act.Seen && act.Kind == record.Release && r.Kind == record.Hold
		}
		return false
	})
}

// verbs has the command for each kind of act.
var verbs = map[record.ExceptionKind]string{
	record.Clearance: "clear",
	record.Waiver:    "waive",
	record.Hold:      "hold",
	record.Release:   "release",
}

// Check refuses a caller or a reason that would not do for any change.
func (a Act) Check(by record.Caller) error {
	verb, ok := verbs[a.Kind]
	if !ok {
		return fmt.Errorf("%q is not an act on a change", a.Kind)
	}
	mayLead := a.Kind == record.Waiver && by.Kind == record.CallerAgent && !a.Rewrite
	if !mayLead {
		if err := RequirePerson(by, verb+" a change"); err != nil {
			return err
		}
	}
	if a.Kind == record.Waiver || a.Kind == record.Hold || a.Reason != "" {
		return checkReason("--reason", a.Reason)
	}
	return nil
}
