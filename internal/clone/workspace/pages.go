package workspace

import (
	"context"

	"seconder/internal/clone/uilock"
	"seconder/internal/desk/pager"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/config"
)

// PagerCommand is the hidden command that calls SweepPages, with candidates as its arguments.
const PagerCommand = "pager"

// Pager returns what calls these people to the holds of a ledger that is in this clone.
func (w *Workspace) Pager(ctx context.Context, people []config.Person) pager.Pager {
	p := pager.Pager{Project: w.Name(), People: people, Desk: w.Local, Site: uilock.Address(StateDir(w.Repo)), Local: true, Reports: w.Reader()}
	if t, err := w.Local.Target(ctx); err == nil && t != nil && t.Receives() {
		p.Command = w.Command()
	}
	return p
}

// SendDuePages sends the pages that are due, and waits for that.
func (w *Workspace) SendDuePages(ctx context.Context, scope pager.Scope) ([]pager.Attempt, error) {
	w.swept = true
	cfg, err := config.Load()
	if err != nil || len(cfg.Pages) == 0 || !w.writes || w.Local == nil {
		return nil, err
	}
	w.Enrol(cfg.Pages)
	return w.Pager(ctx, cfg.Pages).SendDue(ctx, scope)
}

// leavePages hands whatever is due to a process of its own, so that no channel can delay or fail
// the command that ends here. What that process cannot do stays due, and doctor shows it.
func (w *Workspace) leavePages() {
	if !w.writes || w.Local == nil || w.swept {
		return
	}
	cfg, err := config.Load()
	if err != nil || len(cfg.Pages) == 0 {
		return
	} else if _, offline := caller.Sandboxed(); offline {
		return
	}
	if due, _ := (pager.Pager{People: cfg.Pages, Desk: w.Local}).Due(context.Background()); !due && len(w.calls) == 0 {
		return
	}
	w.detach(append([]string{PagerCommand}, w.calls...)...)
}
