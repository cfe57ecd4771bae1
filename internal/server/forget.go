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
func (t *Server) followForgetting(ctx context.Context) {
	for followed := map[string]string{}; ctx.Err() == nil; sleep(ctx, forgetEvery) {
		projects, err := t.allProjects(ctx)
		for _, s := range projects {
			err = errors.Join(err, t.followProject(ctx, s.id, followed))
		}
		if err != nil && ctx.Err() == nil {
			t.Log.Warn("cannot erase forgotten candidates from the cache", "error", err)
		}
	}
}

func (t *Server) followProject(ctx context.Context, id string, followed map[string]string) error {
	found, err := t.db.Project(id, nil).Latest(ctx, 1, ledger.KindKey(&record.Forgetting{}))
	last := record.Last[*record.Forgetting](found)
	if err != nil || last == nil || last.ID == followed[id] {
		return err
	}
	p, err := t.open(ctx, "id", id)
	if err != nil {
		return err
	}
	if err := p.Sync(ctx); err != nil {
		return err
	}
	followed[id] = last.ID
	return nil
}
