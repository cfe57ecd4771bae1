package pager

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"seconder/internal/sys/config"
	"seconder/internal/sys/notify"
)

// Project is a ledger that a bot's answers can be about.
type Project struct {
	Name string
	// Visit opens it for one call.
	Visit func(ctx context.Context, do func(Pager) error) error
}

// Listener reads what is written to one Telegram bot. Telegram allows one at a time, which its caller must see to.
type Listener struct {
	Bot notify.Bot
	// People are those who can answer it.
	People []config.Person
	Places func(context.Context) ([]Project, error)
	// Failed gets each error that the listener outlives.
	Failed func(error)

	self notify.Account
}

// Listeners returns a listener for each bot whose token is in this process's environment.
func Listeners(people []config.Person, places func(context.Context) ([]Project, error), failed func(error)) []*Listener {
	var all []*Listener
	for _, person := range people {
		if person.Telegram == nil {
			continue
		}
		bot := notify.BotOf(*person.Telegram)
		if bot.Key() == "" {
			failed(fmt.Errorf("answers from %s on Telegram are not read, since %s is not set", person.Name, bot.TokenEnv))
			continue
		}
		i := slices.IndexFunc(all, func(l *Listener) bool { return l.Bot.Key() == bot.Key() })
		if i >= 0 {
			all[i].People = append(all[i].People, person)
		} else {
			all = append(all, &Listener{Bot: bot, People: []config.Person{person}, Places: places, Failed: failed})
		}
	}
	return all
}

const (
	longPoll = 25 * time.Second
	// After a failure the rest doubles.
	firstRest, longestRest = time.Second, 5 * time.Minute
)

// Listen deals with answers as they come, until the context ends.
func (l *Listener) Listen(ctx context.Context) {
	for rest := firstRest; ctx.Err() == nil; {
		// A server that never makes a poll wait is asked once a second.
		next := time.After(firstRest)
		err := l.drain(ctx, longPoll)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			rest = firstRest
		} else {
			l.Failed(err)
			if refusal, is := errors.AsType[*notify.Refusal](err); is {
				rest = max(rest, refusal.Wait)
			}
			next = time.After(rest)
			rest = min(2*rest, longestRest)
		}
		select {
		case <-ctx.Done():
		case <-next:
		}
	}
}

// Once deals with the answers that are waiting.
func (l *Listener) Once(ctx context.Context) {
	err := l.drain(ctx, 0)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		l.Failed(err)
	}
}

// drain deals with updates until none is waiting, and words a failure for the person who runs the listener.
func (l *Listener) drain(ctx context.Context, wait time.Duration) error {
	err := l.poll(ctx, wait)
	if err == nil {
		return nil
	}
	if refusal, is := errors.AsType[*notify.Refusal](err); is && refusal.Status == http.StatusConflict {
		return fmt.Errorf("cannot read answers on Telegram: %w; another machine reads this bot, or it has a webhook, "+
			"so make a bot for this one", err)
	}
	return fmt.Errorf("cannot read answers on Telegram: %w", err)
}

// poll stores no offset of its own. Telegram repeats an update until a later call passes it,
// and no call does before the update's act is on the record.
func (l *Listener) poll(ctx context.Context, wait time.Duration) error {
	if l.self.ID == 0 {
		self, err := l.Bot.Self(ctx)
		if err != nil {
			return err
		}
		l.self = self
	}
	strangers := map[int64]bool{}
	var offset int64
	for {
		updates, err := l.Bot.Updates(ctx, offset, wait)
		if err != nil {
			return err
		}
		if len(updates) == 0 {
			return nil
		}
		for _, u := range updates {
			if err := l.handle(ctx, u, strangers); err != nil {
				// The updates before it are done with. If this call fails too, they come again and are known.
				_, _ = l.Bot.Updates(ctx, u.ID, 0)
				return err
			}
			offset = u.ID + 1
		}
		wait = 0
	}
}

// handle answers one update. An error leaves it for the next poll.
func (l *Listener) handle(ctx context.Context, u notify.Update, strangers map[int64]bool) error {
	c, ours := parse(u.Text, l.self.Username)
	if !ours {
		return nil
	}
	sender := slices.IndexFunc(l.People, func(p config.Person) bool { return p.Telegram.UserID == u.From })
	var reply string
	switch {
	case sender < 0 && strangers[u.From]:
		return nil // Nobody can have the bot write without end.
	case u.Doubt != "":
		strangers[u.From] = true
		reply = "Not done, since " + u.Doubt + ". Write it anew, as yourself."
	case sender < 0:
		strangers[u.From] = true
		reply = fmt.Sprintf("Not done, since your user_id, %d, is not listed under pages.", u.From)
	case c.kind == "" || c.id == "":
		reply = "Answer a page with /approve ID, /waive ID REASON or /hold ID REASON."
	default:
		c.by = l.People[sender].Name
		c.at = u.At
		c.source = fmt.Sprintf("Telegram message %d in chat %d to bot %d", u.Message, u.Chat, l.self.ID)
		var err error
		reply, err = l.carryOut(ctx, c)
		if err != nil {
			return err
		}
	}
	err := l.Bot.Say(ctx, u.Chat, u.Message, reply)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Someone who has blocked the bot must not stop everyone else's answers.
	if err != nil {
		l.Failed(fmt.Errorf("cannot reply on Telegram: %w", err))
	}
	return nil
}
