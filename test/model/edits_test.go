package model

import "fmt"

// edited returns the head with an edit of the kind that a step names.
func (h *history) edited(how string) *tree {
	next := *h.now.head()
	recent := h.lastEdited()
	switch how {
	case "loosen":
		next[spotAt(policyFile, "")] = loosePolicy
	case "broken":
		next[spotAt(policyFile, "")] = brokenPolicy
	case "binary":
		next[spotAt(binaryFile, "")] = fmt.Sprint(h.nextSerial())
	case "guarded":
		h.rewrite(&next, spotAt(guardedFile, ""))
	case "migration":
		h.rewrite(&next, spotAt(migrationFile, ""))
	case "move":
		file := h.goFile(recent)
		next[spotAt(file, "name")] = otherName(file)
		if h.now.head().path(file) != file {
			next[spotAt(file, "name")] = file
		}
	case "import":
		next[spotAt(h.goFile(recent), "imports")] = pick(h, imports...)
	case "check":
		at := h.choose(func(s spot) bool { return s.sharesFunction(spots[recent]) })
		next[at-spots[at].row+checkRow] = errorCheck
	case "remove":
		next[h.choose(func(s spot) bool { return s.row == 0 })] = ""
	case "rework":
		h.rewrite(&next, recent)
	case "beside":
		h.rewrite(&next, h.choose(func(s spot) bool { return s.sharesFunction(spots[recent]) && s != spots[recent] }))
	case "same file":
		h.rewrite(&next, h.inSameFile(recent))
	case "other file":
		h.rewrite(&next, h.choose(func(s spot) bool { return s.file != spots[recent].file }))
	case "checked":
		// Any two such edits have an import and an error check in common, and nothing else.
		at := h.choose(func(s spot) bool { return s.row == 1 && s.file != spots[recent].file })
		h.rewrite(&next, at)
		next[at+1] = errorCheck
		next[spotAt(spots[at].file, "imports")] = imports[1]
	case "two":
		at := h.choose(nil)
		h.rewrite(&next, at)
		h.rewrite(&next, h.choose(func(s spot) bool { return s.file != spots[at].file }))
	default:
		h.rewrite(&next, h.choose(nil))
	}
	return &next
}

// rewrite types a new statement at a spot, and now and then the boilerplate that goes with it.
func (h *history) rewrite(t *tree, at int) {
	s := spots[at]
	t[at] = newStatement(h.random, s.file, h.nextSerial())
	if s.function != "" && h.chance(4) {
		t[at-s.row+checkRow] = errorCheck
	}
	if s.function != "" && h.chance(6) {
		t[spotAt(s.file, "imports")] = pick(h, imports...)
	}
}

// choose returns a statement of a Go file that passes the test, or any if none does. It seldom takes
// the lower one of a function, since the rules leave open whether that is the same place as the others.
func (h *history) choose(test func(spot) bool) int {
	lower := h.chance(8)
	found := spotsWhere(func(s spot) bool {
		return s.nature == statement && s.function != "" && (lower || s.row != lowerRow) && (test == nil || test(s))
	})
	if len(found) == 0 {
		return h.choose(nil)
	}
	return pick(h, found...)
}

func (h *history) inSameFile(at int) int {
	return h.choose(func(s spot) bool { return s.file == spots[at].file && !s.sharesFunction(spots[at]) })
}

func (h *history) goFile(at int) string {
	if spots[at].function == "" {
		return pick(h, goFiles...)
	}
	return spots[at].file
}

// lastEdited returns a statement that the latest commit to edit any has edited, on whichever branch.
func (h *history) lastEdited() int {
	for i := len(h.past) - 1; i >= 0; i-- {
		if edits := h.past[i].delta().statements(); len(edits) > 0 {
			return pick(h, edits...).at
		}
	}
	return h.choose(nil)
}

// news returns the target's next tree, with something new in the file that was edited last. Unless that is
// a hotfix or a move, it is a comment at the top, which shifts all lines below by more than a function's length.
func (h *history) news(how string) *tree {
	next, recent := *h.now.base(), h.lastEdited()
	file := h.goFile(recent)
	switch {
	case how == "hotfix":
		h.rewrite(&next, h.inSameFile(recent))
	case how == "move" && next.path(file) == file:
		next[spotAt(file, "name")] = otherName(file)
	case len(next[spotAt(file, "header")]) > 0:
		next[spotAt(file, "header")] += fmt.Sprintf("// See also note %d.\n", h.nextSerial())
	default:
		for range 16 {
			next[spotAt(file, "header")] += fmt.Sprintf("// Note %d.\n", h.nextSerial())
		}
	}
	return &next
}
