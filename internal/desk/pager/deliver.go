package pager

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/report"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/notify"
)

const (
	// The wait doubles after each failure.
	firstWait, longestWait = 30 * time.Second, time.Hour
	// lease is how long an attempt is left to its process. After that, the process is taken for dead.
	lease = time.Minute
)

// Attempt is a delivery that a sweep has made, failed at or dropped.
type Attempt struct {
	Candidate string               `json:"candidate"`
	Person    string               `json:"person"`
	Channel   string               `json:"channel"`
	State     record.DeliveryState `json:"state"`
	Error     string               `json:"error,omitempty"`
	Retry     time.Time            `json:"retry,omitzero"`
}

// errand is a page that is not through with one channel.
type errand struct {
	page    *record.Page
	channel notify.Channel
	// now is the candidate that stands for the page's change, or nil once the hold is gone.
	now *record.Candidate
}

// laneKey finds the failures and successes of one person's channel.
func laneKey(person, channel string) ledger.Key { return ledger.Key("lane " + person + " " + channel) }

func (s *sweep) enqueue(ctx context.Context, thread string, records record.Set) error {
	pages, _, err := s.read(ctx, every, keys.Pages(thread))
	if err != nil {
		return err
	}
	for _, page := range record.All[*record.Page](pages) {
		var open []notify.Channel
		fresh := time.Since(page.At) < lease
		// A page for someone whom this process does not know is left to one that does.
		for _, person := range s.People {
			for _, channel := range notify.Channels(person) {
				if d := page.On(channel.Name, pages); person.Name == page.Person && slices.Contains(page.Channels, channel.Name) && !d.Over() {
					open, fresh = append(open, channel), fresh && d.Attempt == 0
				}
			}
		}
		if len(open) == 0 {
			continue
		}
		now, err := s.standing(ctx, page, records, fresh)
		if err != nil {
			return err
		}
		for _, channel := range open {
			s.queue = append(s.queue, errand{page, channel, now})
		}
	}
	return nil
}

// standing returns the latest candidate of a page's change, or nil if none of the page's causes calls anyone now.
// A fresh page is taken at its word.
func (s *sweep) standing(ctx context.Context, page *record.Page, records record.Set, fresh bool) (*record.Candidate, error) {
	c, err := s.Desk.Candidate(ctx, page.Candidate)
	if err != nil || fresh {
		return c, err
	}
	for _, later := range record.All[*record.Candidate](records) {
		if pull := c.Proposal.Pull; pull == nil || (later.Proposal.Pull != nil && later.Proposal.Pull.Number == pull.Number) {
			c = later
		}
	}
	d, err := s.Reports.Pending(ctx, c, records)
	causes, _ := d.Calls(time.Now())
	if !isAbout(page, c, d) || !slices.ContainsFunc(causes, func(r gate.Reason) bool { return names(page.Causes, r.Rule) }) {
		return nil, err
	}
	return c, err
}

// deliver works on all lanes at once, so that a dead channel delays no other.
func (s *sweep) deliver(ctx context.Context) (attempts []Attempt) {
	lanes := map[ledger.Key][]errand{}
	for _, e := range s.queue {
		key := laneKey(e.page.Person, e.channel.Name)
		lanes[key] = append(lanes[key], e)
	}
	var group sync.WaitGroup
	var mu sync.Mutex
	for errands := range maps.Values(lanes) {
		group.Go(func() {
			l := lane{Pager: s.Pager}
			for _, e := range errands {
				d, made, err := l.run(ctx, e)
				mu.Lock()
				if s.wake(e.page.Thread, d.Retry); err != nil {
					s.fault(e.page.Thread, err)
				} else if made {
					attempts = append(attempts, Attempt{e.page.Candidate, e.page.Person, d.Channel, d.State, d.Error, d.Retry})
				}
				mu.Unlock()
			}
		})
	}
	group.Wait()
	return attempts
}

// lane sends to one person on one channel, in order.
type lane struct {
	Pager
	// silent is set once the channel has timed out, after which nobody waits for it again.
	silent bool
}

