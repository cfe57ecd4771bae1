package pager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/config"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/notify"
)

// command is a person's answer to a page.
type command struct {
	// kind is empty for a call for help.
	kind       record.ExceptionKind
	id, reason string
	by, source string
	at         time.Time
}

// verbs are the bot's commands, with the acts that they ask for.
var verbs = map[string]record.ExceptionKind{
	"/approve": record.Clearance,
	"/waive":   record.Waiver,
	"/hold":    record.Hold,
	"/start":   "",
	"/help":    "",
}

// parse reports false for a message that is no command to this bot.
func parse(text, bot string) (command, bool) {
	words := append(strings.Fields(text), "", "")
	verb, to, addressed := strings.Cut(strings.ToLower(words[0]), "@")
	kind, known := verbs[verb]
	c := command{kind: kind, id: strings.ToLower(words[1]), reason: strings.TrimSpace(strings.Join(words[2:], " "))}
	return c, known && (!addressed || strings.EqualFold(to, bot))
}

// longestOutage is how long an answer waits for a database that is away, and all later ones with it.
const longestOutage = 10 * time.Minute

// carryOut returns what to reply. An error leaves the command for the next poll.
func (l *Listener) carryOut(ctx context.Context, c command) (string, error) {
	reply, err := l.attempt(ctx, c)
	if err == nil {
		return reply, nil
	}
	outage := desk.IsFault(err) && time.Since(c.at) < longestOutage
	if outage || ctx.Err() != nil {
		return "", err
	}
	return "Not done: " + notify.Defuse(err.Error(), 1000), nil
}

func (l *Listener) attempt(ctx context.Context, c command) (string, error) {
	project, err := l.locate(ctx, c)
	if err != nil {
		return "", err
	}
	var reply string
	err = project.Visit(ctx, func(p Pager) error {
		var err error
		reply, err = p.obey(ctx, c)
		return err
	})
	return reply, err
}

// locate finds the one ledger that has the candidate, among those that the person is paged for.
func (l *Listener) locate(ctx context.Context, c command) (Project, error) {
	places, err := l.Places(ctx)
	if err != nil {
		return Project{}, err
	}
	var found []Project
	var searched []string
	var unread error
	for _, place := range places {
		err := place.Visit(ctx, func(p Pager) error {
			if !slices.ContainsFunc(p.People, func(person config.Person) bool { return person.Name == c.by }) {
				return nil
			}
			records, _, err := p.read(ctx, 8, ledger.IDKey(c.id))
			if err != nil {
				return err
			}
			searched = append(searched, place.Name)
			if slices.ContainsFunc(record.All[*record.Candidate](records), func(r *record.Candidate) bool { return r.ID == c.id }) {
				found = append(found, place)
			}
			return nil
		})
		if err != nil {
			l.Failed(fmt.Errorf("cannot look for a candidate in %s: %w", place.Name, err))
			unread = fmt.Errorf("cannot look for it in %s: %w", place.Name, err)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Project{}, fmt.Errorf("%s is in both %s and %s; run the page's command in the one that you mean",
			c.id, found[0].Name, found[1].Name)
	case unread != nil:
		return Project{}, unread
	}
	return Project{}, fmt.Errorf("there is no candidate %.40s in what I read for you (%.400s); "+
		"if its page came from another machine, run the page's command there", c.id, cmp.Or(strings.Join(searched, ", "), "nothing"))
}

// obey records the act that a command asks for, once however often it is delivered, and returns what to reply.
func (p Pager) obey(ctx context.Context, c command) (string, error) {
	reply := fmt.Sprintf("Recorded the %s of %s.", c.kind, c.id)
	done, err := p.Desk.Acted(ctx, c.source)
	if err != nil {
		return "", err
	}
	if done {
		return reply, nil
	}
	unsaid := c.reason == "" || c.reason == "REASON"
	switch {
	case c.kind == record.Waiver && unsaid:
		return "Not done: a reason goes on the record; write /waive " + c.id + " and then why.", nil
	case c.kind == record.Hold && unsaid:
		c.reason = "no reason given" // A hold must never fail for its wording.
	case c.kind == record.Hold && strings.HasPrefix(c.reason, "-"):
		c.reason = "they said " + c.reason
	}
	candidate, err := p.Desk.Candidate(ctx, c.id)
	if err != nil {
		return "", err
	}
	// A verdict that comes after this is one that the checks below have not seen, and the desk then refuses.
	act := desk.Act{Kind: c.kind, Reason: c.reason, Source: c.source}
	if act.Seen, err = p.Desk.Revision(ctx); err != nil {
		return "", err
	}
	shown, err := p.Reports.Show(ctx, candidate)
	if err != nil {
		return "", err
	}
	switch {
	case shown.SupersededBy != "" && c.kind != record.Hold:
		return "", fmt.Errorf("%s is superseded by %s; read that with seconder show %[2]s, and name it", c.id, shown.SupersededBy)
	case shown.Landed && shown.SupersededBy == "":
		return "", fmt.Errorf("%s has landed already", c.id)
	case c.kind == record.Clearance:
		if err := mayApprove(c, shown.Decision); err != nil {
			return "", err
		}
	}
	if act.Proposal, err = p.Reports.Current(ctx, candidate); err != nil {
		return "", err
	}
	by := record.Caller{Kind: record.CallerPerson, User: c.by, Token: record.InChat}
	preview, err := p.Desk.Preview(ctx, by, act)
	// A restart can come with a refusal, and this reply says more than that refusal does.
	if preview.Kind == record.Restart {
		return "Not done: no reviewer has read " + c.id + ". Wait for one, or answer /waive " + c.id + " REASON.", nil
	}
	if err != nil {
		return "", err
	}
	d, err := p.Desk.Act(ctx, by, act)
	if err != nil {
		return "", err
	}
	if len(d.Reasons) > 0 && c.kind != record.Hold {
		reply += " It is still held: " + notify.Defuse(d.Reasons[0].Message, 400)
	}
	return reply, nil
}

// mayApprove refuses what a clear in a terminal would show first, and then ask about.
func mayApprove(c command, d gate.Decision) error {
	rejected := slices.ContainsFunc(slices.Concat(d.Reasons, d.Lifted), func(r gate.Reason) bool {
		return r.Rule == gate.ChangesRequested || r.Rule == gate.FindingStands || r.Rule == gate.Disputed
	})
	for _, r := range slices.Backward(d.Reviews) {
		if rejected && r.Outcome == record.Changes {
			return fmt.Errorf("%s rejected %s (session %s, review %s), and an approval never lifts that; "+
				"see seconder show %[2]s, or waive it", r.Reviewer, c.id, cmp.Or(r.Session, r.Seat, "unknown"), r.ID)
		}
	}
	for _, r := range d.Reviews {
		// Telegram's times are whole seconds.
		if r.Outcome.IsVerdict() && r.At.Truncate(time.Second).After(c.at) {
			return errors.New("a verdict came after your message; read it with seconder show " + c.id + ", and answer again")
		}
	}
	return nil
}
