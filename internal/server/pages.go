package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"seconder/internal/core/record"
	"seconder/internal/desk/pager"
	"seconder/internal/sys/config"
	"seconder/internal/sys/ledger"
)

const (
	pageQueue = "pages"
	// What time alone brings is looked for often. What a change of the policy brings is looked for seldom.
	sweepEvery, sweepAllEvery = 10 * time.Second, time.Hour
)

// pageJob has a project swept for pages.
type pageJob struct {
	Project    string `json:"project"`
	Everything bool   `json:"everything,omitempty"`
}

func (pageJob) Kind() string { return "page" }

// InsertOpts allows one attempt, since what it leaves undone stays due for the next periodic sweep.
func (pageJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: pageQueue, MaxAttempts: 1}
}

// mayPage reports whether a page can be due at once after a record.
func mayPage(e ledger.Entry) bool {
	switch e.Record.(type) {
	case *record.Review, *record.Close, *record.Page:
		return true
	}
	return false
}

func (v *Session) pager() pager.Pager {
	return pager.Pager{Project: v.project.Name, People: config.PagedFor(v.team.Pages, v.project.Name), Desk: v.Desk, Reports: v.Reports, Site: v.team.URL}
}

func (t *Server) withPager(ctx context.Context, project string, do func(pager.Pager) error) error {
	v, err := t.visitFor(ctx, project)
	if err != nil {
		return err
	}
	defer v.Close()
	return do(v.pager())
}

func (t *Server) sweep(ctx context.Context, job pageJob) (attempts []pager.Attempt, err error) {
	err = t.withPager(ctx, job.Project, func(p pager.Pager) (err error) {
		attempts, err = p.SendDue(ctx, pager.Scope{Everything: job.Everything})
		for _, a := range attempts {
			t.Log.Info("page", "project", p.Project, "candidate", a.Candidate, "person", a.Person, "channel", a.Channel, "state", a.State, "error", a.Error)
		}
		return err
	})
	return attempts, err
}

func (t *Server) page(ctx context.Context, job *river.Job[pageJob]) error {
	if _, err := t.sweep(ctx, job.Args); err != nil {
		t.Log.Error("page", "error", err)
	}
	return nil
}

// SendDuePages sends what is due in every project, and waits for that.
func (t *Server) SendDuePages(ctx context.Context) (all []pager.Attempt, err error) {
	projects, err := t.allProjects(ctx)
	for _, s := range projects {
		attempts, failure := t.sweep(ctx, pageJob{s.id, true})
		if all = append(all, attempts...); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.Name, failure))
		}
	}
	return all, err
}

// queueSweeps queues a job for each project in which something has come due, until the context ends.
func (t *Server) queueSweeps(ctx context.Context) {
	for sweptAll := time.Now(); ctx.Err() == nil; sleep(ctx, sweepEvery) {
		everything := time.Since(sweptAll) >= sweepAllEvery
		if everything {
			sweptAll = time.Now()
		}
		projects, err := t.allProjects(ctx)
		for _, s := range projects {
			err = errors.Join(err, t.withPager(ctx, s.id, func(p pager.Pager) error {
				due, err := p.Due(ctx)
				if err == nil && (due || everything) {
					_, err = t.jobs.Insert(ctx, pageJob{s.id, everything}, nil)
				}
				return err
			}))
		}
		if err != nil && ctx.Err() == nil {
			t.Log.Warn("cannot look for pages that are due", "error", err)
		}
	}
}

// Answer carries out people's answers on Telegram until the context ends. Of many servers, one reads each bot.
func (t *Server) Answer(ctx context.Context) {
	places := func(ctx context.Context) (places []pager.Project, err error) {
		projects, err := t.allProjects(ctx)
		for _, s := range projects {
			places = append(places, pager.Project{Name: s.Name, Visit: func(ctx context.Context, do func(pager.Pager) error) error { return t.withPager(ctx, s.id, do) }})
		}
		return places, err
	}
	var group sync.WaitGroup
	for _, l := range pager.Listeners(t.Pages, places, func(err error) { t.Log.Warn("telegram", "error", err) }) {
		group.Go(func() {
			for ; ctx.Err() == nil; sleep(ctx, leaseBeat) {
				// A database that is away is reported by all else.
				_, _ = t.leased(ctx, "telegram "+l.Bot.Key(), func(ctx context.Context) error { l.Listen(ctx); return nil })
			}
		})
	}
	group.Wait()
}
