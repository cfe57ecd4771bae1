package server

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// Share implements git.Sharer. The pack is in the ledger before any record that names its objects.
func (p *project) Share(ctx context.Context, pack []byte, needs []string) error {
	if len(pack) > git.MaxPack {
		return &git.LimitError{Limit: "96 MiB of packed objects"}
	}
	needs = slices.Compact(slices.DeleteFunc(slices.Clone(needs), func(id string) bool { return id == "" }))
	stored := &record.Pack{Meta: ledger.NewMeta("g"), Content: record.DigestOf(pack), Needs: needs}
	if err := p.ledger.Append(ctx, ledger.Guard{}, ledger.Entry{Record: stored, Texts: []string{string(pack)}}); err != nil {
		return err
	}
	return p.Sync(ctx)
}

// Seek implements git.Sharer.
func (p *project) Seek(ctx context.Context, found func() bool) error {
	asked := time.Now()
	if err := p.Sync(ctx); err != nil {
		return err
	}
	if found() {
		return nil
	}
	_, err := p.branches(ctx, asked)
	found()
	return err
}

// Sync implements git.Sharer. A file has the id of the last pack or order to forget that this machine has seen.
// A database that was restored from an older backup does not know that id, and is then read from its start.
func (p *project) Sync(ctx context.Context) error {
	p.syncing.Lock()
	defer p.syncing.Unlock()
	mark := filepath.Join(p.dir, "store.git", "last-pack")
	id, _ := os.ReadFile(mark)
	last, err := p.ledger.After(ctx, 0, 1, ledger.IDKey(string(id)))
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
	began := time.Now()
	for {
		found, err := p.ledger.After(ctx, after, 100, ledger.KindKey(&record.Pack{}), ledger.KindKey(&record.Forgetting{}))
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return nil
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
	// All that the pack had was forgotten.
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
	content, err := p.ledger.Text(ctx, pack.Content)
	if err != nil {
		return err
	}
	return store.Install(ctx, strings.NewReader(content))
}
