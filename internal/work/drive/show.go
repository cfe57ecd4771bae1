package drive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/sys/forge"
)

// Context is the name of the status for the trunk. A status belongs to a commit, so each further
// branch has a name of its own, with the branch after a slash.
const Context = "seconder"

const mark = "<!-- seconder decision -->"

// statusOf holds no text of a change or a reviewer.
func statusOf(p policy.Policy, d gate.Decision) forge.Check {
	var rules []string
	for _, r := range d.Reasons {
		if !slices.Contains(rules, string(r.Rule)) {
			rules = append(rules, string(r.Rule))
		}
	}
	held := "held: " + strings.Join(rules, ", ")
	switch {
	case d.State != gate.Held && d.Admitted:
		return forge.Check{Result: forge.Passed, Description: string(d.State)}
	case p.Mode == policy.Advise:
		return forge.Check{Result: forge.Passed, Description: "advice only; it would be " + held}
	case d.Needs == gate.NeedsAuthor:
		return forge.Check{Result: forge.Failed, Description: held}
	}
	return forge.Check{Result: forge.Pending, Description: held}
}

// setStatus writes only a change, since a commit takes a limited number.
func (t *turn) setStatus(ctx context.Context, s forge.Check) error {
	s.Name = Context
	if t.change.Target != t.trunk {
		s.Name += "/" + t.pull.Base
	}
	wanted := digest([]any{t.pull.Head, s})
	if wanted == t.state.Status {
		return nil
	}
	return t.do(fmt.Sprintf("set the status to %s (%s)", s.Result, s.Description), func() error {
		// If the drive dies in between, what the forge shows is unknown, and is written again.
		t.state.Status = ""
		if err := t.save(ctx); err != nil {
			return err
		}
		if err := t.Forge.SetStatus(ctx, t.pull.Head, s); err != nil {
			return err
		}
		t.state.Status = wanted
		return nil
	})
}

func (t *turn) setComment(ctx context.Context, d gate.Decision) error {
	text := t.comment(d)
	if digest(text) == t.state.Text || d.State == gate.Off {
		return nil
	}
	return t.do("write the comment", func() error {
		if err := t.writeComment(ctx, text); err != nil {
			return err
		}
		t.state.Text = digest(text)
		return nil
	})
}

// writeComment edits the drive's comment, or makes one if it has none or that is gone.
func (t *turn) writeComment(ctx context.Context, text string) error {
	if t.state.Comment != 0 {
		err := t.Forge.EditComment(ctx, t.state.Comment, text)
		if !errors.Is(err, forge.ErrGone) {
			return err
		}
		t.comments = nil
	}
	id, err := t.adopt(ctx, text)
	t.state.Comment = id
	return err
}

// adopt uses a comment that the drive made and did not live to record, and else makes one.
func (t *turn) adopt(ctx context.Context, text string) (int64, error) {
	if err := t.readComments(ctx); err != nil {
		return 0, err
	}
	if i := t.own(mark); i >= 0 {
		return t.comments[i].ID, t.Forge.EditComment(ctx, t.comments[i].ID, text)
	}
	return t.Forge.AddComment(ctx, t.Number, text)
}

