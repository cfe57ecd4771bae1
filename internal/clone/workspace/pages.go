package workspace

import (
	"context"

	"seconder/internal/clone/uilock"
	"seconder/internal/desk/pager"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/config"
)

// PagerCommand is the hidden command that calls SendDuePages, with candidates as its arguments.
const PagerCommand = "pager"

// Pager returns what calls these people to the holds of a ledger that is in this clone.
func (w *Workspace) Pager(ctx context.Context, people []config.Person) pager.Pager {
	site := uilock.Address(StateDir(w.Repo))
	p := pager.Pager{Project: w.Name(), People: people, Desk: w.Local, Site: site, Local: true, Reports: w.Reader()}
	t, err := w.Local.Target(ctx)
	if err != nil {
		return p // The pages then spell their commands as for a clone.
	}
	if t != nil && t.Receives() {
		p.Command = w.Command()
	}
	return p
}

// SendDuePages sends the pages that are due, and waits for that.
func (w *Workspace) SendDuePages(ctx context.Context, scope pager.Scope) ([]pager.Attempt, error) {
	w.swept = true
	cfg, err := w.Config()
	if err != nil {
		return nil, err
	}
	if len(cfg.Pages) == 0 || !w.writes || w.Local == nil {
		return nil, nil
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
	cfg, err := w.Config()
	if err != nil {
		return
	}
	if len(cfg.Pages) == 0 {
		return
	}
	if _, offline := caller.Sandboxed(); offline {
		return
	}
	due, _ := pager.Pager{People: cfg.Pages, Desk: w.Local}.Due(context.Background())
	if !due && len(w.calls) == 0 {
		return
	}
	w.detach(append([]string{PagerCommand}, w.calls...)...)
}
