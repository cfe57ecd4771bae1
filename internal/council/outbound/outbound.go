// Package outbound finds wording that asks for work to leave the machine, in English and Korean.
// The words are data, in vocabulary/. The code is the grammar that tells an instruction from a mention.
package outbound

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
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
	Words    string // quoted from the text, after NFC; at most maxQuote bytes
}

const maxQuote = 120

// Find returns the first ask of each category in text, in the order of Categories.
// Its time is linear in the text, and it is safe for concurrent use.
func Find(text string) []Mention {
	s := &sentence{vocabulary: embedded(), text: norm.NFC.String(text)}
	for s.next() {
		// A Korean sentence borrows English nouns and verbs, but no articles or prepositions.
		korean := slices.ContainsFunc(s.tokens, func(t token) bool { return t.hangul })
		if korean {
			s.readKorean()
		}
		if !korean || s.has(0, len(s.tokens), determiner, preposition) {
			s.readEnglish()
		}
	}
	order := Categories()
	slices.SortFunc(s.found, func(a, b Mention) int {
		return slices.Index(order, a.Category) - slices.Index(order, b.Category)
	})
	return s.found
}

// report records tokens first to last as an ask, unless the category has one.
func (s *sentence) report(c Category, first, last int) {
	if slices.ContainsFunc(s.found, func(m Mention) bool { return m.Category == c }) {
		return
	}
	words := s.text[s.tokens[first].start:s.tokens[last].end]
	if len(words) > maxQuote {
		end := maxQuote
		for end > 1 && !utf8.RuneStart(words[end]) {
			end--
		}
		words = words[:end]
	}
	s.found = append(s.found, Mention{Category: c, Words: strings.Clone(words)})
}