// comment shows the decision. All text of a change or a reviewer is in code blocks, where nothing mentions or links.
func (t *turn) comment(d gate.Decision) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n**seconder: %s** at `%.12s`\n", mark, t.headline(d), t.pull.Head)
	var lines []string
	for _, r := range d.Reasons {
		if !d.Holds(gate.MissingSection) || r.Rule != gate.NoReview {
			lines = append(lines, fmt.Sprintf("%s: %s", r.Rule, shortLine(r.Message, 600)))
		}
	}
	for _, r := range d.Reviews {
		if r.Counted {
			summary := shortLine(cmp.Or(r.Summary, r.RiskReason), 600)
			lines = append(lines, fmt.Sprintf("%s: %s, risk %s. %s", r.Reviewer, r.Outcome, cmp.Or(r.Risk, "unknown"), summary))
		}
	}
	for _, e := range d.Exceptions {
		if e.InForce && e.Kind != record.Hold {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s by %s: %s", e.Kind, e.Who, shortLine(e.Reason, 300)), ": "))
		}
	}
	if len(lines) > 0 {
		text.WriteString(fenced(strings.Join(lines[:min(len(lines), 15)], "\n")))
	}
	standing := slices.DeleteFunc(review.Gravest(d.Findings), func(f record.FindingStatus) bool { return !f.State.Stands() })
	shown := 0
	// A forge takes some 65,000 bytes, and a block that was cut would leave its text live.
	for ; shown < min(len(standing), 10) && text.Len() < 50_000; shown++ {
		f := standing[shown]
		text.WriteString(fenced(fmt.Sprintf("%s:%d %s %s\n> %s\nproblem: %s\nrequire: %s",
			shortLine(cmp.Or(f.File, "the message"), 200), f.Line, f.Severity, f.ID,
			shortLine(f.Quote, 200), shortLine(f.Problem, 400), shortLine(f.Require, 300))))
	}
	if more := len(standing) - shown; more > 0 {
		fmt.Fprintf(&text, "\n%d more: `seconder show %s`\n", more, d.Candidate)
	}
	return text.String() + t.advice(d)
}

var needsInWords = map[gate.Needs]string{
	gate.NeedsAuthor: "needs its author",
	gate.NeedsReview: "waits for a review",
	gate.NeedsPerson: "needs a person",
	gate.NeedsChecks: "waits for its checks",
	gate.NeedsForge:  "waits for the forge",
}

func (t *turn) headline(d gate.Decision) string {
	switch {
	case t.State == "merged":
		return string(d.State) + ", and merged"
	case d.State == gate.Held && d.Admitted:
		return "advice only; it would be held"
	case d.State == gate.Held:
		return "held, " + needsInWords[d.Needs]
	case d.State == gate.Waived || d.State == gate.Paused:
		return string(d.State) + ", which is no approval"
	}
	return string(d.State)
}

// advice gives the one thing to do next, as it is done on the forge.
func (t *turn) advice(d gate.Decision) string {
	i := slices.IndexFunc(d.Reasons, func(r gate.Reason) bool { return r.Needs == d.Needs })
	if i < 0 || d.Needs == gate.NeedsReview {
		return ""
	}
	// A clear is refused while no reviewer has read the change.
	silent := slices.IndexFunc(d.Reasons, func(r gate.Reason) bool { return r.Rule == gate.ReviewerSilent })
	if silent > i && d.Reasons[i].Rule.LiftedBy(gate.ByClearance) {
		i = silent
	}
	reason := d.Reasons[i]
	switch {
	case reason.Step.Verb == "":
		return "\nNext: " + reason.Next + ".\n"
	case d.Needs == gate.NeedsAuthor:
		return "\nNext: push a fix, or answer a finding with `seconder dispose`.\n"
	case len(t.policy.Drive.People) == 0 || reason.Step.Verb == gate.DoDispose:
		return "\nNext, by a person: `" + reason.Next + "`\n"
	}
	line := fmt.Sprintf("%s %s %s", prefix, reason.Step.Verb, t.pull.Head)
	if reason.Step.Verb == gate.DoWaive {
		line += " REASON"
	}
	return "\nNext, by a person in `drive.people`, as a new comment:\n" + fenced(line)
}

// fenced is a code block that no text can end.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return "\n" + fence + "text\n" + text + "\n" + fence + "\n"
}

// shortLine makes text one line of what can be printed, and cuts that to some characters.
func shortLine(text string, runes int) string {
	text = forge.OneLine(text)
	if short := fmt.Sprintf("%.*s", runes, text); short != text {
		return short + "…"
	}
	return text
}
