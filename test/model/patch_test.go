package model

import (
	"maps"
	"slices"
	"strings"
)

// shownFrom returns each commit after which the rest of the work is what a patch shows.
// There can be several, since a patch does not show what is in a binary file.
func shownFrom(w *work, patch string) (starts []int) {
	shown := linesByPath(patch)
	for start := range w.last() {
		// A merge has no edits of its own, and the commits before it do not stand on the target.
		if !w.commits[start].behind && shows(shown, w, start) {
			starts = append(starts, start)
		}
	}
	return starts
}

// linesByPath counts how often a patch adds each line to each file, less how often it removes it.
func linesByPath(patch string) map[string]map[string]int {
	files := map[string]map[string]int{}
	var lines map[string]int
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			_, path, _ := strings.Cut(strings.TrimSpace(line), " b/")
			lines = map[string]int{}
			files[path] = lines
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		case strings.HasPrefix(line, "+"):
			lines[line[1:]]++
		case strings.HasPrefix(line, "-"):
			lines[line[1:]]--
		}
	}
	delete(files, binaryFile)
	return files
}

// shows reports whether the counts are those of the commits after start. Beside them may be files that only pass through those commits.
func shows(shown map[string]map[string]int, w *work, start int) bool {
	before, after := w.tree(start).files(""), w.head().files("")
	for _, path := range allPaths() {
		_, isShown := shown[path]
		switch {
		case path == binaryFile:
		case before[path] != after[path]:
			if !isShown || !accountsFor(shown[path], before[path], after[path]) {
				return false
			}
		case isShown:
			if !slices.ContainsFunc(w.commits[start:], func(c commit) bool { return c.tree.files("")[path] != after[path] }) {
				return false
			}
		}
	}
	return true
}

func accountsFor(shown map[string]int, before, after string) bool {
	left := maps.Clone(shown)
	for line := range strings.Lines(before) {
		left[line]++
	}
	for line := range strings.Lines(after) {
		left[line]--
	}
	maps.DeleteFunc(left, func(_ string, count int) bool { return count == 0 })
	return len(left) == 0
}
