package objection

import (
	"iter"
	"slices"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// surrounding is how many lines on either side say where an edit is. Every patch has that many.
const surrounding = 3

// Fingerprint returns the edits of a change. files is its patch, and transient is what its commits add and remove again.
func Fingerprint(files, transient []patch.File) record.Edits {
	edits, _ := fingerprint(files, transient)
	return edits
}

// fingerprint is like Fingerprint, and also returns the text of each changed line by its hash.
func fingerprint(files, transient []patch.File) (record.Edits, map[record.Line]string) {
	all := findMoves(readFiles(files))
	all = append(all, readFiles(transient)...)
	p := printer{texts: map[record.Line]string{}, had: lineSet{}, brought: lineSet{}}
	edits := record.Edits{Files: make([]record.FileEdits, len(all))}
	for i, f := range all {
		edits.Files[i] = p.file(f)
		edits.Files[i].Transient = i >= len(all)-len(transient)
	}
	// A line that only moves, or that stands beside the edits already, is nothing new.
	for e := range each(edits) {
		demote(e.Added, p.had)
		demote(e.Removed, p.brought)
	}
	return edits, p.texts
}

// Compare makes plain the added lines that the target has already, in any of the files that it is given.
func Compare(edits record.Edits, target iter.Seq[string]) record.Edits {
	wanted, found := lineSet{}, lineSet{}
	for e := range each(edits) {
		wanted.add(e.Added...)
	}
	for content := range target {
		for text := range strings.Lines(content) {
			if line := hash(text); wanted.has(line) {
				found.add(line)
			}
		}
	}
	for e := range each(edits) {
		demote(e.Added, found)
	}
	return edits
}

// each yields every edit of every file.
func each(edits record.Edits) iter.Seq[record.Edit] {
	return func(yield func(record.Edit) bool) {
		for _, f := range edits.Files {
			for _, e := range f.Edits {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// demote makes each of the lines that is known no heavier than plain.
func demote(lines record.Lines, known lineSet) {
	for i, line := range lines {
		if known.has(line) {
			lines[i] = line.Weighing(min(line.Weight(), record.Plain))
		}
	}
}

// lineSet holds lines whatever their weight.
type lineSet map[record.Line]bool

func (s lineSet) add(lines ...record.Line) {
	for _, line := range lines {
		s[line.Hash()] = true
	}
}

func (s lineSet) has(line record.Line) bool { return s[line.Hash()] }

// printer takes the fingerprints of one change's files.
type printer struct {
	texts map[record.Line]string
	// had holds the lines that the patch shows of the old files, and brought those that it adds.
	had, brought lineSet
}

func (p printer) line(text string, weight record.Weight) record.Line {
	line := hash(text)
	p.texts[line] = text
	return line.Weighing(weight)
}

func (p printer) file(f changedFile) record.FileEdits {
	edits := record.FileEdits{Path: record.Path(f.path), From: record.Path(f.from), Created: f.created}
	for _, hunk := range f.hunks {
		if f.fleeting {
			added := p.edit(f.path, hunk.Lines).Added
			edits.Edits = append(edits.Edits, record.Edit{Added: added, Fleeting: true})
		} else {
			edits.Edits = append(edits.Edits, p.hunk(f.path, hunk)...)
		}
	}
	if header := p.header(f); len(header.Added) > 0 {
		edits.Edits = append(edits.Edits, header)
	}
	return edits
}

// header spells out, as lines, what a patch has no lines for.
func (p printer) header(f changedFile) record.Edit {
	e := record.Edit{Header: true}
	note := func(text string, weight record.Weight) { e.Added = append(e.Added, p.line("("+text+")", weight)) }
	if f.from != "" {
		note("moved from "+f.from+" to "+f.path, record.Telling)
	}
	if f.mode != "" {
		note("mode "+f.mode, record.Plain)
	}
	switch {
	case f.binary && f.deleted:
		note("deleted", record.Plain)
	case f.binary && f.oldID != f.newID:
		note("binary content "+f.newID, record.Distinct)
	case len(f.hunks) == 0 && f.deleted:
		note("deleted", record.Plain)
	case len(f.hunks) == 0 && f.created:
		note("created empty", record.Plain)
	}
	return e
}

// hunk divides a hunk at its unchanged lines.
func (p printer) hunk(path string, h patch.Hunk) []record.Edit {
	var old record.Lines
	first := 0
	for _, line := range h.Lines {
		if line.Op == '+' {
			continue
		}
		if len(old) == 0 {
			first = line.Old - 1
		}
		old = append(old, hash(line.Text).Weighing(weigh(path, line.Text)))
	}
	p.had.add(old...)
	// A hunk has fewer lines around an edit only where the file ends.
	old = slices.Concat(record.Lines{edge}, old, record.Lines{edge})

	var edits []record.Edit
	passed := 1 // This many lines of old, the edge included, come before rest.
	for rest := h.Lines; len(rest) > 0; {
		changed := slices.IndexFunc(rest, func(line patch.Line) bool { return line.Op == ' ' })
		if changed == 0 {
			rest = rest[1:]
			passed++
			continue
		}
		if changed < 0 {
			changed = len(rest)
		}
		e := p.edit(path, rest[:changed])
		end := passed + len(e.Removed)
		e.At = first + passed - 1
		e.Above = old[max(0, passed-surrounding):passed]
		e.Below = old[end:min(len(old), end+surrounding)]
		edits = append(edits, e)
		rest = rest[changed:]
		passed = end
	}
	return edits
}

// edit weighs and hashes one unbroken stretch of changed lines.
func (p printer) edit(path string, lines []patch.Line) record.Edit {
	var e record.Edit
	removes := slices.ContainsFunc(lines, func(line patch.Line) bool { return line.Op == '-' })
	instead := map[string]bool{}
	for _, line := range lines {
		if line.Op != '+' {
			continue
		}
		e.Added = append(e.Added, p.line(line.Text, weigh(path, line.Text)))
		if removes {
			for _, word := range words(line.Text) {
				instead[word] = true
			}
		}
	}
	p.brought.add(e.Added...)
	for _, line := range lines {
		if line.Op == '-' {
			e.Removed = append(e.Removed, p.line(line.Text, weighRemoved(path, line.Text, instead)))
		}
	}
	// Anyone may add an import. To put one in the place of another is a choice.
	isRoutine := func(line record.Line) bool { return line.Weight() == record.Routine }
	if slices.ContainsFunc(e.Removed, isRoutine) {
		for i, line := range e.Added {
			if isRoutine(line) {
				e.Added[i] = line.Weighing(record.Plain)
			}
		}
	}
	return e
}
