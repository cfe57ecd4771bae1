package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Stretch is the commits that Head has and the Excluded lack, with all that they bring.
type Stretch struct {
	Head     string
	Excluded []string
}

// Pruning says what the store can do without.
type Pruning struct {
	// History is on one of the user's refs, so the store can borrow its objects. Its Head may be empty.
	History Stretch
	// Spared stay, although History holds them.
	Spared []Stretch
	// Heads lead to the paths of the objects that stay, so that versions of one file are packed as differences.
	Heads []string
}

// fewPacks are not worth joining.
const fewPacks = 8

// Prune puts the kept objects in one pack, less those that the user's repository has in History. No object
// that can be read before is missing after, whatever runs meanwhile and wherever this is cut short.
func (s *Store) Prune(ctx context.Context, p Pruning) error {
	lock := flock.New(filepath.Join(s.gitDir, "repack.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	packs, stay, err := s.inventory(ctx)
	if err != nil {
		return err
	}
	all := len(stay)
	if err := s.dropHistory(ctx, p, stay); err != nil {
		return err
	}
	if len(stay) == all && len(packs) <= fewPacks {
		return nil
	}
	joined, err := s.packAnew(ctx, stay, p)
	if err != nil {
		return err
	}
	for _, pack := range packs {
		// Git stops looking at a pack when its index is gone, so that goes first.
		for _, suffix := range []string{".idx", ".pack", ".rev"} {
			if pack != joined {
				os.Remove(pack + suffix) // What stays is a second copy.
			}
		}
	}
	return nil
}

// inventory returns the packs' paths without a suffix, and the objects in them.
func (s *Store) inventory(ctx context.Context) (packs []string, objects map[string]bool, err error) {
	dir := filepath.Join(s.kept(), "pack")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, map[string]bool{}, err
	}
	objects = map[string]bool{}
	for _, entry := range entries {
		name, isIndex := strings.CutSuffix(entry.Name(), ".idx")
		if !isIndex || !strings.HasPrefix(name, "pack-") {
			continue
		}
		index, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, nil, err
		}
		// cat-file would pass over an index that it cannot read.
		note := func(line string) { objects[strings.Fields(line)[1]] = true }
		err = s.at().lines(ctx, index, note, "show-index", "--object-format="+s.format)
		if err := errors.Join(err, index.Close()); err != nil {
			return nil, nil, err
		}
		packs = append(packs, filepath.Join(dir, name))
	}
	return packs, objects, nil
}

// dropHistory takes out of stay the objects that the user's repository has in History, except the spared ones.
func (s *Store) dropHistory(ctx context.Context, p Pruning, stay map[string]bool) error {
	// A fetch can cut a shallow clone's history shorter.
	if p.History.Head == "" || s.Shallow() {
		return nil
	}
	dropped := map[string]bool{}
	// This walk does not see the store, so it lists only what the user's repository really has.
	theirs := s.at().with("GIT_OBJECT_DIRECTORY="+s.userObjects(), "GIT_ALTERNATE_OBJECT_DIRECTORIES=")
	err := theirs.walk(ctx, []string{p.History.Head}, p.History.Excluded, func(id, _ string) {
		if stay[id] {
			dropped[id] = true
			delete(stay, id)
		}
	})
	if err != nil {
		return err
	}
	spare := func(id, _ string) {
		if dropped[id] {
			stay[id] = true
		}
	}
	for _, spared := range p.Spared {
		if !dropped[spared.Head] {
			continue
		}
		if err := s.at().walk(ctx, []string{spared.Head}, spared.Excluded, spare); err != nil {
			return err
		}
	}
	return nil
}

// packAnew adds a verified pack of the objects, and returns its path without a suffix, or "" if there are none.
func (s *Store) packAnew(ctx context.Context, objects map[string]bool, p Pruning) (string, error) {
	if len(objects) == 0 {
		return "", nil
	}
	paths := map[string]string{}
	// Without the paths the pack is only larger.
	_ = s.at().walk(ctx, p.Heads, append(p.History.Excluded, p.History.Head), func(id, path string) {
		if objects[id] {
			paths[id] = " " + path
		}
	})
	var list strings.Builder
	for id := range objects {
		list.WriteString(id + paths[id] + "\n")
	}
	incoming, err := os.MkdirTemp(s.kept(), "tmp_incoming-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(incoming)
	at := s.at().with("GIT_OBJECT_DIRECTORY="+incoming, alternates(s.sources()...))
	id, err := at.feed(ctx, list.String(), "pack-objects", "--quiet", "--threads=1", "--delta-base-offset",
		filepath.Join(incoming, "pack"))
	if err != nil {
		return "", err
	}
	from, to := filepath.Join(incoming, "pack-"+id), filepath.Join(s.kept(), "pack", "pack-"+id)
	if _, err := at.run(ctx, "index-pack", "--verify", from+".pack"); err != nil {
		return "", err
	}
	if err := os.Rename(from+".pack", to+".pack"); err != nil {
		return "", err
	}
	return to, os.Rename(from+".idx", to+".idx")
}

// walk lists the objects that are there, of the commits less the excluded ones.
func (p execEnv) walk(ctx context.Context, commits, excluded []string, each func(id, path string)) error {
	return p.lines(ctx, strings.NewReader(revisions(commits, excluded)), func(line string) {
		id, path, _ := strings.Cut(line, " ")
		each(id, path)
	}, "rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin")
}

// RemoveLeftovers removes what processes that were killed before a time had begun to write.
func (s *Store) RemoveLeftovers(before time.Time) {
	for _, dir := range []string{s.kept(), filepath.Join(s.kept(), "pack")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			unfinished := strings.HasPrefix(entry.Name(), "tmp_") || strings.HasPrefix(entry.Name(), ".tmp-")
			if pack, ok := strings.CutSuffix(path, ".pack"); ok && !unfinished {
				_, err := os.Stat(pack + ".idx")
				unfinished = errors.Is(err, os.ErrNotExist)
			}
			if !unfinished {
				continue
			}
			info, err := entry.Info()
			if err != nil {
				continue
			}
			if info.ModTime().Before(before) {
				os.RemoveAll(path)
			}
		}
	}
}

// Lacks reports whether one of the commits, or of their ancestors outside the tip's history, is surely missing.
func (s *Store) Lacks(ctx context.Context, commits []string, tip string) bool {
	for _, id := range commits {
		present, err := s.Has(ctx, id)
		if err != nil {
			return false
		}
		if !present {
			return true
		}
	}
	_, err := s.at().feed(ctx, revisions(commits, []string{tip}), "rev-list", "--quiet", "--stdin")
	// Git exits with 128 for every fault, so only its words tell a missing commit. The pinned locale keeps them in English.
	failed, ok := errors.AsType[*Error](err)
	return ok && strings.Contains(failed.Stderr, "Could not read")
}
