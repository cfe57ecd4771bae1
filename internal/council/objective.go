package council

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

// These are the least lengths, in UTF-16 units, of an objective that is compared, and of one that counts as contained.
const (
	shortestCompared  = 4
	shortestContained = 12
)

// prose is the words that are written like a path and are none.
const prose = " e.g i.e and/or w/o n/a a.k.a "

// objective is a lane's objective in the form in which it is compared.
type objective struct {
	// key is the text in lower case, without spaces and without the punctuation that carries no meaning.
	key string
	// bigrams are the key's pairs of UTF-16 units, sorted.
	bigrams []uint32
	// identifiers are its versions, numbers, paths and the like, by their number in the plan, highest first.
	identifiers []int32
}

// numbering gives each identifier of a plan a number.
type numbering map[string]int32

func (numbers numbering) read(text string) objective {
	var (
		o   objective
		key []rune
	)
	for word := range strings.FieldsSeq(strings.ToLower(norm.NFC.String(text))) {
		core := strings.TrimFunc(word, func(r rune) bool { return !isWordly(r) })
		isCode := strings.ContainsAny(core, `_/\.`) && !among(prose, core)
		for _, part := range parts([]rune(word)) {
			// Without a dot between two numbers, "1 23" and "12 3" would be the same.
			if len(key) > 0 && isDigit(key[len(key)-1]) && isDigit(part[0]) {
				key = append(key, '.')
			}
			key = append(key, part...)
			if isCode || slices.ContainsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
				o.identifiers = append(o.identifiers, numbers.of(part))
			}
		}
	}
	slices.Sort(o.identifiers)
	slices.Reverse(o.identifiers)
	o.identifiers = slices.Compact(o.identifiers)
	o.key = string(key)
	units := utf16.Encode(key)
	o.bigrams = make([]uint32, max(len(units)-1, 0))
	for i := range o.bigrams {
		o.bigrams[i] = uint32(units[i])<<16 | uint32(units[i+1])
	}
	slices.Sort(o.bigrams)
	return o
}

func (numbers numbering) of(identifier []rune) int32 {
	// A Korean particle is written onto the word before it, and is no part of an identifier.
	text := strings.TrimRightFunc(string(identifier), isHangul)
	if text == "" {
		text = string(identifier)
	}
	if _, known := numbers[text]; !known {
		numbers[text] = int32(len(numbers)) //nolint:gosec // A plan has fewer words than bytes.
	}
	return numbers[text]
}

// isWordly reports whether a character can be part of a word. The marks that only style an emoji cannot.
func isWordly(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

// parts splits a word at its punctuation. It keeps the signs of C++ and C#, the dots of 1.2.3, a minus, and an operator.
func parts(word []rune) [][]rune {
	if bare := strings.Trim(string(word), "`'\"(),.:;"); isOperator(bare) {
		return [][]rune{[]rune(bare)}
	}
	var all [][]rune
	var part []rune
	for i, r := range word {
		var last, next rune
		if len(part) > 0 {
			last = part[len(part)-1]
		}
		if i+1 < len(word) {
			next = word[i+1]
		}
		inNumber := isDigit(last) && isDigit(next)
		switch {
		case r == ',' && inNumber:
		case isWordly(r), r == '.' && inNumber,
			r == '-' && isDigit(next) && (i == 0 || strings.ContainsRune("`'\"(=", word[i-1])),
			r == '#' && isASCIILetter(last) && !isDigit(next),
			r == '+' && last != 0 && (last == '+' || !isASCIILetter(next) && !isDigit(next)):
			part = append(part, r)
		case part != nil:
			all = append(all, part)
			part = nil
		}
	}
	if part != nil {
		all = append(all, part)
	}
	return all
}

func isOperator(text string) bool {
	return text == "&&" || (strings.Trim(text, "<>=!&|?") == "" && strings.ContainsAny(text, "<>=|"))
}

func (o *objective) length() int { return len(o.bigrams) + 1 }

// namesOtherThings reports whether each has an identifier that the other lacks, as with v1 and v2.
// Scopes in a valid plan are disjoint, so two such lanes do the same kind of work on different things.
func (o *objective) namesOtherThings(peer *objective) bool {
	a, b := o.identifiers, peer.identifiers
	var onlyA, onlyB bool
	for len(a) > 0 && len(b) > 0 && (!onlyA || !onlyB) {
		switch {
		case a[0] > b[0]:
			onlyA = true
			a = a[1:]
		case a[0] < b[0]:
			onlyB = true
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
		}
	}
	return (onlyA || len(a) > 0) && (onlyB || len(b) > 0)
}

func (o *objective) contains(other *objective) bool {
	return other.length() >= shortestContained && strings.Contains(o.key, other.key)
}

// similarity is the share of their bigrams that two objectives have in common.
func (o *objective) similarity(peer *objective) (score float64, near bool) {
	a, b, shared := o.bigrams, peer.bigrams, 0
	total := len(a) + len(b)
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
			shared++
		}
	}
	return float64(2*shared) / float64(total), total-2*shared <= mostUnshared(total)
}

// mostUnshared is how many of two objectives' bigrams may be unshared at a similarity of 0.8.
func mostUnshared(total int) int { return total / 5 }
