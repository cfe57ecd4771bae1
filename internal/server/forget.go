package server

import (
	"context"
	"errors"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/checkout"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/reviewer"
)

// forgetEvery is how long an idle server or worker keeps in its cache what another has forgotten.
const forgetEvery = 30 * time.Second

// erase carries out an order to forget on this machine.
func (p *project) erase(ctx context.Context, store *git.Store, order *record.Forgetting) error {
	return errors.Join(store.Erase(ctx, order.Objects), checkout.DiscardIdle(p.dir), reviewer.RemoveLeftovers())
}

// followForgetting brings the cache up to each project's last order to forget, until the context ends.
func (s *Server) followForgetting(ctx context.Context) {
	followed := map[string]string{}
	for ; ctx.Err() == nil; sleep(ctx, forgetEvery) {
		err := s.eachProject(ctx, func(row settings) error { return s.followProject(ctx, row.id, followed) })
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			s.Log.Warn("cannot erase forgotten candidates from the cache", "error", err)
		}
	}
}

// followProject notes in followed the id of the last order that it has carried out for a project.
func (s *Server) followProject(ctx context.Context, id string, followed map[string]string) error {
	found, err := s.db.Project(id, nil).Latest(ctx, 1, ledger.KindKey(&record.Forgetting{}))
	if err != nil {
		return err
	}
	last := record.Last[*record.Forgetting](found)
	if last == nil || last.ID == followed[id] {
		return nil
	}
	p, err := s.open(ctx, "id", id)
	if err != nil {
		return err
	}
	if err := p.Sync(ctx); err != nil {
		return err
	}
	followed[id] = last.ID
	return nil
}
