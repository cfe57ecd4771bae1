// Package answers reads people's answers on Telegram, and carries them out in this user's clones.
package answers

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"seconder/internal/clone/workspace"
	"seconder/internal/desk"
	"seconder/internal/desk/pager"
	"seconder/internal/sys/config"
)

// Listen carries out people's answers on Telegram: those that are waiting or, unless once is set,
// all until the context ends. It leaves a bot alone while another process of this user reads it.
func Listen(ctx context.Context, checkout string, once bool, failed func(error)) {
	cfg, err := config.Load()
	if err != nil {
		return // Whatever else the caller does reports a broken configuration.
	}
	var dir string
	projects := func(context.Context) ([]pager.Project, error) { return workspace.Enrolled(dir, cfg.Pages) }
	listeners := pager.Listeners(cfg.Pages, projects, failed)
	if len(listeners) == 0 {
		return
	}
	cannotRead := func(err error) { failed(fmt.Errorf("cannot read answers on Telegram: %w", err)) }
	w, err := workspace.Open(ctx, checkout, desk.Read)
	if err != nil {
		cannotRead(err)
		return
	}
	w.Enrol(cfg.Pages)
	dir, err = workspace.AnswersDir()
	if err := errors.Join(err, w.Close()); err != nil {
		cannotRead(err)
		return
	}
	if w.Local == nil {
		return // The clone's server reads the answers.
	}
	var group sync.WaitGroup
	for _, l := range listeners {
		group.Go(func() {
			lock := flock.New(filepath.Join(dir, l.Bot.Key()+".lock"))
			defer lock.Close()
			free, err := take(ctx, lock, !once)
			switch {
			case err != nil && ctx.Err() == nil:
				cannotRead(err)
			case free && once:
				l.Once(ctx)
			case free:
				l.Listen(ctx)
			}
		})
	}
	group.Wait()
}

// take reports whether it got a bot's lock. With wait, it stands by until the process that has the lock lets go.
func take(ctx context.Context, lock *flock.Flock, wait bool) (bool, error) {
	free, err := lock.TryLock()
	if err != nil {
		return false, err
	}
	if free || !wait {
		return free, nil
	}
	return lock.TryLockContext(ctx, time.Second)
}