// run returns where the delivery stands, and whether it was this call that moved it there.
func (l *lane) run(ctx context.Context, e errand) (d record.Delivery, made bool, err error) {
	for err = ledger.ErrStale; errors.Is(err, ledger.ErrStale); {
		d, made, err = l.claim(ctx, e)
	}
	if err != nil || !made || d.State == record.Dropped {
		return d, made, err
	}
	failure := notify.ErrSilent
	if !l.silent {
		failure = e.channel.Send(ctx, l.message(e))
	}
	d.State, d.Error, d.Retry = record.Sent, "", time.Time{}
	if failure != nil {
		wait := min(firstWait<<min(d.Attempt-1, 10), longestWait)
		if refusal, is := errors.AsType[*notify.Refusal](failure); is && refusal.Wait > 0 {
			wait, d.Limited = max(wait, refusal.Wait), true
		}
		d.State, d.Error, d.Retry, l.silent = record.Failed, failure.Error(), time.Now().UTC().Add(wait), errors.Is(failure, notify.ErrSilent)
	}
	// What was sent must be on the record, although the process has been told to end.
	return d, true, l.store(context.WithoutCancel(ctx), e, d, ledger.Guard{}, laneKey(e.page.Person, d.Channel))
}

// claim records that this process makes the next attempt, or that none will be made.
func (l *lane) claim(ctx context.Context, e errand) (d record.Delivery, made bool, err error) {
	records, guard, err := l.read(ctx, every, keys.Pages(e.page.Thread))
	if d = e.page.On(e.channel.Name, records); err != nil || d.Over() || (d.State == record.Sending && time.Now().Before(d.Retry)) {
		return d, false, err
	} else if e.now == nil {
		d.State, d.Retry, d.Limited = record.Dropped, time.Time{}, false
		return d, true, l.store(ctx, e, d, guard)
	}
	ended, _, err := l.read(ctx, 1, laneKey(e.page.Person, d.Channel))
	if last := record.Last[*record.Delivery](ended); last != nil && last.Limited && last.Retry.After(d.Retry) {
		d.Retry = last.Retry
	}
	// A process that lacks the secret says so once, and leaves later attempts to one that has it.
	if err != nil || time.Now().Before(d.Retry) || (d.State == record.Failed && e.channel.Ready() != nil) {
		return d, false, err
	}
	d.State, d.Attempt, d.Retry, d.Limited = record.Sending, d.Attempt+1, time.Now().UTC().Add(lease), false
	return d, true, l.store(ctx, e, d, guard)
}

func (l *lane) store(ctx context.Context, e errand, d record.Delivery, guard ledger.Guard, under ...ledger.Key) error {
	d.Meta = ledger.NewMeta("y")
	return l.Desk.Ledger().Append(ctx, guard, ledger.Entry{Record: &d, Keys: append(under, keys.Pages(e.page.Thread))})
}

// message names the change as it is known now, since a rebase gives it a new candidate.
func (l *lane) message(e errand) notify.Message {
	page, renamed := e.page, strings.NewReplacer(e.page.Candidate, e.now.ID)
	m := notify.Message{ID: page.ID, Person: page.Person, Project: l.Project, Candidate: e.now.ID, Subject: page.Subject, Causes: page.Causes,
		Action: renamed.Replace(page.Action), Reply: renamed.Replace(page.Reply)}
	if pull := e.now.Proposal.Pull; pull != nil {
		m.URL = pull.URL
	}
	if l.Site != "" {
		m.Link = l.Site + report.ChangePath(l.Project, e.now.ID)
	}
	if l.Local {
		m.See = cmp.Or(l.Command, "seconder") + " ui " + e.now.ID
	}
	return m
}

// Health is how the last attempt on a person's channel ended.
type Health struct {
	Person  string
	Channel notify.Channel
	// Last has no state before the first attempt, and is Dropped if a failed page is needed no more.
	Last record.Delivery
}

// Health returns that for each channel, and what has kept the last sweep from deciding on a thread.
func (p Pager) Health(ctx context.Context) (lanes []Health, faults []string, err error) {
	for _, person := range p.People {
		for _, channel := range notify.Channels(person) {
			last, err := p.lastOn(ctx, person.Name, channel.Name)
			if err != nil {
				return nil, nil, err
			}
			lanes = append(lanes, Health{person.Name, channel, last})
		}
	}
	last, _, err := p.last(ctx)
	return lanes, slices.Compact(slices.Sorted(maps.Values(last.Errors))), err
}

func (p Pager) lastOn(ctx context.Context, person, channel string) (record.Delivery, error) {
	found, _, err := p.read(ctx, 1, laneKey(person, channel))
	last := record.Last[*record.Delivery](found)
	if last == nil {
		return record.Delivery{}, err
	}
	found, _, err = p.read(ctx, 1, ledger.IDKey(last.Page))
	page := record.Last[*record.Page](found)
	if page == nil {
		return *last, err
	}
	found, _, err = p.read(ctx, every, keys.Pages(page.Thread))
	return page.On(channel, found), err
}
