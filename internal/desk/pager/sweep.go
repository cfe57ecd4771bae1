package pager

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/notify"
)

const (
	// A sweep of everything takes in this many candidates, of this age at most. Older work is taken for abandoned.
	recentCandidates = 500
	recentEnough     = 7 * 24 * time.Hour
	// afterFault is how long a thread that could not be decided on is left alone.
	afterFault = 5 * time.Minute
)

// newsKeys find the kinds of record after which a page can be due.
func newsKeys() []ledger.Key {
	return keys.Kinds(
		&record.Candidate{}, &record.Claim{}, &record.Review{}, &record.Close{}, &record.Exception{}, &record.Disposal{}, &record.Page{},
	)
}

// threadsOf returns the threads that a record of one of those kinds bears on.
func threadsOf(r record.Record) []string {
	switch r := r.(type) {
	case *record.Candidate:
		return []string{r.Thread}
	case *record.Claim:
		return []string{r.Thread}
	case *record.Review:
		return []string{r.Thread}
	case *record.Close:
		return []string{r.Thread}
	case *record.Disposal:
		return []string{r.Thread}
	case *record.Page:
		return []string{r.Thread}
	case *record.Exception:
		return r.Threads
	}
	return nil
}

// last returns the latest sweep for these people and channels, so that a newcomer is told of the holds that stand.
func (p Pager) last(ctx context.Context) (record.PagerCursor, ledger.Guard, error) {
	var lanes []string
	for _, person := range p.People {
		for _, channel := range notify.Channels(person) {
			lanes = append(lanes, person.Name+" "+channel.Name)
		}
	}
	slices.Sort(lanes)
	found, guard, err := p.read(ctx, 1, ledger.Key(fmt.Sprint("sweep ", lanes)))
	if err != nil {
		return record.PagerCursor{}, guard, err
	}
	if last := record.Last[*record.PagerCursor](found); last != nil {
		return *last, guard, nil
	}
	return record.PagerCursor{}, guard, nil
}

// Due reports whether a sweep could have anything to do. It reads two records, and runs no git.
func (p Pager) Due(ctx context.Context) (bool, error) {
	if len(p.People) == 0 {
		return false, nil
	}
	last, _, err := p.last(ctx)
	if err != nil {
		return false, err
	}
	for _, due := range last.Due {
		if !time.Now().Before(due) {
			return true, nil
		}
	}
	news, err := p.Desk.Ledger().After(ctx, last.Through, 1, newsKeys()...)
	return len(news) > 0, err
}

// Scope widens a sweep beyond the threads that have a new record or whose time has come.
// A change of the policy can bring a hold with neither.
type Scope struct {
	Everything bool
	Candidates []string
}

// sweep is one search for pages to send.
type sweep struct {
	Pager
	next record.PagerCursor
	// made has the ids of the pages that it has recorded.
	made   []string
	queue  []errand
	faults []error
}

// SendDue records the pages that are due, and makes one attempt at each delivery that is. A failed
// delivery is among the attempts, and is no error. Any number of processes can sweep at once.
func (p Pager) SendDue(ctx context.Context, scope Scope) ([]Attempt, error) {
	if len(p.People) == 0 {
		return nil, nil
	}
	last, guard, err := p.last(ctx)
	if err != nil {
		return nil, err
	}
	s := &sweep{Pager: p, next: record.PagerCursor{Through: last.Through, Due: map[string]time.Time{}, Errors: map[string]string{}}}
	maps.Copy(s.next.Due, last.Due)
	maps.Copy(s.next.Errors, last.Errors)
	threads, err := s.choose(ctx, last, guard.After, scope)
	if err != nil {
		return nil, err
	}
	for _, thread := range threads {
		delete(s.next.Due, thread)
		delete(s.next.Errors, thread)
		if err := s.look(ctx, thread); err != nil {
			s.fault(thread, err)
		}
	}
	attempts := s.deliver(ctx)
	if err := s.save(ctx, last, guard); err != nil {
		return attempts, err
	}
	return attempts, errors.Join(s.faults...)
}

// wake has a later sweep look at a thread at a time, unless one will do so sooner.
func (s *sweep) wake(thread string, at time.Time) {
	due, set := s.next.Due[thread]
	if !at.IsZero() && (!set || at.Before(due)) {
		s.next.Due[thread] = at.UTC()
	}
}

func (s *sweep) fault(thread string, err error) {
	s.wake(thread, time.Now().Add(afterFault))
	s.next.Errors[thread] = fmt.Sprintf("%.500s", err)
	s.faults = append(s.faults, err)
}

