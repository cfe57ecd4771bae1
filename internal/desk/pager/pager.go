// Package pager calls people to the holds that need them, once for each change and cause, and
// carries out what they answer. Its own records bear on no decision: an answer goes through the desk.
package pager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/report"
	"seconder/internal/sys/config"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/notify"
)

// Pager serves one project. It is for one goroutine; many can share a ledger.
type Pager struct {
	// Project is the name by which people know it.
	Project string
	People  []config.Person
	Desk    *desk.Desk
	Reports report.Reader
	// Command takes the place of "seconder" in a page's action, if it is set.
	Command string
	// Site is the scheme and host at which changes are shown, if any. Local is set where seconder ui shows them.
	Site  string
	Local bool
}

// read returns the last few records under a key, and a guard against any further one.
func (p Pager) read(ctx context.Context, count int64, key ledger.Key) (record.Set, ledger.Guard, error) {
	head, err := p.Desk.Ledger().Head(ctx)
	if err != nil {
		return nil, ledger.Guard{}, err
	}
	found, err := p.Desk.Ledger().Newest(ctx, head, count, key)
	return found, ledger.Guard{Keys: []ledger.Key{key}, After: head}, err
}

const every = math.MaxInt32

// Note records the pages that a decision calls for. The next sweep sends them.
func (p Pager) Note(ctx context.Context, d gate.Decision) error {
	_, err := p.note(ctx, d)
	return err
}

// note is Note, and returns the ids of the new pages.
func (p Pager) note(ctx context.Context, d gate.Decision) ([]string, error) {
	causes, _ := d.Calls(time.Now())
	if len(causes) == 0 || len(p.People) == 0 || d.Candidate == "" {
		return nil, nil
	}
	c, err := p.Desk.Candidate(ctx, d.Candidate)
	if err != nil {
		return nil, err
	}
	for {
		records, guard, err := p.read(ctx, every, keys.Pages(c.Thread))
		if err != nil {
			return nil, err
		}
		var entries []ledger.Entry
		var ids []string
		for _, person := range p.People {
			page := p.compose(person, c, d, causes, records)
			if len(page.Causes) > 0 {
				entries = append(entries, ledger.Entry{Record: page, Keys: guard.Keys})
				ids = append(ids, page.ID)
			}
		}
		if err := p.Desk.Ledger().Append(ctx, guard, entries...); !errors.Is(err, ledger.ErrStale) {
			return ids, err
		}
	}
}

// compose leaves out the causes that the person has been paged for.
func (p Pager) compose(
	person config.Person, c *record.Candidate, d gate.Decision, causes []gate.Reason, records record.Set,
) *record.Page {
	page := &record.Page{Meta: ledger.NewMeta("g"), Thread: c.Thread, Candidate: c.ID, PatchID: c.PatchID, Person: person.Name,
		Subject: fmt.Sprintf("%.300s", report.Subject(c)), Action: causes[0].Next, Reply: replyTo(d, causes[0])}
	if step := causes[0].Step; step.Verb != "" {
		page.Action = step.Command(cmp.Or(p.Command, "seconder"))
	}
	for _, channel := range notify.Channels(person) {
		page.Channels = append(page.Channels, channel.Name)
	}
	var told []record.Cause
	for _, earlier := range record.All[*record.Page](records) {
		// A page that was dropped everywhere told them nothing.
		counts := slices.ContainsFunc(earlier.Channels, func(channel string) bool {
			return earlier.On(channel, records).State != record.Dropped
		})
		if earlier.Person == person.Name && counts && isAbout(earlier, c, d) {
			told = append(told, earlier.Causes...)
		}
	}
	for _, r := range causes {
		if !names(told, r.Rule) && !names(page.Causes, r.Rule) {
			page.Causes = append(page.Causes, record.Cause{Rule: string(r.Rule), Message: fmt.Sprintf("%.1000s", r.Message)})
		}
	}
	return page
}

func names(causes []record.Cause, rule gate.Rule) bool {
	return slices.ContainsFunc(causes, func(c record.Cause) bool { return c.Rule == string(rule) })
}

// isAbout reports whether a page was about this change. A clean rebase can alter the patch id, so the
// candidates that cover the change count too.
func isAbout(page *record.Page, c *record.Candidate, d gate.Decision) bool {
	paged := func(cover gate.Cover) bool { return cover.Candidate == page.Candidate }
	return page.PatchID == c.PatchID || slices.ContainsFunc(d.Plan.Link.Covers, paged)
}

// replyTo spells a reason's next step for a chat, or is empty where no answer does the same.
func replyTo(d gate.Decision, r gate.Reason) string {
	switch r.Step {
	case gate.Step{Verb: gate.DoWaive, On: d.Candidate}:
		return "/waive " + d.Candidate + " REASON"
	case gate.Step{Verb: gate.DoClear, On: d.Candidate}:
		if d.Plan.Read {
			return "/approve " + d.Candidate
		}
	}
	return ""
}
