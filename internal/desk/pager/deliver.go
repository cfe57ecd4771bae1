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

// enqueue adds an errand for each of a thread's deliveries that is not over.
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
				d := page.On(channel.Name, pages)
				if person.Name == page.Person && slices.Contains(page.Channels, channel.Name) && !d.Over() {
					open = append(open, channel)
					fresh = fresh && d.Attempt == 0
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
			s.queue = append(s.queue, errand{page: page, channel: channel, now: now})
		}
	}
	return nil
}

// standing returns the latest candidate of a page's change, or nil if none of the page's causes calls anyone now.
// A fresh page is taken at its word.
func (s *sweep) standing(ctx context.Context, page *record.Page, records record.Set, fresh bool) (*record.Candidate, error) {
	c, err := s.Desk.Candidate(ctx, page.Candidate)
	if err != nil {
		return nil, err
	}
	if fresh {
		return c, nil
	}
	for _, later := range record.All[*record.Candidate](records) {
		pull := c.Proposal.Pull
		if pull == nil || (later.Proposal.Pull != nil && later.Proposal.Pull.Number == pull.Number) {
			c = later
		}
	}
	d, err := s.Reports.Pending(ctx, c, records)
	if err != nil {
		return nil, err
	}
	causes, _ := d.Calls(time.Now())
	stillCalls := slices.ContainsFunc(causes, func(r gate.Reason) bool { return names(page.Causes, r.Rule) })
	if !stillCalls || !isAbout(page, c, d) {
		return nil, nil
	}
	return c, nil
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
				s.wake(e.page.Thread, d.Retry)
				if err != nil {
					s.fault(e.page.Thread, err)
				} else if made {
					attempts = append(attempts, Attempt{
						Candidate: e.page.Candidate, Person: e.page.Person, Channel: d.Channel,
						State: d.State, Error: d.Error, Retry: d.Retry,
					})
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
func (l *lane) run(ctx context.Context, e errand) (record.Delivery, bool, error) {
	d, made, err := l.claim(ctx, e)
	for errors.Is(err, ledger.ErrStale) {
		d, made, err = l.claim(ctx, e)
	}
	if err != nil {
		return d, made, err
	}
	if !made || d.State == record.Dropped {
		return d, made, nil
	}
	d = l.send(ctx, e, d)
	// What was sent must be on the record, although the process has been told to end.
	return d, true, l.store(context.WithoutCancel(ctx), e, d, ledger.Guard{}, laneKey(e.page.Person, d.Channel))
}

// send makes the attempt that was claimed, and returns the delivery as that leaves it.
func (l *lane) send(ctx context.Context, e errand, d record.Delivery) record.Delivery {
	failure := notify.ErrSilent
	if !l.silent {
		failure = e.channel.Send(ctx, l.message(e))
	}
	if failure == nil {
		d.State = record.Sent
		d.Error = ""
		d.Retry = time.Time{}
		return d
	}
	wait := min(firstWait<<min(d.Attempt-1, 10), longestWait)
	if refusal, is := errors.AsType[*notify.Refusal](failure); is && refusal.Wait > 0 {
		wait = max(wait, refusal.Wait)
		d.Limited = true
	}
	d.State = record.Failed
	d.Error = failure.Error()
	d.Retry = time.Now().UTC().Add(wait)
	l.silent = errors.Is(failure, notify.ErrSilent)
	return d
}

// claim records that this process makes the next attempt, or that none will be made. It returns where
// the delivery stands, and whether it recorded either.
func (l *lane) claim(ctx context.Context, e errand) (record.Delivery, bool, error) {
	records, guard, err := l.read(ctx, every, keys.Pages(e.page.Thread))
	if err != nil {
		return record.Delivery{}, false, err
	}
	d := e.page.On(e.channel.Name, records)
	leased := d.State == record.Sending && time.Now().Before(d.Retry)
	if d.Over() || leased {
		return d, false, nil
	}
	if e.now == nil {
		d.State = record.Dropped
		d.Retry = time.Time{}
		d.Limited = false
		return d, true, l.store(ctx, e, d, guard)
	}
	ended, _, err := l.read(ctx, 1, laneKey(e.page.Person, d.Channel))
	if err != nil {
		return d, false, err
	}
	// A channel that has asked for a rest gets it from every page.
	last := record.Last[*record.Delivery](ended)
	if last != nil && last.Limited && last.Retry.After(d.Retry) {
		d.Retry = last.Retry
	}
	// A process that lacks the secret says so once, and leaves later attempts to one that has it.
	if time.Now().Before(d.Retry) || (d.State == record.Failed && e.channel.Ready() != nil) {
		return d, false, nil
	}
	d.State = record.Sending
	d.Attempt++
	d.Retry = time.Now().UTC().Add(lease)
	d.Limited = false
	return d, true, l.store(ctx, e, d, guard)
}

func (l *lane) store(ctx context.Context, e errand, d record.Delivery, guard ledger.Guard, under ...ledger.Key) error {
	d.Meta = ledger.NewMeta("y")
	return l.Desk.Ledger().Append(ctx, guard, ledger.Entry{Record: &d, Keys: append(under, keys.Pages(e.page.Thread))})
}

// message names the change as it is known now, since a rebase gives it a new candidate.
func (l *lane) message(e errand) notify.Message {
	page := e.page
	renamed := strings.NewReplacer(e.page.Candidate, e.now.ID)
	m := notify.Message{
		ID: page.ID, Person: page.Person, Project: l.Project, Candidate: e.now.ID, Subject: page.Subject, Causes: page.Causes,
		Action: renamed.Replace(page.Action), Reply: renamed.Replace(page.Reply),
	}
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
