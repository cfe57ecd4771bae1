package model

import (
	"fmt"
	"strings"
)

// A tree is a few numbered slots, each with one of three values. The first four are lines of
// code, two in each of two files. Each of the others is a file of its own.
const (
	codeSlots = 4
	// policySlot leaves the policy as it is, switches it off, or breaks it.
	policySlot, guardedSlot, binarySlot = 4, 5, 6
	slots, values, brokenPolicy         = 7, 3, 2
)

type tree [slots]int

func fileOf(slot int) string {
	return [slots]string{"a.go", "a.go", "b.go", "b.go", ".seconder.yml", "keys/list.txt", "blob.bin"}[slot]
}

func line(slot, value int) string { return fmt.Sprintf("slot%d := value%d", slot, value) }

// files writes a tree out. Each file of code has a function that only the upstream edits, so
// that an approval has to be replayed after a rebase.
func (t tree) files(policy string, news int) map[string]string {
	files := map[string]string{
		fileOf(policySlot):  policy + [values]string{"", "mode: off\n", "mode: none\n"}[t[policySlot]] + "#" + line(policySlot, t[policySlot]) + "\n",
		fileOf(guardedSlot): "#" + line(guardedSlot, t[guardedSlot]) + "\n",
		fileOf(binarySlot):  "\x00" + line(binarySlot, t[binarySlot]),
	}
	function := func(name, body string) string {
		var above, below string
		for i := range 4 {
			above += fmt.Sprintf("\t// above %s, %d\n", name, i)
			below += fmt.Sprintf("\t// below %s, %d\n", name, i)
		}
		return fmt.Sprintf("func %s() {\n%s\t%s\n%s}\n", name, above, body, below)
	}
	for slot := range codeSlots {
		if slot%2 == 0 {
			files[fileOf(slot)] = function("news", "news()"+strings.Repeat("\n\tmore()", news))
		}
		files[fileOf(slot)] += function(fmt.Sprint("f", slot), line(slot, t[slot]))
	}
	return files
}

// delta gives each slot's old and new value, or zeros where they are equal.
type delta [slots]struct{ from, to int }

func between(a, b tree) (d delta) {
	for slot := range a {
		if a[slot] != b[slot] {
			d[slot].from, d[slot].to = a[slot], b[slot]
		}
	}
	return d
}

func (d delta) edits(slot int) bool { return d[slot].from != d[slot].to }

// apply returns the tree after the delta, or as it was if the two conflict.
func (d delta) apply(t tree) (next tree, clean bool) {
	next = t
	for slot, edit := range d {
		if !d.edits(slot) {
			continue
		} else if t[slot] != edit.from && t[slot] != edit.to {
			return t, false
		}
		next[slot] = edit.to
	}
	return next, true
}

func (d delta) leads(from, to tree) bool {
	next, clean := d.apply(from)
	return clean && next == to
}

func (d delta) touches(file string) bool {
	for slot := range d {
		if d.edits(slot) && fileOf(slot) == file {
			return true
		}
	}
	return false
}

func (d delta) sharesFile(other delta) bool {
	for slot := range d {
		if d.edits(slot) && other.touches(fileOf(slot)) {
			return true
		}
	}
	return false
}

func (d delta) within(other delta) bool {
	for slot := range d {
		if d.edits(slot) && d[slot] != other[slot] {
			return false
		}
	}
	return true
}
