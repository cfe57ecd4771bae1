package objection

import (
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// changedFile is one file of a patch, with what its header says.
type changedFile struct {
	path string
	// from is set once the file is known to have been renamed.
	from             string
	created, deleted bool
	binary, fleeting bool
	// mode is set when a file that stays gets another.
	mode         string
	oldID, newID string
	hunks        []patch.Hunk
}

func readFiles(files []patch.File) []changedFile {
	read := make([]changedFile, len(files))
	for i, f := range files {
		read[i] = readFile(f)
	}
	return read
}

func readFile(f patch.File) changedFile {
	c := changedFile{path: f.Path, binary: f.Binary, fleeting: f.Fleeting, hunks: f.Hunks()}
	// Git puts a mark before every line of content, so only a header starts a line with these words.
	for line := range strings.Lines(f.Text) {
		line = strings.TrimSuffix(line, "\n")
		if mode, ok := strings.CutPrefix(line, "new mode "); ok {
			c.mode = mode
		} else if mode, ok := strings.CutPrefix(line, "new file mode "); ok && c.deleted {
			// A file that becomes a link is printed as a deletion and a creation.
			c.deleted, c.mode = false, mode
		} else if ok {
			c.created = true
		} else if strings.HasPrefix(line, "deleted file mode ") {
			c.deleted = true
		} else if ids, ok := strings.CutPrefix(line, "index "); ok {
			ids, _, _ = strings.Cut(ids, " ")
			c.oldID, c.newID, _ = strings.Cut(ids, "..")
		}
	}
	return c
}

// content returns the text of a file that is created or deleted, which its patch has in full.
func (c changedFile) content() []byte {
	var text []byte
	for _, hunk := range c.hunks {
		for _, line := range hunk.Lines {
			text = append(append(text, line.Text...), '\n')
		}
	}
	return text
}

func (c changedFile) lines() lineSet {
	set := lineSet{}
	for _, hunk := range c.hunks {
		for _, line := range hunk.Lines {
			set.add(hash(line.Text))
		}
	}
	return set
}

// findMoves joins each created file to the deleted one that it is most like, if it is like any.
// The file's edits are then what differs between the two.
func findMoves(files []changedFile) []changedFile {
	gone := departures{files: files, byID: map[string][]int{}, byLine: map[record.Line][]int{}, sizes: map[int]int{}, taken: map[int]bool{}}
	for i, f := range files {
		if f.deleted {
			gone.add(i)
		}
	}
	for i, f := range files {
		if !f.created || len(gone.sizes) == 0 {
			continue
		}
		source, found := gone.likest(f)
		if !found {
			continue
		}
		gone.taken[source] = true
		was := files[source]
		difference := patch.File{Text: string(diff.Diff("old", was.content(), "new", f.content()))}
		files[i] = changedFile{path: f.path, from: was.path, binary: f.binary, oldID: was.oldID, newID: f.newID, hunks: difference.Hunks()}
	}
	var left []changedFile
	for i, f := range files {
		if !gone.taken[i] {
			left = append(left, f)
		}
	}
	return left
}

// departures finds a change's deleted files by their content. Each is known by its index in files.
type departures struct {
	files  []changedFile
	byID   map[string][]int
	byLine map[record.Line][]int
	// sizes counts each one's different lines.
	sizes map[int]int
	taken map[int]bool
}

func (d departures) add(i int) {
	// A line that is in many files tells none of them apart, and would make the search quadratic.
	const mostFiles = 16
	f := d.files[i]
	lines := f.lines()
	d.byID[f.oldID], d.sizes[i] = append(d.byID[f.oldID], i), len(lines)
	for line := range lines {
		if len(d.byLine[line]) < mostFiles {
			d.byLine[line] = append(d.byLine[line], i)
		}
	}
}

// likest returns the deleted file with the same content, or else the one with which f shares over half of the lines of both.
func (d departures) likest(f changedFile) (best int, found bool) {
	if at := slices.IndexFunc(d.byID[f.newID], func(i int) bool { return !d.taken[i] }); at >= 0 {
		return d.byID[f.newID][at], true
	}
	lines, shared := f.lines(), map[int]int{}
	for line := range lines {
		for _, i := range d.byLine[line] {
			shared[i]++
		}
	}
	for i, count := range shared {
		if d.taken[i] || 4*count <= len(lines)+d.sizes[i] {
			continue
		}
		if !found || count > shared[best] || (count == shared[best] && i < best) {
			best, found = i, true
		}
	}
	return best, found
}