// choose returns the threads to look at, oldest first.
func (s *sweep) choose(ctx context.Context, last record.PagerCursor, head int64, scope Scope) ([]string, error) {
	l := s.Desk.Ledger()
	var news record.Set
	var err error
	if last.Seq != 0 {
		news, err = l.After(ctx, last.Through, every, newsKeys()...)
	} else {
		news, err = l.Newest(ctx, head, recentCandidates, newsKeys()...)
	}
	if err != nil {
		return nil, err
	}
	if len(news) > 0 {
		s.next.Through = news[len(news)-1].Header().Seq
	}
	if scope.Everything || last.Seq == 0 {
		recent, err := l.Newest(ctx, head, recentCandidates, ledger.KindKey(&record.Candidate{}))
		if err != nil {
			return nil, err
		}
		news = append(recent, news...)
	}
	var threads []string
	for _, r := range news {
		if time.Since(r.Header().At) < recentEnough || (last.Seq != 0 && r.Header().Seq > last.Through) {
			threads = append(threads, threadsOf(r)...)
		}
	}
	for _, id := range scope.Candidates {
		c, err := s.Desk.Candidate(ctx, id)
		if err != nil {
			return nil, err
		}
		threads = append(threads, c.Thread)
	}
	// A pause, or its end, is of no one thread.
	paused := slices.ContainsFunc(record.All[*record.Exception](news), func(e *record.Exception) bool { return len(e.Threads) == 0 })
	for _, thread := range slices.Sorted(maps.Keys(last.Due)) {
		if paused || scope.Everything || !time.Now().Before(last.Due[thread]) {
			threads = append(threads, thread)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(threads, func(thread string) bool {
		again := seen[thread]
		seen[thread] = true
		return again
	}), nil
}

// look records the pages that a thread calls for, and queues its deliveries.
func (s *sweep) look(ctx context.Context, thread string) error {
	records, _, err := s.read(ctx, every, keys.Thread(thread))
	if err != nil {
		return err
	}
	// Only the drive pages for a pull request, since only it knows what the forge says.
	c := record.Last[*record.Candidate](records)
	if c != nil && c.Proposal.Pull == nil {
		if err := s.consider(ctx, c, records); err != nil {
			return fmt.Errorf("cannot tell whether %s needs a person: %w", c.ID, err)
		}
	}
	return s.enqueue(ctx, thread, records)
}

// consider records the pages that a candidate calls for now, and notes when it could call for more.
func (s *sweep) consider(ctx context.Context, c *record.Candidate, records record.Set) error {
	began := time.Now()
	d, err := s.Reports.Pending(ctx, c, records)
	if err != nil {
		return err
	}
	if d.State == "" {
		return nil
	}
	for _, a := range record.OpenAssignments(records) {
		claim := gate.Awaited(records, a.ID)
		if claim != nil && claim.Until.After(began) {
			s.wake(c.Thread, claim.Until)
		}
	}
	if len(d.Lifted) > 0 {
		pause, err := s.Desk.Paused(ctx)
		if err != nil {
			return err
		}
		if pause == nil {
			pause = &record.Exception{Until: began} // It has just ended.
		}
		s.wake(c.Thread, pause.Until)
	}
	_, later := d.Calls(began)
	s.wake(c.Thread, later)
	ids, err := s.note(ctx, d)
	s.made = append(s.made, ids...)
	return err
}

// save stores how far the sweep has come. It passes over the sweep's own pages, which are no news to the next sweep.
func (s *sweep) save(ctx context.Context, last record.PagerCursor, guard ledger.Guard) error {
	since, err := s.Desk.Ledger().After(ctx, s.next.Through, int64(len(s.made)), newsKeys()...)
	if err != nil {
		return err
	}
	for ; len(since) > 0 && slices.Contains(s.made, since[0].Header().ID); since = since[1:] {
		s.next.Through = since[0].Header().Seq
	}
	sameTimes := maps.EqualFunc(s.next.Due, last.Due, time.Time.Equal)
	if s.next.Through == last.Through && sameTimes && maps.Equal(s.next.Errors, last.Errors) {
		return nil
	}
	s.next.Meta = ledger.NewMeta("z")
	err = s.Desk.Ledger().Append(ctx, guard, ledger.Entry{Record: &s.next, Keys: guard.Keys})
	if errors.Is(err, ledger.ErrStale) {
		return s.merge(ctx)
	}
	return err
}

// merge joins this sweep with one that was saved meanwhile. A look too many does no harm, so the earlier times count.
func (s *sweep) merge(ctx context.Context) error {
	winner, guard, err := s.last(ctx)
	if err != nil {
		return err
	}
	for thread, due := range winner.Due {
		s.wake(thread, due)
	}
	s.next.Through = max(s.next.Through, winner.Through)
	return s.save(ctx, winner, guard)
}
