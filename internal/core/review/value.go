package review

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// value is a JSON value that keeps every member of an object. Decoding into a struct would let the
// last of two "verdict" keys win in silence.
type value struct {
	// key is the member's name in lower-case letters alone, so that "Risk Reason" is "riskreason".
	key string
	// text is a string's content, or the spelling of a number, true or false.
	text string
	// opens is the first character of an object or a list, and parts are its members or items.
	opens json.Delim
	parts []value
}

func (v value) isObject() bool { return v.opens == '{' }
func (v value) isList() bool   { return v.opens == '[' }

// decode reads text that is one JSON value.
func decode(text string) (value, bool) {
	// Valid also bounds the depth of next's calls.
	if !json.Valid([]byte(text)) {
		return value{}, false
	}
	in := json.NewDecoder(strings.NewReader(text))
	in.UseNumber()
	return next(in), true
}

// next reads a value from valid JSON, in which no token can fail.
func next(in *json.Decoder) value {
	first, _ := in.Token()
	opens, nests := first.(json.Delim)
	if first == nil {
		return value{}
	}
	if !nests {
		return value{text: fmt.Sprint(first)}
	}
	v := value{opens: opens}
	for in.More() {
		var name string
		if v.isObject() {
			name = next(in).text
		}
		part := next(in)
		part.key = letters(name)
		v.parts = append(v.parts, part)
	}
	_, _ = in.Token()
	return v
}

// letters returns the letters and digits of a key or a label, in lower case.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// among reports whether word is one of the words of a list.
func among(list, word string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

// has reports whether an object has any of the keys, which are separated by spaces.
func (v value) has(keys string) bool {
	return slices.ContainsFunc(v.parts, func(member value) bool { return among(keys, member.key) })
}

// get returns the text under the first of the keys that has any.
func (v value) get(keys string) string {
	for key := range strings.FieldsSeq(keys) {
		for _, member := range v.parts {
			if member.key == key && member.String() != "" {
				return member.String()
			}
		}
	}
	return ""
}

// texts returns every string, number and truth value in v.
func (v value) texts() []string { return v.appendTexts(nil) }

func (v value) appendTexts(texts []string) []string {
	if v.text != "" {
		texts = append(texts, v.text)
	}
	for _, part := range v.parts {
		texts = part.appendTexts(texts)
	}
	return texts
}

// String gives each text a line, since a model may write a quote or a summary as a list of lines.
func (v value) String() string { return strings.Join(v.texts(), "\n") }
