// Package pulls runs the drive for a clone that keeps its own ledger.
package pulls

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/desk"
	"seconder/internal/desk/pager"
	"seconder/internal/sys/forge"
	"seconder/internal/work/drive"
)

// reviewsAtOnce bounds the reviewers that a clone's drive launches.
const reviewsAtOnce = 4

// Clone drives with a clone's own ledger and this machine's reviewers. It touches no file or branch there.
type Clone struct {
	Dir    string
	Forge  forge.Forge
	DryRun bool
	// Reviewed gets the error, or nil, of each review that ends.
	Reviewed func(error)

	once    sync.Once
	turns   chan struct{}
	running sync.Map
	waiting sync.WaitGroup
}

// Poll opens the clone anew, so that nothing read in an earlier poll is taken for true.
func (c *Clone) Poll(ctx context.Context) ([]drive.Outcome, error) {
	c.once.Do(func() { c.turns = make(chan struct{}, reviewsAtOnce) })
	access := desk.Create
	if c.DryRun {
		access = desk.Read
	}
	w, err := workspace.Open(ctx, c.Dir, access)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if w.Server != nil {
		return nil, fmt.Errorf("this clone's records are on %s, so that server drives its pull requests; "+
			"name the project under forges in the server's configuration", w.Server.URL)
	}
	if !c.DryRun {
		if err := w.Writable(); err != nil {
			return nil, err
		}
		lock := flock.New(filepath.Join(workspace.StateDir(w.Repo), "drive.lock"))
		if free, err := lock.TryLock(); !free {
			return nil, errors.Join(err, errors.New("another seconder drive is polling for this clone; let that one do it"))
		}
		defer lock.Close()
		// A poll from cron must not end before its pages are out. What goes wrong there is on the record, for doctor.
		defer func() { _, _ = w.SendDuePages(ctx, pager.Scope{}) }()
	}
	d := &drive.Drive{Forge: c.Forge, Site: cloneSite{Clone: c, w: w}, Desk: w.Local, Store: w.Store, DryRun: c.DryRun}
	return d.Poll(ctx)
}

// Wait returns when the reviews that polls have started are over. It does not wait for a standing reviewer.
func (c *Clone) Wait() { c.waiting.Wait() }

type cloneSite struct {
	*Clone
	w *workspace.Workspace
}

func (s cloneSite) Tips(ctx context.Context, branches []string) (map[string]string, string, error) {
	t, err := s.w.Target(ctx)
	if err != nil {
		return nil, "", err
	}
	branches = append(branches, t.Branch)
	tips, err := s.fetch(ctx, t.Remote, branches)
	if err != nil {
		return nil, "", fmt.Errorf("cannot fetch from %s: %w", t.Remote, err)
	}
	return tips, t.Branch, nil
}

// fetch returns where a remote has the branches, and fetches each whose tip the clone lacks.
func (s cloneSite) fetch(ctx context.Context, remote string, branches []string) (map[string]string, error) {
	listing, err := s.w.Repo.ListRemote(ctx, remote, branches...)
	if err != nil {
		return nil, err
	}
	for _, branch := range branches {
		if present, _ := s.w.Store.Has(ctx, listing.Tips[branch]); present {
			continue
		}
		if err := s.w.Repo.Fetch(ctx, remote, branch); err != nil {
			return nil, err
		}
	}
	return listing.Tips, nil
}

func (s cloneSite) FetchPull(ctx context.Context, number int) error {
	t, err := s.w.Target(ctx)
	if err != nil {
		return err
	}
	return s.w.Repo.FetchObjects(ctx, t.Remote, drive.PullRef(number))
}

func (s cloneSite) Review(ctx context.Context, assignment string) error {
	if err := s.w.CanReview(); err != nil {
		return err
	}
	if _, already := s.running.LoadOrStore(assignment, true); !already {
		s.waiting.Go(func() {
			s.turns <- struct{}{}
			ended, err := s.await(ctx, assignment)
			<-s.turns
			s.running.Delete(assignment)
			if ended || err != nil {
				s.Reviewed(err)
			}
		})
	}
	return nil
}

// await follows a review until it ends, or waits for a standing reviewer.
func (c *Clone) await(ctx context.Context, assignment string) (ended bool, err error) {
	w, err := workspace.Open(ctx, c.Dir, desk.Write)
	if err != nil {
		return false, err
	}
	defer w.Close()
	seated := make(chan time.Time, 1)
	err = w.Runner().Await(ctx, assignment, seated, func(p desk.Progress) {
		ended = p.Done
		if p.Awaited != nil && len(seated) == 0 {
			seated <- time.Time{}
		}
	})
	return ended, err
}

func (s cloneSite) Page(ctx context.Context, d gate.Decision) error {
	cfg, err := s.w.Config()
	if err != nil {
		return err
	}
	return s.w.Pager(ctx, cfg.Pages).Note(ctx, d)
}
