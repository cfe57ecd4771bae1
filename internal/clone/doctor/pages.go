package doctor

import (
	"context"
	"crypto/rand"
	"time"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/sys/config"
	"seconder/internal/sys/notify"
)

const mendChannel = "mend that channel under pages in the user configuration, and try it with seconder doctor --live"

// pages tells how each channel last fared. With Live it sends each a page that needs no answer.
func (e *exam) pages(ctx context.Context, cfg config.Config, w *workspace.Workspace) {
	for _, person := range cfg.Pages {
		for _, channel := range notify.Channels(person) {
			e.channel(ctx, person.Name, channel)
		}
	}
	if len(cfg.Pages) == 0 || w == nil || w.Local.Ledger() == nil {
		return
	}
	lanes, faults, err := w.Pager(ctx, cfg.Pages).Health(ctx)
	if err != nil {
		e.fault("pages", err.Error())
	}
	for _, fault := range faults {
		e.fault("pages", fault)
	}
	for _, l := range lanes {
		if l.Last.State == record.Dropped {
			e.advise("pages", mendChannel, "the last page to "+l.Person+" by "+l.Channel.Name+" never arrived: "+l.Last.Error)
		} else if l.Last.Error != "" {
			e.undelivered(mendChannel+"; seconder worker --once sends what is due", l.Person, l.Channel.Name, l.Last.Error, l.Last.Retry)
		}
	}
}

func (e *exam) channel(ctx context.Context, person string, channel notify.Channel) {
	if err := channel.Ready(); err != nil {
		e.problem("pages", "export it where agents and hooks run, or leave pages to a seconder worker that has it",
			"%s cannot be paged by %s from here: %s", person, channel.Name, err)
		return
	}
	if !e.Live {
		e.ok("pages", "%s is paged by %s", person, channel.Name)
		return
	}
	test := notify.Message{
		ID:        "test" + rand.Text(),
		Person:    person,
		Project:   "seconder doctor",
		Candidate: "nothing",
		Subject:   "a test of this channel",
		Causes:    []record.Cause{},
		Action:    "nothing",
	}
	if err := channel.Send(ctx, test); err != nil {
		e.problem("pages", mendChannel, "a test page to %s by %s failed: %s", person, channel.Name, err)
		return
	}
	e.ok("pages", "sent %s a test page by %s", person, channel.Name)
}

// serverPages finds in the inbox what a server could not deliver.
func (e *exam) serverPages(ctx context.Context, w *workspace.Workspace) {
	// A token that cannot read the inbox has no business with pages, and other faults have their own check.
	items, _ := w.Waiting(ctx, 0)
	const cure = "have the server's admin mend that channel under pages in its configuration"
	type lane struct{ person, channel string }
	seen := map[lane]bool{}
	for _, item := range items {
		for _, f := range item.FailedPages {
			failed := lane{person: f.Person, channel: f.Channel}
			if !seen[failed] {
				seen[failed] = true
				e.undelivered(cure, f.Person, f.Channel, f.Error, f.Retry)
			}
		}
	}
}

func (e *exam) undelivered(cure, person, channel, failure string, retry time.Time) {
	e.problem("pages", cure, "a page to %s by %s has not arrived, and is due again at %s: %s",
		person, channel, retry.Local().Format(time.DateTime), failure)
}
