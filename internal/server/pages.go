package server

import (
	"context"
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
	// sweepEvery is how often the server looks for pages that have come due with time alone.
	sweepEvery = 10 * time.Second
	// sweepAllEvery is how often it looks at everything, for pages that a change of the policy has made due.
	sweepAllEvery = time.Hour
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

func (s *Session) pager() pager.Pager {
	people := config.PagedFor(s.server.Pages, s.project.Name)
	return pager.Pager{Project: s.project.Name, People: people, Desk: s.Desk, Reports: s.Reports, Site: s.server.URL}
}

func (s *Server) withPager(ctx context.Context, project string, do func(pager.Pager) error) error {
	session, err := s.ownSession(ctx, project)
	if err != nil {
		return err
	}
	defer session.Close()
	return do(session.pager())
}

// sweep sends the pages that are due in one project, and logs each attempt.
func (s *Server) sweep(ctx context.Context, job pageJob) ([]pager.Attempt, error) {
	session, err := s.ownSession(ctx, job.Project)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	p := session.pager()
	attempts, err := p.SendDue(ctx, pager.Scope{Everything: job.Everything})
	for _, a := range attempts {
		s.Log.Info("page", "project", p.Project, "candidate", a.Candidate, "person", a.Person,
			"channel", a.Channel, "state", a.State, "error", a.Error)
	}
	return attempts, err
}

func (s *Server) page(ctx context.Context, job *river.Job[pageJob]) error {
	if _, err := s.sweep(ctx, job.Args); err != nil {
		s.Log.Error("page", "error", err)
	}
	return nil
}

// SendDuePages sends what is due in every project, and waits for that.
func (s *Server) SendDuePages(ctx context.Context) ([]pager.Attempt, error) {
	var all []pager.Attempt
	err := s.eachProject(ctx, func(row settings) error {
		attempts, err := s.sweep(ctx, pageJob{Project: row.id, Everything: true})
		all = append(all, attempts...)
		if err != nil {
			return fmt.Errorf("%s: %w", row.Name, err)
		}
		return nil
	})
	return all, err
}

// queueSweeps queues a job for each project in which something has come due, until the context ends.
func (s *Server) queueSweeps(ctx context.Context) {
	for sweptAll := time.Now(); ctx.Err() == nil; sleep(ctx, sweepEvery) {
		everything := time.Since(sweptAll) >= sweepAllEvery
		if everything {
			sweptAll = time.Now()
		}
		err := s.eachProject(ctx, func(row settings) error {
			return s.queueSweep(ctx, pageJob{Project: row.id, Everything: everything})
		})
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			s.Log.Warn("cannot look for pages that are due", "error", err)
		}
	}
}

// queueSweep queues the job, unless it would find nothing to do.
func (s *Server) queueSweep(ctx context.Context, job pageJob) error {
	return s.withPager(ctx, job.Project, func(p pager.Pager) error {
		due, err := p.Due(ctx)
		if err != nil {
			return err
		}
		if !due && !job.Everything {
			return nil
		}
		_, err = s.jobs.Insert(ctx, job, nil)
		return err
	})
}

// Answer carries out people's answers on Telegram until the context ends. Of many servers, one reads each bot.
func (s *Server) Answer(ctx context.Context) {
	warn := func(err error) { s.Log.Warn("telegram", "error", err) }
	var group sync.WaitGroup
	for _, l := range pager.Listeners(s.Pages, s.pagedProjects, warn) {
		listen := func(ctx context.Context) error {
			l.Listen(ctx)
			return nil
		}
		group.Go(func() {
			for ; ctx.Err() == nil; sleep(ctx, leaseBeat) {
				// The server's other work already reports a database that is away.
				_, _ = s.leased(ctx, "telegram "+l.Bot.Key(), listen)
			}
		})
	}
	group.Wait()
}

// pagedProjects lists the projects that an answer can be about.
func (s *Server) pagedProjects(ctx context.Context) ([]pager.Project, error) {
	all, err := s.allProjects(ctx)
	if err != nil {
		return nil, err
	}
	var projects []pager.Project
	for _, row := range all {
		open := func(ctx context.Context, do func(pager.Pager) error) error { return s.withPager(ctx, row.id, do) }
		projects = append(projects, pager.Project{Name: row.Name, Visit: open})
	}
	return projects, nil
}
