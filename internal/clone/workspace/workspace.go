// Package workspace runs where the caller is. It turns a checkout into proposals for the desk, and
// only ever reads the author's files, index and branches.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"seconder/internal/clone/client"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/config"
	"seconder/internal/sys/git"
	"seconder/internal/sys/tracker"
	"seconder/internal/work/runner"
)

// Workspace is one checkout, with its project's desk and its caller. It remembers the refs, the remotes' answers and
// the user configuration as it first read them, so a command that runs for long opens a new one for each round.
type Workspace struct {
	Repo    *git.Repo
	Store   *git.Store
	Targets Targets
	Caller  record.Caller
	// Local is the desk where the ledger is in this clone, and Server where it is not. The other is nil.
	Local  *desk.Desk
	Server *client.Desk

	writes bool
	// seated is set once the inbox has found the caller on the roster.
	seated bool
	// calls are the candidates that were found held for a person, and swept is set once their pages are seen to.
	calls []string
	swept bool
	// readOnly says why a workspace that was opened to write cannot.
	readOnly error
	target   *record.Target
	refs     map[string]string
	opened   time.Time
	// answers has what each remote that was asked has listed.
	answers map[string]answer
	// rules has the policy of each commit that it was read at.
	rules map[string]facts.Rules
	// loadConfig is set by the first call of Config, and gives the same result at every call.
	loadConfig func() (config.Config, error)
}

// StateDir returns the folder that holds the ledger and the store for all worktrees.
func StateDir(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "seconder") }

func ledgerFile(commonDir string) string { return filepath.Join(commonDir, "seconder", "ledger.db") }

func cloneName(commonDir string) string { return filepath.Base(strings.TrimSuffix(commonDir, ".git")) }

// homeOf returns a folder in which git finds a clone, whichever of its worktrees are left.
func homeOf(commonDir string) string { return strings.TrimSuffix(commonDir, "/.git") }

// Name is what pages call this clone.
func (w *Workspace) Name() string { return cloneName(w.Repo.CommonDir) }

// Home returns a folder in which git finds this clone, whichever of its worktrees are left.
func (w *Workspace) Home() string { return homeOf(w.Repo.CommonDir) }

// Config returns the user configuration as this workspace first read it.
func (w *Workspace) Config() (config.Config, error) {
	if w.loadConfig == nil {
		w.loadConfig = sync.OnceValues(config.Load)
	}
	return w.loadConfig()
}

// Open opens the checkout that holds dir. Where nothing can be written it opens for reading, and
// Writable says why.
func Open(ctx context.Context, dir string, access desk.Access) (*Workspace, error) {
	// The caller is looked up while git runs.
	who := make(chan record.Caller, 1)
	go func() { who <- caller.Current() }()
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Repo: repo, Caller: <-who, opened: time.Now()}
	ledger := ledgerFile(repo.CommonDir)
	login, err := client.LoadLogin(StateDir(repo))
	if err != nil {
		return nil, err
	}
	if login == nil && access == desk.Write && missing(ledger) {
		return nil, fmt.Errorf("%w at %s; run seconder init, or seconder uninstall to remove the hooks", desk.ErrNoLedger, ledger)
	}
	if access != desk.Read {
		w.readOnly = probe(StateDir(repo))
	}
	if w.readOnly != nil {
		access = desk.Read
	}
	if err := keepPrivate(ctx, repo); err != nil {
		return nil, err
	}
	w.writes = access != desk.Read
	if w.writes {
		if err := RemoveIdleNote(repo); err != nil {
			return nil, err
		}
	}
	if w.Store, err = repo.OpenStore(filepath.Join(StateDir(repo), "store.git"), w.writes); err != nil {
		return nil, err
	}
	// Git starts up while the ledger is opened.
	w.Store.Warm(ctx)
	if login != nil {
		// A server keeps the record, so a clone that cannot be written loses nothing.
		w.Server = &client.Desk{Login: *login, Store: w.Store, Vendor: w.Caller.Vendor, Person: w.Caller.IsPerson()}
		w.Targets, w.readOnly = w.Server, nil
		return w, nil
	}
	if w.Local, err = desk.Open(ctx, ledger, w.Store, access); err != nil {
		w.Store.Close()
		return nil, err
	}
	dir, _ = repo.Where()
	w.Targets = w.Local
	w.Local.Tracker = func(ctx context.Context, id string) (string, error) { return tracker.LookUp(ctx, dir, id) }
	return w, nil
}

// missing reports whether a path is known not to exist.
func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, os.ErrNotExist)
}

// probe really writes, since a sandbox can forbid what the file modes allow.
func probe(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return errUnwritable(dir, err)
	}
	f, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return errUnwritable(dir, err)
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}

func errUnwritable(dir string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write to %s: %w", dir, err)
}

// Writable returns an error with the cure when nothing can be recorded.
func (w *Workspace) Writable() error {
	switch {
	case w.readOnly == nil:
		return nil
	case w.Caller.Kind == record.CallerAgent:
		return fmt.Errorf("%w; %s", w.readOnly, caller.SandboxCure(w.Caller.Agent))
	}
	return fmt.Errorf("%w; run seconder outside any sandbox, as a user who can write there", w.readOnly)
}

// Close releases the ledger and the store. A writer first sets off the pages that are due.
func (w *Workspace) Close() error {
	w.leavePages()
	if w.Local == nil {
		return w.Store.Close()
	}
	return errors.Join(w.Local.Close(), w.Store.Close())
}

// Runner returns what runs the reviews of a project whose ledger is in this clone.
func (w *Workspace) Runner() runner.Runner {
	locks := filepath.Join(StateDir(w.Repo), "running")
	return runner.Runner{Repo: w.Repo, Store: w.Store, Desk: w.Local, Locks: locks, Pool: w.Repo.CommonDir}
}
