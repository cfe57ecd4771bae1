package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Objects is a set of object ids.
type Objects map[string]bool

// Kept returns the objects of which the store has copies of its own.
func (s *Store) Kept(ctx context.Context) (Objects, error) {
	_, objects, err := s.inventory(ctx)
	return objects, err
}

// Reached returns those of the kept objects that the commits bring, and the excluded commits lack.
func (s *Store) Reached(ctx context.Context, kept Objects, commits, excluded []string) (Objects, error) {
	reached := Objects{}
	note := func(id, _ string) {
		if kept[id] {
			reached[id] = true
		}
	}
	err := s.at().walk(ctx, commits, excluded, note)
	if exitCode(err) <= 0 {
		return reached, err
	}
	// Git gives up at a missing parent, as after the target was rewritten. The kept commits are then followed from here.
	found := Objects{}
	for next := slices.Clone(commits); len(next) > 0; next = next[1:] {
		id := next[0]
		if !kept[id] || found[id] || slices.Contains(excluded, id) {
			continue
		}
		commit, err := s.Commit(ctx, id)
		if err != nil {
			return nil, err
		}
		found[id], reached[id] = true, true
		next = append(next, commit.Parents...)
	}
	var trees []string
	for id := range found {
		trees = append(trees, id+"^{tree}")
	}
	return reached, s.at().walk(ctx, trees, nil, note)
}

// Erase removes the store's copies of some objects, and what killed processes have left in it. Wherever
// it is cut short no other object is lost, and a second call finishes the work.
func (s *Store) Erase(ctx context.Context, ids []string) error {
	began := time.Now()
	lock := flock.New(filepath.Join(s.gitDir, "repack.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	defer s.RemoveLeftovers(began)
	packs, stay, err := s.inventory(ctx)
	if err != nil {
		return err
	}
	all := len(stay)
	for _, id := range ids {
		delete(stay, id)
	}
	if len(stay) == all {
		return nil
	}
	joined, err := s.packAnew(ctx, stay, Pruning{})
	if err != nil {
		return err
	}
	for _, pack := range packs {
		if pack == joined {
			continue
		}
		// Git stops looking at a pack when its index is gone, so that goes first.
		for _, suffix := range []string{".idx", ".pack", ".rev"} {
			if err := os.Remove(pack + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// Without returns a pack less some objects. That is the same pack if it has none of them, and empty if it has no others.
func (s *Store) Without(ctx context.Context, pack string, erased Objects) (string, error) {
	dir, err := os.MkdirTemp(s.kept(), "tmp_incoming-")
	if err != nil {
		return "", fmt.Errorf("write to the gate's store: %w", err)
	}
	defer os.RemoveAll(dir)
	if err := os.Mkdir(filepath.Join(dir, "pack"), 0o700); err != nil {
		return "", err
	}
	alone := s.at().with("GIT_OBJECT_DIRECTORY="+dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES=")
	if err := alone.stream(ctx, strings.NewReader(pack), io.Discard, "index-pack", "--stdin"); err != nil {
		return "", err
	}
	stay, all := Objects{}, 0
	err = alone.lines(ctx, nil, func(id string) {
		all++
		if !erased[id] {
			stay[id] = true
		}
	}, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
	if err != nil {
		return "", err
	}
	if len(stay) == 0 {
		return "", nil
	}
	if len(stay) == all {
		return pack, nil
	}
	var smaller strings.Builder
	list := strings.Join(slices.Sorted(maps.Keys(stay)), "\n") + "\n"
	err = alone.stream(ctx, strings.NewReader(list), &smaller, "pack-objects", "--stdout", "--quiet")
	return smaller.String(), err
}
