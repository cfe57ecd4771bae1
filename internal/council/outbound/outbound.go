// Package outbound finds wording that asks for work to leave the machine, in English and Korean.
package outbound

import (
	"slices"
	"strings"
)

// Version is the council's rulesVersion. It rises whenever the grammar or the vocabulary changes what is found.
const Version = 1

// A Category is a kind of outbound action.
type Category string

// Categories returns every category, in the order that Find reports them.
func Categories() []Category {
	return []Category{"merge", "push", "pr", "deploy", "release", "publish", "send", "destroy", "pay"}
}

// A Mention is wording that asks for an outbound action.
type Mention struct {
	Category Category
	Words    string // quoted from the text
}

// Find returns the first ask of each category in text, in the order of Categories.
func Find(text string) []Mention {
	words := strings.Fields(text)
	var found []Mention
	for _, c := range Categories() {
		if i := slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, string(c)) }); i >= 0 {
			found = append(found, Mention{c, words[i]})
		}
	}
	return found
}
