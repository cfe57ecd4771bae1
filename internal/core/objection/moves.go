package objection

import (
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
	// mode is the new mode of a file that stays and gets another.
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
		c.readHeader(strings.TrimSuffix(line, "\n"))
	}
	return c
}

// readHeader notes what a line of the patch says about the file, if it is a line of the header.
func (c *changedFile) readHeader(line string) {
	if mode, ok := strings.CutPrefix(line, "new mode "); ok {
		c.mode = mode
	}
	if mode, ok := strings.CutPrefix(line, "new file mode "); ok {
		if c.deleted {
			// A file that becomes a link is printed as a deletion and a creation.
			c.deleted = false
			c.mode = mode
		} else {
			c.created = true
		}
	}
	if strings.HasPrefix(line, "deleted file mode ") {
		c.deleted = true
	}
	if ids, ok := strings.CutPrefix(line, "index "); ok {
		ids, _, _ = strings.Cut(ids, " ")
		c.oldID, c.newID, _ = strings.Cut(ids, "..")
	}
}

// content returns the text of a file that is created or deleted, which its patch has in full.
func (c *changedFile) content() []byte {
	var text []byte
	for _, hunk := range c.hunks {
		for _, line := range hunk.Lines {
			text = append(text, line.Text...)
			text = append(text, '\n')
		}
	}
	return text
}

func (c *changedFile) lines() lineSet {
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
	gone := departures{
		files:  files,
		byID:   map[string][]int{},
		byLine: map[record.Line][]int{},
		sizes:  map[int]int{},
		taken:  map[int]bool{},
	}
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
		files[i] = changedFile{
			path:   f.path,
			from:   was.path,
			binary: f.binary,
			oldID:  was.oldID,
			newID:  f.newID,
			hunks:  difference.Hunks(),
		}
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
	// sizes counts the different lines of each file.
	sizes map[int]int
	// taken marks the files that a created file has been joined to.
	taken map[int]bool
}

func (d departures) add(i int) {
	// A line that is in many files tells none of them apart, and would make the search quadratic.
	const mostFiles = 16
	f := d.files[i]
	lines := f.lines()
	d.byID[f.oldID] = append(d.byID[f.oldID], i)
	d.sizes[i] = len(lines)
	for line := range lines {
		if len(d.byLine[line]) < mostFiles {
			d.byLine[line] = append(d.byLine[line], i)
		}
	}
}

// likest returns the deleted file that has the same content as f, or else the one with which f shares over
// half of the lines of both.
func (d departures) likest(f changedFile) (best int, found bool) {
	for _, i := range d.byID[f.newID] {
		if !d.taken[i] {
			return i, true
		}
	}
	lines := f.lines()
	shared := map[int]int{}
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
