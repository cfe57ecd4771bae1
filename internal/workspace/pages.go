package workspace

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"seconder/internal/config"
	"seconder/internal/git"
	"seconder/internal/pager"
	"seconder/internal/report"
	"seconder/internal/seat"
)

// PagerCommand is the hidden command that calls SweepPages, with candidates as its arguments.
const PagerCommand = "pager"

func cloneName(commonDir string) string { return filepath.Base(strings.TrimSuffix(commonDir, ".git")) }

// homeOf returns a folder in which git finds a clone, whichever of its worktrees are left.
func homeOf(commonDir string) string { return strings.TrimSuffix(commonDir, "/.git") }

// Pager returns what calls these people to the holds of a ledger that is in this clone.
func (w *Workspace) Pager(ctx context.Context, people []config.Person) pager.Pager {
	p := pager.Pager{Project: cloneName(w.Repo.CommonDir), People: people, Desk: w.Local, Site: w.pageAddress(), Local: true,
		Reports: report.Reader{Store: w.Store, Book: w.Local.Ledger(), Current: w.Current}}
	if t, err := w.Local.Target(ctx); err == nil && t != nil && t.Receives() {
		p.Command = w.Command()
	}
	return p
}

// SweepPages sends the pages that are due, and waits for that.
func (w *Workspace) SweepPages(ctx context.Context, scope pager.Scope) ([]pager.Attempt, error) {
	w.swept = true
	cfg, err := config.Load()
	if err != nil || len(cfg.Pages) == 0 || !w.writes || w.Local == nil {
		return nil, err
	}
	w.enrol(cfg.Pages)
	return w.Pager(ctx, cfg.Pages).Sweep(ctx, scope)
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
	} else if _, offline := seat.Sandboxed(); offline {
		return
	}
	if due, _ := (pager.Pager{People: cfg.Pages, Desk: w.Local}).Due(context.Background()); !due && len(w.calls) == 0 {
		return
	}
	w.detach(append([]string{PagerCommand}, w.calls...)...)
}

// detach starts one of seconder's commands in a process that nobody waits for or hears.
func (w *Workspace) detach(args ...string) {
	program, err := os.Executable()
	if err != nil {
		return
	}
	cmd := exec.Command("/bin/sh", append([]string{"-c", `"$0" "$@" &`, program}, args...)...)
	// A hook's own variables can name an index or a quarantine that is gone when the hook ends.
	cmd.Dir, cmd.Env, cmd.SysProcAttr = homeOf(w.Repo.CommonDir), git.Elsewhere(os.Environ()), &syscall.SysProcAttr{Setsid: true}
	_ = cmd.Run()
}

// Name is what pages call this clone.
func (w *Workspace) Name() string { return cloneName(w.Repo.CommonDir) }

// Home returns a folder in which git finds this clone, whichever of its worktrees are left.
func (w *Workspace) Home() string { return homeOf(w.Repo.CommonDir) }
