package server

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"seconder/internal/core/record"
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
	book   *ledger.Ledger
	mirror *git.Repo
	news   *news

	mu sync.Mutex
	// tips are the upstream's, from a fetch that began at seen. next is the one under way.
	tips map[string]string
	seen time.Time
	next *fetch

	syncing sync.Mutex
}

type fetch struct {
	began time.Time
	done  chan struct{}
	err   error
}

// open reads the settings each time, since another server may have changed them.
func (t *Server) open(ctx context.Context, column, value string) (*project, error) {
	s, err := t.settings(ctx, column, value)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	was := t.projects[s.id]
	if was != nil && was.settings == s {
		// The cache can be deleted under a running process.
		if _, err := os.Stat(filepath.Join(was.mirror.GitDir, "HEAD")); err == nil {
			return was, nil
		}
	}
	p := &project{settings: s, dir: filepath.Join(t.Cache, s.id+"-"+s.format), news: newNews()}
	if was != nil {
		p.news = was.news
	}
	p.book = t.db.Project(s.id, observer{t, p})
	if err = os.MkdirAll(p.dir, 0o700); err == nil {
		p.mirror, err = git.OpenMirror(filepath.Join(p.dir, "upstream.git"), s.format)
	}
	if err != nil {
		return nil, fmt.Errorf("the server cannot write to its cache: %w", err)
	}
	t.projects[s.id] = p
	return p, nil
}

func (p *project) store() (*git.Store, error) {
	return p.mirror.OpenStore(filepath.Join(p.dir, "store.git"), true)
}

// branches returns the upstream's tips as they stood at a time or later. Callers share a fetch.
func (p *project) branches(ctx context.Context, since time.Time) (map[string]string, error) {
	for {
		p.mu.Lock()
		if p.tips != nil && !p.seen.Before(since) {
			defer p.mu.Unlock()
			return p.tips, nil
		}
		f := p.fetching()
		p.mu.Unlock()
		select {
		case <-ctx.Done():
			return nil, unavailable("the upstream of %s has not answered yet; try again, and if this goes on tell the server's admin", p.Name)
		case <-f.done:
		}
		if f.err != nil {
			return nil, unavailable("the server cannot fetch the upstream of %s, so nothing is admitted: %v", p.Name, f.err)
		}
	}
}

// fetching returns the fetch under way, or starts one that outlives its caller. mu must be held.
func (p *project) fetching() *fetch {
	if p.next != nil {
		return p.next
	}
	f := &fetch{began: time.Now(), done: make(chan struct{})}
	p.next = f
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
		defer cancel()
		tips, err := p.mirror.Mirror(ctx, p.Upstream)
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.next, f.err = nil, err; err == nil {
			p.tips, p.seen = tips, f.began
		}
		close(f.done)
	}()
	return f
}

// refresh starts a fetch if the tips are older than age, and does not wait for it.
func (p *project) refresh(age time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.seen) > age {
		p.fetching()
	}
}

func unavailable(format string, args ...any) error {
	return &ops.Problem{Status: http.StatusServiceUnavailable, Detail: fmt.Sprintf(format, args...)}
}

// Share implements git.Sharer. The pack is in the ledger before any record that names its objects.
func (p *project) Share(ctx context.Context, pack []byte, needs []string) error {
	if len(pack) > git.MaxPack {
		return &git.LimitError{Limit: "96 MiB of packed objects"}
	}
	needs = slices.Compact(slices.DeleteFunc(slices.Clone(needs), func(id string) bool { return id == "" }))
	stored := &record.Pack{Meta: ledger.NewMeta("g"), Content: record.DigestOf(pack), Needs: needs}
	if err := p.book.Append(ctx, ledger.Guard{}, ledger.Entry{Record: stored, Texts: []string{string(pack)}}); err != nil {
		return err
	}
	return p.Sync(ctx)
}

// Seek implements git.Sharer.
func (p *project) Seek(ctx context.Context, found func() bool) error {
	asked := time.Now()
	if err := p.Sync(ctx); err != nil || found() {
		return err
	}
	_, err := p.branches(ctx, asked)
	found()
	return err
}

// Sync implements git.Sharer. A file names the last pack or order to forget that this machine has seen, by its
// id, which a database that was restored from a backup will not know.
func (p *project) Sync(ctx context.Context) error {
	p.syncing.Lock()
	defer p.syncing.Unlock()
	mark := filepath.Join(p.dir, "store.git", "last-pack")
	id, _ := os.ReadFile(mark)
	last, err := p.book.After(ctx, 0, 1, ledger.IDKey(string(id)))
	if err != nil {
		return err
	}
	var after int64
	if len(last) > 0 {
		after = last[0].Header().Seq
	}
	store, err := p.store()
	if err != nil {
		return err
	}
	defer store.Close()
	for began := time.Now(); ; {
		found, err := p.book.After(ctx, after, 100, ledger.KindKey(&record.Pack{}), ledger.KindKey(&record.Forgetting{}))
		if len(found) == 0 {
			return err
		}
		for _, r := range found {
			switch r := r.(type) {
			case *record.Pack:
				err = p.install(ctx, store, r, began)
			case *record.Forgetting:
				err = p.erase(ctx, store, r)
			}
			if err != nil {
				return err
			}
			if err := renameio.WriteFile(mark, []byte(r.Header().ID), 0o644); err != nil {
				return err
			}
		}
		after = found[len(found)-1].Header().Seq
	}
}

func (p *project) install(ctx context.Context, store *git.Store, pack *record.Pack, began time.Time) error {
	// All that it had was forgotten.
	if pack.Content == "" {
		return nil
	}
	for _, id := range pack.Needs {
		if present, _ := store.Has(ctx, id); !present {
			if _, err := p.branches(ctx, began); err != nil {
				return err
			}
		}
	}
	content, err := p.book.Text(ctx, pack.Content)
	if err != nil {
		return err
	}
	return store.Install(ctx, strings.NewReader(content))
}
