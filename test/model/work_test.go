package model

import (
	"fmt"
	"slices"
	"strings"
)

// edit is the old and the new text of one spot.
type edit struct {
	at       int
	from, to string
}

func (e edit) spot() spot { return spots[e.at] }

// line is what a reviewer would quote: the added line, or else the removed one.
func (e edit) line() string {
	if e.to == "" {
		return strings.TrimSpace(e.from)
	}
	return strings.TrimSpace(e.to)
}

// repeats reports whether two edits add the same text, or only remove the same text.
func (e edit) repeats(other edit) bool {
	return e.at == other.at && e.to == other.to && (e.to != "" || e.from == other.from)
}

// delta has the edits from one tree to another, in the order of their spots.
type delta []edit

func between(a, b *tree) (d delta) {
	for i := range a {
		if a[i] != b[i] {
			d = append(d, edit{i, a[i], b[i]})
		}
	}
	return d
}

// onto makes the edits in a tree, whatever it has at their spots.
func (d delta) onto(t *tree) *tree {
	next := *t
	for _, e := range d {
		next[e.at] = e.to
	}
	return &next
}

// leads reports whether the edits, of which from may have some already, give exactly to.
func (d delta) leads(from, to *tree) bool {
	conflicts := func(e edit) bool { return from[e.at] != e.from && from[e.at] != e.to }
	return !slices.ContainsFunc(d, conflicts) && *d.onto(from) == *to
}

func (d delta) heldBy(t *tree) bool {
	return !slices.ContainsFunc(d, func(e edit) bool { return t[e.at] != e.to })
}

func (d delta) has(e edit) bool { return slices.ContainsFunc(d, e.repeats) }

func (d delta) touches(file string) bool {
	return slices.ContainsFunc(d, func(e edit) bool { return e.spot().file == file })
}

func (d delta) statements() delta {
	return slices.DeleteFunc(slices.Clone(d), func(e edit) bool { return e.spot().nature != statement })
}

// clashes reports whether git might fail to combine two deltas: they edit one function, or a file that one of them renames.
func (d delta) clashes(other delta) bool {
	for _, a := range d {
		for _, b := range other {
			renamed := a.spot().nature == name || b.spot().nature == name
			if a.spot().sharesFunction(b.spot()) || (renamed && a.spot().file == b.spot().file) {
				return true
			}
		}
	}
	return false
}

// String names each edit by its place and by the end of its old and new text, which has a statement's serial number.
func (d delta) String() string {
	short := func(text string) string {
		words := strings.Fields(text)
		if len(words) == 0 {
			return ""
		}
		return strings.Trim(words[len(words)-1], `);"`)
	}
	var edits []string
	for _, e := range d {
		s := e.spot()
		edits = append(edits, fmt.Sprintf("%s:%s.%d %s>%s", s.file, s.function, s.row, short(e.from), short(e.to)))
	}
	return "{" + strings.Join(edits, ", ") + "}"
}

type commit struct {
	id   string
	tree *tree
	// by surely wrote the commit. It is empty once someone else has rebased it. hands has all who may count as its authors.
	by    string
	hands []string
	// origin is the step that first made the commit, which a rebase keeps.
	origin int
	// sources has the origins of the commits that it was amended, squashed, split or picked from.
	sources []int
	// behind marks a commit from before a merge of the target. Its tree here has the target's news, which git's lacks.
	behind bool
}

func (c commit) descendsFrom(other commit) bool {
	return c.origin == other.origin || slices.Contains(c.sources, other.origin)
}

// work is a change as it stood at one moment. It is never altered.
type work struct {
	// commits is the target's tip, and then the change's own commits.
	commits []commit
	// branch is empty where the gate cannot know one. lineage stays the same when a branch is renamed or left for a detached head.
	branch, lineage string
	target, issue   string
	// caller asks the gate about it.
	caller string
}

func (w *work) last() int { return len(w.commits) - 1 }

func (w *work) tree(i int) *tree { return w.commits[i].tree }

func (w *work) base() *tree { return w.tree(0) }

func (w *work) head() *tree { return w.tree(w.last()) }

func (w *work) net() delta { return between(w.base(), w.head()) }

// made returns the edits of commit i.
func (w *work) made(i int) delta { return between(w.tree(i-1), w.tree(i)) }

// editsAfter returns the edits of each commit after start, also those that a later one takes back.
func (w *work) editsAfter(start int) (all delta) {
	for i := start + 1; i <= w.last(); i++ {
		all = append(all, w.made(i)...)
	}
	return all
}

// passing returns what the commits between from and to publish in files that the net change leaves alone.
func (w *work) passing(from, to int) (all delta) {
	net := between(w.tree(from), w.tree(to))
	for i := from + 1; i < to; i++ {
		for _, e := range between(w.tree(from), w.tree(i)) {
			if !net.touches(e.spot().file) || (e.spot().nature == name && !net.has(e)) {
				all = append(all, e)
			}
		}
	}
	return all
}

// fleeting returns the lines that the commits between from and to add, and that the net change lacks.
func (w *work) fleeting(from, to int) (all delta) {
	for i := from + 1; i < to; i++ {
		for _, e := range between(w.tree(from), w.tree(i)) {
			if e.to != "" && e.to != w.tree(to)[e.at] {
				all = append(all, e)
			}
		}
	}
	return all
}

// brings reports whether one of the commits, or the target's tip, has the edit's text.
func (w *work) brings(e edit) bool {
	return slices.ContainsFunc(w.commits, func(c commit) bool { return c.tree[e.at] == e.to })
}

// writer returns who surely wrote what the head has at a spot, or "".
func (w *work) writer(at int) string {
	for i := w.last(); i > 0; i-- {
		if w.tree(i)[at] != w.tree(i - 1)[at] {
			return w.commits[i].by
		}
	}
	return ""
}

// isStill reports whether nothing that the gate could go by has changed since the work was as before.
func (w *work) isStill(before *work) bool {
	return w.commits[w.last()].id == before.commits[before.last()].id && w.commits[0].id == before.commits[0].id &&
		w.branch == before.branch && w.issue == before.issue && w.target == before.target
}

func (w *work) String() string {
	text := fmt.Sprintf("%q", w.branch)
	for i := 1; i <= w.last(); i++ {
		text += fmt.Sprintf(" %v%s", w.made(i), w.commits[i].by)
	}
	return text
}
