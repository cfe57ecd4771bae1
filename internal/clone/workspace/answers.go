package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/pager"
	"seconder/internal/sys/config"
)

// answersDir has a lock for each Telegram bot, and a link to each clone that has paged through one.
// So whichever process reads a bot can carry out the answers for all of this user's clones.
func answersDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "seconder", "telegram")
	return dir, os.MkdirAll(dir, 0o700)
}

// enrol may fail, since an answer that finds no clone gets a reply that says so.
func (w *Workspace) enrol(people []config.Person) {
	if !slices.ContainsFunc(people, func(p config.Person) bool { return p.Telegram != nil }) {
		return
	}
	if dir, err := answersDir(); err == nil {
		_ = os.Symlink(w.Repo.CommonDir, filepath.Join(dir, string(record.DigestOf([]byte(w.Repo.CommonDir))[:16])+".clone"))
	}
}

func enrolled(dir string, people []config.Person) (places []pager.Project, err error) {
	entries, err := os.ReadDir(dir)
	var seen []string
	for _, entry := range entries {
		clone, gone := filepath.EvalSymlinks(filepath.Join(dir, entry.Name()))
		if _, err := os.Stat(ledgerFile(clone)); gone != nil || err != nil || slices.Contains(seen, clone) {
			continue
		}
		seen = append(seen, clone)
		places = append(places, pager.Project{Name: cloneName(clone), Visit: func(ctx context.Context, do func(pager.Pager) error) error {
			w, err := Open(ctx, homeOf(clone), desk.Write)
			if err != nil {
				return err
			}
			defer w.Close()
			if err := w.Writable(); err != nil || w.Local == nil {
				return err
			}
			return do(w.Pager(ctx, people))
		}})
	}
	return places, err
}

// Listen carries out people's answers on Telegram: those that are waiting or, unless once is set,
// all until the context ends. It leaves a bot to any other process of this user's that reads it.
func Listen(ctx context.Context, checkout string, once bool, failed func(error)) {
	cfg, err := config.Load()
	if err != nil {
		return // Whatever else the caller does reports that.
	}
	var dir string
	listeners := pager.Listeners(cfg.Pages, func(context.Context) ([]pager.Project, error) { return enrolled(dir, cfg.Pages) }, failed)
	if len(listeners) == 0 {
		return
	}
	w, err := Open(ctx, checkout, desk.Read)
	if err == nil {
		w.enrol(cfg.Pages)
		dir, err = answersDir()
		err = errors.Join(err, w.Close())
	}
	if err != nil {
		failed(fmt.Errorf("cannot read answers on Telegram: %w", err))
		return
	} else if w.Local == nil {
		return // Its server does.
	}
	var group sync.WaitGroup
	for _, l := range listeners {
		group.Go(func() {
			lock := flock.New(filepath.Join(dir, l.Bot.Key()+".lock"))
			defer lock.Close()
			free, err := lock.TryLock()
			if !once && !free && err == nil {
				free, err = lock.TryLockContext(ctx, time.Second)
			}
			switch {
			case err != nil && ctx.Err() == nil:
				failed(fmt.Errorf("cannot read answers on Telegram: %w", err))
			case free && once:
				l.Once(ctx)
			case free:
				l.Listen(ctx)
			}
		})
	}
	group.Wait()
}
