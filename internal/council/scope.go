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

// longestPath is the length in bytes of the longest path that Linux takes.
const longestPath = 4096

func readScope(written string) (scope, error) {
	s := scope{written: written}
	clean := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	first, _, _ := strings.Cut(clean, "/")
	_, braced, _ := strings.Cut(clean, "{")
	switch {
	case len(clean) > longestPath:
		return s, errors.New("is too long for a path")
	case first == "..":
		return s, errors.New("is outside the repository; give a path from its root")
	case first == "" || first == "~" || (len(first) == 2 && first[1] == ':'):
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
			s.names = append(s.names, name{head: segment[:from], tail: segment[to+1:], wild: true})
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
	name   name
	claims []claim
	below  *branches
}

// branches are apart from their node because most nodes have none.
type branches struct {
	plain, wild []*scopeTree
	// byHead finds the plain children, once they are too many to look through.
	byHead map[string]*scopeTree
}

func (t *scopeTree) add(names []name, c claim) {
	for _, n := range names {
		if t.below == nil {
			t.below = &branches{}
		}
		child := t.below.find(n)
		if child == nil {
			child = &scopeTree{name: n}
			t.below.adopt(child)
		}
		t = child
	}
	t.claims = append(t.claims, c)
}

func (b *branches) adopt(child *scopeTree) {
	const few = 64
	if child.name.wild {
		b.wild = append(b.wild, child)
		return
	}
	b.plain = append(b.plain, child)
	if len(b.plain) <= few {
		return
	}
	if b.byHead == nil {
		b.byHead = map[string]*scopeTree{}
	}
	for _, c := range b.plain[len(b.byHead):] {
		b.byHead[c.name.head] = c
	}
}

func (b *branches) find(n name) *scopeTree {
	if !n.wild && b.byHead != nil {
		return b.byHead[n.head]
	}
	children := b.plain
	if n.wild {
		children = b.wild
	}
	if i := slices.IndexFunc(children, func(c *scopeTree) bool { return c.name == n }); i >= 0 {
		return children[i]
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
	if t.below == nil {
		return true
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
		return visit(t.below.plain) && visit(t.below.wild)
	}
	same := t.below.find(next)
	return (same == nil || same.overlapping(rest, yield)) && visit(t.below.wild)
}
