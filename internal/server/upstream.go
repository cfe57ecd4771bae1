package server

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"seconder/internal/desk/ops"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

const (
	remoteTimeout = 20 * time.Second
	// fetchTimeout allows for the first fetch of a large repository.
	fetchTimeout = 10 * time.Minute
)

// project is what one process holds of a project: a mirror of its upstream, and a store with the packs
// that are in its ledger.
type project struct {
	settings
	dir    string
	ledger *ledger.Ledger
	mirror *git.Repo
	news   *news

	fetches singleflight.Group
	mu      sync.Mutex
	// tips say where the upstream's branches stood, as found by a fetch that began at seen.
	tips map[string]string
	seen time.Time

	syncing sync.Mutex
}

// open finds a project by its "name" or its "id". It reads the settings each time, since another server may have changed them.
func (s *Server) open(ctx context.Context, column, value string) (*project, error) {
	row, err := s.settings(ctx, column, value)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	was := s.projects[row.id]
	if was != nil && was.settings == row && was.hasMirror() {
		return was, nil
	}
	p := &project{settings: row, dir: filepath.Join(s.Cache, row.id+"-"+row.format), news: newNews()}
	if was != nil {
		p.news = was.news
	}
	p.ledger = s.db.Project(row.id, observer{server: s, project: p})
	if err := p.openMirror(); err != nil {
		return nil, fmt.Errorf("the server cannot write to its cache: %w", err)
	}
	s.projects[row.id] = p
	return p, nil
}

// hasMirror reports false once the cache has been deleted under a running process.
func (p *project) hasMirror() bool {
	_, err := os.Stat(filepath.Join(p.mirror.GitDir, "HEAD"))
	return err == nil
}

func (p *project) openMirror() error {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	mirror, err := git.OpenMirror(filepath.Join(p.dir, "upstream.git"), p.format)
	if err != nil {
		return err
	}
	p.mirror = mirror
	return nil
}

func (p *project) store() (*git.Store, error) {
	return p.mirror.OpenStore(filepath.Join(p.dir, "store.git"), true)
}

// branches returns the upstream's tips as they stood at a time or later. Callers share a fetch. One that began
// before that time may have missed a push, so it is followed by another.
func (p *project) branches(ctx context.Context, since time.Time) (map[string]string, error) {
	for {
		tips, seen := p.lastFetched()
		if tips != nil && !seen.Before(since) {
			return tips, nil
		}
		select {
		case <-ctx.Done():
			return nil, unavailable("the upstream of %s has not answered yet; try again, and if this goes on tell the server's admin", p.Name)
		case fetched := <-p.fetch():
			if fetched.Err != nil {
				return nil, unavailable("the server cannot fetch the upstream of %s, so nothing is admitted: %v", p.Name, fetched.Err)
			}
		}
	}
}

func (p *project) lastFetched() (tips map[string]string, seen time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tips, p.seen
}

// fetch joins the fetch under way, or starts one that outlives its caller.
func (p *project) fetch() <-chan singleflight.Result {
	return p.fetches.DoChan("upstream", func() (any, error) {
		began := time.Now()
		ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
		defer cancel()
		tips, err := p.mirror.Mirror(ctx, p.Upstream)
		if err != nil {
			return nil, err
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.tips, p.seen = tips, began
		return nil, nil
	})
}

// refresh starts a fetch if the tips are older than age, and does not wait for it.
func (p *project) refresh(age time.Duration) {
	_, seen := p.lastFetched()
	if time.Since(seen) > age {
		p.fetch()
	}
}

func unavailable(format string, args ...any) error {
	return &ops.Problem{Status: http.StatusServiceUnavailable, Detail: fmt.Sprintf(format, args...)}
}
