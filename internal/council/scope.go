package council

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// scope is a path in the repository and all beneath it. The whole repository has no names.
type scope struct {
	written string
	names   []name
}

// name is a segment of a path. One with wildcards stands for all that start with its head and end with its tail.
// Brackets are no wildcard, since web frameworks name files with them.
type name struct {
	head, tail string
	wild       bool
}

// longestPath is that of Linux.
const longestPath = 4096

func readScope(written string) (scope, error) {
	s, clean := scope{written: written}, path.Clean(strings.ReplaceAll(written, `\`, "/"))
	first, _, _ := strings.Cut(clean, "/")
	_, braced, _ := strings.Cut(clean, "{")
	switch {
	case len(clean) > longestPath:
		return s, errors.New("is too long for a path")
	case first == "..":
		return s, errors.New("is outside the repository; give a path from its root")
	case first == "" || first == "~" || len(first) == 2 && first[1] == ':':
		return s, errors.New("is absolute and may be outside the repository; give a path from its root")
	case strings.Contains(braced, ","):
		return s, errors.New("has a choice in braces; list each path by itself")
	case clean == ".":
		return s, nil
	}
	for segment := range strings.SplitSeq(clean, "/") {
		from, to := strings.IndexAny(segment, "*?"), strings.LastIndexAny(segment, "*?")
		switch {
		case from < 0:
			s.names = append(s.names, name{head: segment})
		case strings.Contains(segment, "**"):
			// It may reach anything beneath what it has named so far.
			s.names = append(s.names, name{head: segment[:from], wild: true})
			return s, nil
		default:
			s.names = append(s.names, name{segment[:from], segment[to+1:], true})
		}
	}
	return s, nil
}

// meets reports whether one file could have both names.
func (a name) meets(b name) bool {
	switch {
	case a.wild && b.wild:
		return (strings.HasPrefix(a.head, b.head) || strings.HasPrefix(b.head, a.head)) &&
			(strings.HasSuffix(a.tail, b.tail) || strings.HasSuffix(b.tail, a.tail))
	case a.wild:
		return strings.HasPrefix(b.head, a.head) && strings.HasSuffix(b.head[len(a.head):], a.tail)
	case b.wild:
		return b.meets(a)
	}
	return a == b
}

// claim is the place of a scope in a set.
type claim struct{ lane, scope int }

// scopeTree holds claims by their names, so that a search visits only those that it could overlap.
type scopeTree struct {
	name        name
	claims      []claim
	plain, wild []*scopeTree
	byName      map[name]*scopeTree
}

func (t *scopeTree) add(names []name, c claim) {
	for _, n := range names {
		child := t.child(n)
		if child == nil {
			child = &scopeTree{name: n}
			t.adopt(child)
		}
		t = child
	}
	t.claims = append(t.claims, c)
}

// fewChildren are searched without a map, which would be most of the tree's memory.
const fewChildren = 8

func (t *scopeTree) adopt(child *scopeTree) {
	if child.name.wild {
		t.wild = append(t.wild, child)
	} else {
		t.plain = append(t.plain, child)
	}
	if t.byName != nil {
		t.byName[child.name] = child
	} else if len(t.plain)+len(t.wild) > fewChildren {
		t.byName = map[name]*scopeTree{}
		for _, c := range slices.Concat(t.plain, t.wild) {
			t.byName[c.name] = c
		}
	}
}

func (t *scopeTree) child(n name) *scopeTree {
	if t.byName != nil {
		return t.byName[n]
	}
	for _, c := range slices.Concat(t.plain, t.wild) {
		if c.name == n {
			return c
		}
	}
	return nil
}

// overlapping yields each claim that is at, above or beneath names, until yield returns false.
func (t *scopeTree) overlapping(names []name, yield func(claim) bool) bool {
	for _, c := range t.claims {
		if !yield(c) {
			return false
		}
	}
	next, rest := name{wild: true}, names
	if len(names) > 0 {
		next, rest = names[0], names[1:]
	}
	visit := func(children []*scopeTree) bool {
		for _, child := range children {
			if child.name.meets(next) && !child.overlapping(rest, yield) {
				return false
			}
		}
		return true
	}
	if next.wild {
		return visit(t.plain) && visit(t.wild)
	}
	same := t.child(next)
	return (same == nil || same.overlapping(rest, yield)) && visit(t.wild)
}
