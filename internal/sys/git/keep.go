package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// maxPacks is how many packs the store collects before it joins them. Each slows every git process.
const maxPacks = 32

// Keep copies the commits and what they bring into the store, except what the excluded commits
// already have. The copies are hashed afresh, and outlive the author's garbage collection.
func (s *Store) Keep(ctx context.Context, commits, excluded []string) error {
	if s.transient {
		return errors.New("the gate's store was opened only for reading")
	}
	incoming, err := os.MkdirTemp(s.kept(), "tmp_incoming-")
	if err != nil {
		return fmt.Errorf("write to the gate's store: %w", err)
	}
	defer os.RemoveAll(incoming)

	name, err := s.pack(ctx, incoming, revisions(commits, excluded))
	if err != nil {
		return fmt.Errorf("store the change's objects: %w; check that the disk has room, and the repository with git fsck", err)
	}
	if name == "" {
		return nil
	}
	if s.Shared != nil {
		pack, err := os.ReadFile(filepath.Join(incoming, name+".pack"))
		if err != nil {
			return err
		}
		return s.Shared.Share(ctx, pack, excluded)
	}
	// Git sees a pack once its index is there, so that goes last.
	for _, file := range []string{name + ".pack", name + ".idx"} {
		if err := os.Rename(filepath.Join(incoming, file), filepath.Join(s.kept(), "pack", file)); err != nil {
			return fmt.Errorf("write to the gate's store: %w", err)
		}
	}
	s.joinPacks(ctx)
	return nil
}

// pack writes a verified pack into dir and returns its name, or "" when there is nothing to pack.
func (s *Store) pack(ctx context.Context, dir, revisions string) (string, error) {
	sources := s.sources()
	if s.scratch != "" {
		sources = append(sources, filepath.Join(s.scratch, "objects"))
	}
	at := s.at().with("GIT_OBJECT_DIRECTORY="+dir, alternates(sources...))
	id, err := at.feed(ctx, revisions, "pack-objects", "--revs", "--non-empty", "--quiet", "--window=0", "--compression=1",
		filepath.Join(dir, "pack"))
	if err != nil {
		return "", err
	}
	if id == "" {
		return "", nil
	}
	// pack-objects takes an object's name on trust. This fails if the content has another.
	_, err = at.run(ctx, "index-pack", "--verify", filepath.Join(dir, "pack-"+id+".pack"))
	return "pack-" + id, err
}

// joinPacks is housekeeping: when it fails nothing is lost, and the next Keep tries again.
func (s *Store) joinPacks(ctx context.Context) {
	entries, _ := os.ReadDir(filepath.Join(s.kept(), "pack"))
	packs := 0
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".pack") {
			packs++
		}
	}
	if packs <= maxPacks {
		return
	}
	lock := flock.New(filepath.Join(s.gitDir, "repack.lock"))
	if free, _ := lock.TryLock(); !free {
		return
	}
	defer lock.Close()
	// No ref leads to the kept objects. Only a geometric repack keeps them regardless.
	at := execEnv{dir: s.gitDir, env: pinned()}.with("GIT_DIR=" + s.gitDir)
	_, _ = at.run(ctx, "repack", "--geometric=2", "-d", "-n", "-q", "--no-write-bitmap-index")
}
