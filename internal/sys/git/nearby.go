package git

import (
	"context"
	"iter"
	"path"
	"slices"
)

// Nearby yields the content of some paths in a tree, and then of the other files with the same extensions, nearest first.
// It stops at 8 MB or 3,000 files, so that its cost does not grow with the repository. It skips what it cannot read.
func (s *Store) Nearby(ctx context.Context, tree string, paths []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		w := nearbyWalk{store: s, yield: yield, room: 8 << 20, reads: 3000, seen: map[string]bool{}}
		var folders []string
		for _, name := range paths {
			w.extensions = append(w.extensions, path.Ext(name))
			file, _ := s.Lookup(ctx, tree, name) // A path that cannot be read has no mode, and is skipped.
			if !w.file(ctx, file.Mode, file.ID) {
				return
			}
			folder, _ := s.Lookup(ctx, tree, path.Dir(name))
			if folder.Mode == ModeFolder {
				folders = append(folders, folder.ID)
			}
		}
		w.folders(ctx, append(folders, tree))
	}
}

type nearbyWalk struct {
	store      *Store
	yield      func(string) bool
	extensions []string
	// room is in bytes, and reads counts folders as well as files.
	room, reads int
	seen        map[string]bool
}

// folders goes through the trees, and then those in them, level by level.
func (w *nearbyWalk) folders(ctx context.Context, queue []string) {
	for ; len(queue) > 0 && w.reads > 0; queue = queue[1:] {
		if w.seen[queue[0]] {
			continue
		}
		w.seen[queue[0]] = true
		w.reads--
		entries, _ := w.store.tree(ctx, queue[0]) // A folder that cannot be read is skipped.
		for _, entry := range entries {
			if entry.Mode == ModeFolder {
				queue = append(queue, entry.ID)
			} else if slices.Contains(w.extensions, path.Ext(entry.name)) && !w.file(ctx, entry.Mode, entry.ID) {
				return
			}
		}
	}
}

// file yields one file, and reports whether the walk goes on.
func (w *nearbyWalk) file(ctx context.Context, mode, id string) bool {
	const largest = 1 << 20
	if w.seen[id] || (mode != ModeFile && mode != ModeExecutable) {
		return true
	}
	w.seen[id] = true
	found, err := w.store.read(ctx, id, largest)
	if err != nil {
		return true
	}
	w.room -= int(found.size)
	w.reads--
	return w.yield(found.content) && w.room > 0 && w.reads > 0
}
