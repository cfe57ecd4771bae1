package server

import (
	"context"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/sys/forge"
	"seconder/internal/work/drive"
)

// Poll takes a project's pull requests one step on. Of many servers one does so at a time, and the others do nothing.
func (s *Server) Poll(ctx context.Context, project string, f forge.Forge) ([]drive.Outcome, error) {
	p, err := s.open(ctx, "name", project)
	if err != nil {
		return nil, err
	}
	var outcomes []drive.Outcome
	_, err = s.leased(ctx, "drive "+p.id, func(ctx context.Context) error {
		session, err := s.session(p, record.Caller{})
		if err != nil {
			return err
		}
		defer session.Close()
		d := drive.Drive{Forge: f, Site: site{session}, Desk: session.Desk, Store: session.store}
		outcomes, err = d.Poll(ctx)
		return err
	})
	return outcomes, err
}

// Notify calls wake after each new record of a project, until the context ends.
func (s *Server) Notify(ctx context.Context, project string, wake func()) {
	for ctx.Err() == nil {
		p, err := s.open(ctx, "name", project)
		if err != nil {
			sleep(ctx, time.Minute)
			continue
		}
		select {
		case <-ctx.Done():
		case <-p.news.watch(anything):
			wake()
			// A busy project must not keep the forge busy too.
			sleep(ctx, 10*time.Second)
			wake()
		}
	}
}

// site implements drive.Site with the upstream and the job queue.
type site struct{ *Session }

func (s site) Tips(ctx context.Context, _ []string) (map[string]string, string, error) {
	tips, err := s.project.branches(ctx, time.Now())
	return tips, s.project.Target, err
}

func (s site) FetchPull(ctx context.Context, number int) error {
	return s.project.mirror.FetchObjects(ctx, s.project.Upstream, drive.PullRef(number))
}

// Review has little to do, since the write that records an assignment also queues its job.
func (s site) Review(ctx context.Context, assignment string) error {
	_, err := s.Route(ctx, assignment)
	return err
}

func (s site) Page(ctx context.Context, d gate.Decision) error {
	return s.pager().Note(ctx, d)
}
