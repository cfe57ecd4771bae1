package objection

import (
	"slices"

	"seconder/internal/patch"
	"seconder/internal/record"
)

// Target is the tree that a change is made on.
type Target interface {
	// Read returns a file's content, or "" if there is no such file.
	Read(path string) string
	// Has reports whether there is such a file.
	Has(path string) bool
}

// Change is a change that objections may bear on. It remembers what it has read, so use it from one goroutine.
type Change struct {
	// Origins say where the change was made, and by whom.
	Origins []Origin

	target Target
	edits  record.Edits
	texts  map[record.Line]string
	// byName finds files by their old and new names, and byLine by a line in their edits or around them.
	byName map[record.Path][]*file
	byLine map[record.Line][]*file
}

// file is one file of a Change.
type file struct {
	record.FileEdits
	target Target
	// added and removed give the edit that has a line.
	added, removed map[record.Line]changedLine

	base, result *text
	// resultSpans has each edit's place in result.
	resultSpans []span
}

type changedLine struct {
	weight record.Weight
	// edit is an index in the file's edits.
	edit int
}

// NewChange takes the same patches as Fingerprint.
func NewChange(files, passing []patch.File, target Target) *Change {
	c := &Change{target: target, byName: map[record.Path][]*file{}, byLine: map[record.Line][]*file{}}
	c.edits, c.texts = fingerprint(files, passing)
	for _, edits := range c.edits.Files {
		f := &file{FileEdits: edits, target: target, added: map[record.Line]changedLine{}, removed: map[record.Line]changedLine{}}
		for _, name := range names(edits) {
			c.byName[name] = append(c.byName[name], f)
		}
		for i, e := range edits.Edits {
			for _, line := range e.Added {
				f.added[line.Hash()] = changedLine{line.Weight(), i}
			}
			for _, line := range e.Removed {
				f.removed[line.Hash()] = changedLine{line.Weight(), i}
			}
			for _, line := range landmarks(e) {
				if known := c.byLine[line.Hash()]; len(known) == 0 || known[len(known)-1] != f {
					c.byLine[line.Hash()] = append(known, f)
				}
			}
		}
	}
	return c
}

// landmarks returns the lines by which an edit can be known in a file of another name.
func landmarks(e record.Edit) record.Lines {
	var found record.Lines
	for _, line := range slices.Concat(e.Added, e.Above, e.Below) {
		if line.Weight() >= record.Telling {
			found = append(found, line)
		}
	}
	// A removed line that is replaced is plain, and still says where the edit is.
	for _, line := range e.Removed {
		if line.Weight() >= record.Plain {
			found = append(found, line)
		}
	}
	return found
}

func names(f record.FileEdits) []record.Path {
	if f.From == "" {
		return []record.Path{f.Path}
	}
	return []record.Path{f.Path, f.From}
}

// oldName is the name that the file has before its change.
func oldName(f record.FileEdits) string {
	if f.From != "" {
		return string(f.From)
	}
	return string(f.Path)
}

func (f *file) before() *text {
	if f.base == nil {
		f.base = readText(f.target.Read(oldName(f.FileEdits)))
	}
	return f.base
}

func (f *file) after() *text {
	if f.result == nil {
		f.result, f.resultSpans = f.before().after(f.Edits)
	}
	return f.result
}

// editsAt returns the file's edits at the place of another change's edit.
func (f *file) editsAt(theirs record.Edit) []record.Edit {
	isNear := f.nearTo(theirs)
	var found []record.Edit
	for i, e := range f.Edits {
		if e.Header == theirs.Header && (e.Header || isNear(i)) {
			found = append(found, e)
		}
	}
	return found
}

// nearTo returns a test of whether one of the file's edits is at the place of another change's edit.
func (f *file) nearTo(theirs record.Edit) func(index int) bool {
	if theirs.Header {
		return nil
	}
	before := f.before().locate(theirs, theirs.Removed)
	if !before.intact() {
		// Their edit may have been made on top of lines that this change brings too.
		after := f.after().locate(theirs, theirs.Removed)
		if after.intact() {
			return func(int) bool { return false }
		}
		if made := f.after().locate(theirs, theirs.Added); made.likerThan(after) {
			after = made
		}
		if after.found() && after.likerThan(before) {
			return func(i int) bool { return after.near(f.resultSpans[i]) }
		}
	}
	return func(i int) bool {
		e := f.Edits[i]
		return before.found() && before.near(span{e.At, e.At + len(e.Removed)})
	}
}

// counterparts returns the change's files that are one of an objection's files, under whatever name.
func (c *Change) counterparts(theirs record.FileEdits) []*file {
	var same, others []*file
	for _, name := range names(theirs) {
		same = appendNew(same, c.byName[name]...)
	}
	for _, e := range theirs.Edits {
		for _, line := range landmarks(e) {
			others = appendNew(others, c.byLine[line.Hash()]...)
		}
	}
	for _, f := range others {
		if slices.Contains(same, f) {
			continue
		}
		if f.hasMostOf(theirs) || (!theirs.Created && !c.target.Has(oldName(theirs)) && f.hasSurroundingsOf(theirs)) {
			same = append(same, f)
		}
	}
	return same
}

func appendNew(files []*file, more ...*file) []*file {
	for _, f := range more {
		if !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	return files
}

// hasMostOf reports whether the file gets most of the telling lines that another change gives to one file.
// Comments alone do not count where there is code, since two new files can open with the same notice.
func (f *file) hasMostOf(theirs record.FileEdits) bool {
	var all, shared int
	var heaviest, heaviestShared record.Weight
	for _, e := range theirs.Edits {
		for _, line := range e.Added {
			if line.Weight() < record.Telling {
				continue
			}
			all, heaviest = all+1, max(heaviest, line.Weight())
			if f.added[line.Hash()].weight >= record.Telling {
				shared, heaviestShared = shared+1, max(heaviestShared, line.Weight())
			}
		}
	}
	bothNew := theirs.Created && f.Created
	return 2*shared > all && (heaviestShared == record.Distinct || (bothNew && heaviestShared == heaviest))
}

// hasSurroundingsOf reports whether the file reads as another change's file did around one of its edits.
func (f *file) hasSurroundingsOf(theirs record.FileEdits) bool {
	return slices.ContainsFunc(theirs.Edits, func(e record.Edit) bool {
		if e.Header {
			return false
		}
		// A file that both changes' first commits create is in no target.
		in := f.before()
		if f.Created {
			in = f.after()
		}
		at := in.locate(e, e.Removed)
		return at.found() && 3*at.score >= 2*at.most
	})
}
