package objection

import (
	"slices"
	"strings"
)

// Kind says how a change comes to bear an objection.
type Kind int

// The kinds of bond, strongest first.
const (
	// Contains means that the change has one of the objection's edits.
	Contains Kind = iota
	// Reworks means that it changes the same place, and shares a branch or an author.
	Reworks
	// SameIssue means that it changes the same file for the same issue.
	SameIssue
)

// Bond is one thing that a change has in common with the edits of an objection.
type Bond struct {
	Kind Kind
	// Path is the file's name in the change.
	// Line is the start of a line that the change adds or removes there, with its mark.
	Path, Line string
	// Elsewhere is set when the objection has the line in another file.
	Elsewhere bool
	// Answered lists the ids of the acts whose change had this in it.
	Answered []string
}

// Tie is the bonds between an objection and a change. An objection with none does not bear on the change.
// Of bonds that are alike in their kind and their acts it has only the first few.
type Tie []Bond

// Without returns the bonds that none of some acts has answered.
func (t Tie) Without(lifts func(act string) bool) Tie {
	return slices.DeleteFunc(slices.Clone(t), func(b Bond) bool { return slices.ContainsFunc(b.Answered, lifts) })
}

// Only returns the bonds of one kind.
func (t Tie) Only(kind Kind) Tie {
	return slices.DeleteFunc(slices.Clone(t), func(b Bond) bool { return b.Kind != kind })
}

// examples is how many bonds that are alike a tie keeps, which is enough to name the lines in common.
const examples = 3

// with returns the tie with a further bond, unless it has that bond already or enough like it.
func (t Tie) with(b Bond) Tie {
	alike := 0
	for _, other := range t {
		if other.Kind != b.Kind || other.Elsewhere != b.Elsewhere || !slices.Equal(other.Answered, b.Answered) {
			continue
		}
		alike++
		if alike == examples || (other.Path == b.Path && other.Line == b.Line) {
			return t
		}
	}
	b.Path = strings.Clone(b.Path)
	return append(t, b)
}

// String says what the change has in common with the objection, by its strongest bonds. It completes "this change ...".
func (t Tie) String() string {
	for _, kind := range []Kind{Contains, Reworks, SameIssue} {
		if bonds := t.Only(kind); len(bonds) > 0 {
			return bonds[:min(len(bonds), examples)].describe(kind)
		}
	}
	return "has nothing in common with it"
}

func (t Tie) describe(kind Kind) string {
	var places []string
	for i, b := range t {
		place := b.Path
		if b.Line != "" {
			place = "“" + b.Line + "”"
		}
		if b.Line != "" && (i+1 == len(t) || t[i+1].Path != b.Path) {
			place += " in " + b.Path
		}
		places = append(places, place)
	}
	list := strings.Join(places, ", ")
	switch {
	case kind == Reworks:
		return "reworks the same place, on a branch or by an author that has had those edits: " + list
	case kind == SameIssue:
		return "is for the same issue, and also changes " + list
	case list == "":
		return "has its commits"
	}
	return "has its edits: " + list
}
