package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/forge"
)

const (
	prefix = "/seconder"
	// shortestHead is long enough that nobody can make another commit to fit it while a comment waits.
	shortestHead = 12
	// mostReplies keeps a stranger from having the drive write without end.
	mostReplies = 30
)

// command is the first line of a comment: /seconder VERB HEAD [REASON].
type command struct{ verb, head, reason string }

func parse(body string) (c command, ok bool) {
	line, _, _ := strings.Cut(strings.TrimLeft(body, "\ufeff \t\r\n"), "\n")
	words := append(strings.Fields(strings.Trim(line, "` \r")), "", "", "")
	if !strings.EqualFold(words[0], prefix) {
		return c, false
	}
	c = command{verb: strings.ToLower(words[1]), head: strings.ToLower(words[2])}
	c.reason = strings.TrimSpace(strings.Join(words[3:], " "))
	// A hold need not name a head. A word shorter than git's short id starts the reason, since "bad" is hex too.
	if c.verb == "hold" && (len(c.head) < 7 || strings.Trim(c.head, "0123456789abcdef") != "") {
		c.head, c.reason = "", strings.TrimSpace(strings.Join(words[2:], " "))
	}
	return c, true
}

func (t *turn) readComments(ctx context.Context) (err error) {
	if t.comments == nil {
		t.comments, err = t.Forge.Comments(ctx, t.Number)
	}
	return err
}

// own finds the drive's comment that opens with a mark. The mark alone proves nothing.
func (t *turn) own(mark string) int {
	return slices.IndexFunc(t.comments, func(c forge.Comment) bool { return c.By.Is(t.self) && strings.HasPrefix(c.Body, mark) })
}

// obey deals with each command once, in order, and answers it.
func (t *turn) obey(ctx context.Context) error {
	if t.faulty {
		return nil // Nothing says who is listed, so commands wait for the policy's repair.
	}
	if err := t.readComments(ctx); err != nil {
		return err
	}
	for _, comment := range t.comments {
		c, ok := parse(comment.Body)
		mark := fmt.Sprintf("<!-- seconder answers %d -->", comment.ID)
		listed := t.policy.Drive.Lists(comment.By.Login)
		if !ok || slices.Contains(t.state.Answered, comment.ID) || (!listed && len(t.state.Answered) >= mostReplies) {
			continue
		}
		answer, err := t.carryOut(ctx, comment, c)
		if err != nil {
			return err
		}
		if t.own(mark) < 0 {
			err := t.do(fmt.Sprintf("answer %s: %s", comment.By.Login, answer), func() error {
				_, err := t.Forge.AddComment(ctx, t.Number, mark+"\n"+fenced("To "+comment.By.Login+": "+answer))
				return err
			})
			if err != nil {
				return err
			}
		}
		t.state.Answered = append(slices.Clone(t.state.Answered), comment.ID)
	}
	return nil
}

var kindOfVerb = map[string]record.ExceptionKind{
	"clear":   record.Clearance,
	"waive":   record.Waiver,
	"hold":    record.Hold,
	"release": record.Release,
}

// carryOut returns what to answer. An error leaves the command for the next poll.
func (t *turn) carryOut(ctx context.Context, comment forge.Comment, c command) (answer string, err error) {
	kind, known := kindOfVerb[c.verb]
	if why := t.ignores(comment, c, known); why != "" {
		return "ignored, since " + why + ".", nil
	}
	by := callerOf(comment.By, record.CallerPerson)
	source := fmt.Sprintf("comment %d on %s", comment.ID, t.pull.URL)
	act := desk.Act{Kind: kind, Proposal: t.change, Reason: c.reason, Source: source}
	if kind == record.Hold && act.Check(by) != nil {
		act.Reason = "no reason given" // A hold must never fail for its wording.
	}
	done, err := t.Desk.Acted(ctx, act.Source)
	if err != nil {
		return "", err
	}
	if done {
		return "recorded the " + string(kind) + ".", nil
	}
	preview, err := t.act(ctx, comment, by, act)
	if err != nil {
		// A hold is never refused only because the change could not be judged just now.
		if desk.IsFault(err) || ctx.Err() != nil || (kind == record.Hold && preview.Decision.State == "") {
			return "", err
		}
		if refusal, ok := errors.AsType[desk.ReasonError](err); ok {
			return "not done: " + refusal.Asking("after the head"), nil
		}
		return "not done: " + err.Error(), nil
	}
	return "recorded the " + string(preview.Kind) + ".", nil
}

// act previews what a comment asks for and, unless this is a dry run, records it. It returns the preview with an error too.
func (t *turn) act(ctx context.Context, comment forge.Comment, by record.Caller, act desk.Act) (desk.Preview, error) {
	preview, err := t.Desk.Preview(ctx, by, act)
	if err != nil {
		return preview, err
	}
	if act.Kind != record.Hold && t.predates(comment, preview.Decision, act.Kind) {
		return preview, errors.New("a verdict or a hold came after your comment; read it, and comment again")
	}
	if t.DryRun {
		return preview, nil
	}
	act.Seen = preview.Seen
	_, err = t.Desk.Act(ctx, by, act)
	return preview, err
}

// ignores says why a comment is no person's word on this head. A hold is taken from anyone listed, on any head.
func (t *turn) ignores(comment forge.Comment, c command, known bool) string {
	drive := t.policy.Drive
	switch {
	case !drive.Lists(comment.By.Login):
		return "drive.people in the policy does not list this account"
	case !known:
		return "the commands are " + prefix + " clear HEAD, waive HEAD REASON, hold HEAD REASON and release HEAD"
	case c.verb == "hold":
	case comment.Edited && !drive.EditedCommands:
		return "the comment was edited, which others can do too; write a new one"
	case comment.By.Is(t.pull.Author) && !drive.OwnCommands:
		return "it comes from the pull request's author, whose account an agent may be using; another listed person must say it"
	case comment.By.Is(t.self) && !drive.OwnCommands:
		return "it comes from the drive's own account; another listed person must say it"
	case len(c.head) < shortestHead || !strings.HasPrefix(t.pull.Head, c.head):
		return fmt.Sprintf("it does not name the head, which is now %s; give at least %d of its characters", t.pull.Head, shortestHead)
	case comment.Created.Before(t.state.Retargeted.Truncate(time.Second)):
		return "the pull request has been given another base, so it may be another change than you saw; write a new one"
	}
	return ""
}

// predates reports whether the commenter cannot have seen what the act would lift.
func (t *turn) predates(comment forge.Comment, d gate.Decision, kind record.ExceptionKind) bool {
	after := func(at time.Time) bool { return at.Truncate(time.Second).After(comment.Created) }
	if kind == record.Release {
		// A hold from an earlier comment is recorded only when the drive reads it.
		return slices.ContainsFunc(d.Exceptions, func(e gate.Exception) bool {
			return e.Kind == record.Hold && !strings.HasSuffix(e.Source, " on "+t.pull.URL) && after(e.At)
		})
	}
	isLaterVerdict := func(r gate.Review) bool { return r.Outcome.IsVerdict() && after(r.At) }
	return kind == record.Clearance && slices.ContainsFunc(d.Reviews, isLaterVerdict)
}
