package objection

import (
	"iter"
	"slices"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// Target is the tree that a change is made on.
type Target interface {
	// Read returns a file's content, or "" if there is no such file.
	Read(path string) string
	// Has reports whether there is such a file.
	Has(path string) bool
	// Nearby yields the content of some files, and then of as many others of their kinds as is worth reading.
	Nearby(paths []string) iter.Seq[string]
}

// Change is a change that objections may bear on. It remembers what it has read, so use it from one goroutine.
type Change struct {
	// Origins say where the change was made, and by whom.
	Origins []Origin

	target Target
	edits  record.Edits
	// least is the weight from which the change's lines count.
	least record.Weight
	// texts has the text of each changed line, by its hash.
	texts map[record.Line]string
	// byName finds files by their old and new names, and byLine by a line in their edits or around them.
	byName map[record.Path][]*file
	byLine map[record.Line][]*file
	// familiar has the answers that isFamiliar has given.
	familiar map[record.Line]bool
}

// file is one file of a Change.
type file struct {
	record.FileEdits
	target Target
	// added and removed give the weights of its changed lines.
	added, removed map[record.Line]record.Weight

	base, result *text
	// resultSpans has each edit's place in result.
	resultSpans []span
}

// NewChange returns a change that is made on target. It takes the same patches as Fingerprint.
func NewChange(files, transient []patch.File, target Target) *Change {
	c := &Change{
		target:   target,
		byName:   map[record.Path][]*file{},
		byLine:   map[record.Line][]*file{},
		familiar: map[record.Line]bool{},
	}
	c.edits, c.texts = fingerprint(files, transient)
	c.least = leastWeight(c.edits)
	for _, edits := range c.edits.Files {
		f := &file{
			FileEdits: edits,
			target:    target,
			added:     map[record.Line]record.Weight{},
			removed:   map[record.Line]record.Weight{},
		}
		for _, name := range names(edits) {
			c.byName[name] = append(c.byName[name], f)
		}
		for _, e := range edits.Edits {
			for _, line := range e.Added {
				f.added[line.Hash()] = line.Weight()
			}
			for _, line := range e.Removed {
				f.removed[line.Hash()] = line.Weight()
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

// Net returns the change's fingerprint, without what only passes through its commits.
func (c *Change) Net() []record.FileEdits {
	return slices.DeleteFunc(slices.Clone(c.edits.Files), func(f record.FileEdits) bool { return f.Transient })
}

// isFamiliar reports whether the target has by now a line that the change adds. The likeliest place is the file that
// an objection added it to. One search answers for all of the change's lines that it meets on its way.
func (c *Change) isFamiliar(line record.Line, theirs record.Path, ours *file) bool {
	if known, asked := c.familiar[line]; asked {
		return known
	}
	for content := range c.target.Nearby([]string{oldName(ours.FileEdits), string(theirs)}) {
		for text := range strings.Lines(content) {
			if found := hash(text); c.texts[found] != "" {
				c.familiar[found] = true
			}
		}
		if c.familiar[line] {
			return true
		}
	}
	// The whole search has been made, so the file's other lines are not there either.
	for added := range ours.added {
		if !c.familiar[added] {
			c.familiar[added] = false
		}
	}
	return false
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

// names returns the file's name, and its old name if the change renames it.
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

// before returns the file as the target has it.
func (f *file) before() *text {
	if f.base == nil {
		f.base = readText(f.target.Read(oldName(f.FileEdits)))
	}
	return f.base
}

// after returns the file as the change leaves it.
func (f *file) after() *text {
	if f.result == nil {
		f.result, f.resultSpans = f.before().after(f.Edits)
	}
	return f.result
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
		if f.hasMostOf(theirs) {
			same = append(same, f)
			continue
		}
		// The target may have renamed the objection's file since.
		isGone := !theirs.Created && !c.target.Has(oldName(theirs))
		if isGone && f.hasSurroundingsOf(theirs) {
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
			all++
			heaviest = max(heaviest, line.Weight())
			if f.added[line.Hash()] >= record.Telling {
				shared++
				heaviestShared = max(heaviestShared, line.Weight())
			}
		}
	}
	bothNew := theirs.Created && f.Created
	return 2*shared > all && (heaviestShared == record.Distinct || (bothNew && heaviestShared == heaviest))
}

// hasSurroundingsOf reports whether the file reads as another change's file did around one of its edits.
func (f *file) hasSurroundingsOf(theirs record.FileEdits) bool {
	return slices.ContainsFunc(theirs.Edits, func(e record.Edit) bool {
		if e.Header || e.Fleeting {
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

// HasFix reports whether the change, or its target, has anything of what one version of some work has beyond another.
// A finding that was settled on the later version is not settled for a change that leaves all of that out.
func (c *Change) HasFix(raised, settled record.Edits) bool {
	before := map[record.Path]signedSet{}
	for _, f := range raised.Files {
		before[f.Path] = setOfSigned(linesOf(record.Trivial, f.Edits...))
	}
	anyFix := false
	for _, f := range settled.Files {
		isNew := func(line signed) bool { return !before[f.Path][line] }
		fix := slices.DeleteFunc(linesOf(record.Routine, f.Edits...), func(line signed) bool { return !isNew(line) })
		if len(fix) == 0 {
			continue
		}
		anyFix = true
		for _, ours := range c.counterparts(f) {
			if slices.ContainsFunc(linesOf(record.Routine, ours.Edits...), isNew) {
				return true
			}
		}
		target := readText(c.target.Read(string(f.Path)))
		isMissing := func(line signed) bool {
			inTarget := target.count(line.hash) > 0
			return inTarget == line.removed
		}
		if !slices.ContainsFunc(fix, isMissing) {
			return true
		}
	}
	return !anyFix
}
