package council

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// value is a piece of well-formed JSON, decoded only when it is asked for. It is nil for an absent key.
// Decoding into structs would ignore the case of keys, and could not tell null from absent.
type value json.RawMessage

// object is nil for a value that is not one.
type object map[string]json.RawMessage

func parse(data []byte) (value, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the plan is larger than %d MiB; split it", MaxBytes>>20)
	}
	data, _, err := transform.Bytes(encodings.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("the plan's encoding: %w; save it as UTF-8", err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New(`the plan is empty; give one packet, or {"lanes": [...]}`)
	}
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return nil, fmt.Errorf("%s: the byte 0x%02X is not UTF-8 text; save the plan as UTF-8", position(data, at), data[at])
		}
		at += size
	}
	var document json.RawMessage
	err = json.Unmarshal(data, &document)
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := int(broken.Offset) - 1
		if strings.HasPrefix(broken.Error(), "unexpected end") {
			at = len(bytes.TrimRight(data, " \t\r\n"))
		}
		// The decoder would show only the first byte of such a character.
		if r, size := utf8.DecodeRune(data[at:]); size > 1 {
			return nil, fmt.Errorf("%s: invalid character %q (%U); outside text, JSON takes only plain ASCII quotes and spaces", position(data, at), r, r)
		}
		return nil, fmt.Errorf("%s: %w; the plan must be one JSON value, with no comment, code fence or trailing comma", position(data, at), err)
	}
	return value(document), err
}

func position(data []byte, at int) string {
	before := data[:at]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

func (o object) get(key string) value { return value(o[key]) }

func (v value) isArray() bool { return len(v) > 0 && v[0] == '[' }

func (v value) object() (o object) {
	_ = json.Unmarshal(v, &o) // Anything else leaves it nil.
	return o
}

// elements yields nothing for a value that is no array.
func (v value) elements() iter.Seq2[int, value] {
	return func(yield func(int, value) bool) {
		if !v.isArray() {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(v))
		_, _ = decoder.Token() // The bracket.
		for i := 0; decoder.More(); i++ {
			var element json.RawMessage
			if decoder.Decode(&element) != nil || !yield(i, value(element)) {
				return
			}
		}
	}
}

// untrimmed is empty for a value that is no string.
func (v value) untrimmed() (s string) {
	_ = json.Unmarshal(v, &s)
	return s
}

// text trims as JavaScript does, since the format is defined by a validator written in it.
func (v value) text() string {
	return strings.TrimFunc(v.untrimmed(), func(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) })
}

// kind describes a value for an error.
func (v value) kind() string {
	switch {
	case v == nil:
		return "missing"
	case v[0] == '"' && v.text() == "":
		return "blank"
	case v[0] == '"':
		return quote(v.untrimmed())
	case v[0] == '{':
		return "an object"
	case v[0] == '[':
		for range v.elements() {
			return "an array"
		}
		return "an empty array"
	case v[0] == 't' || v[0] == 'f' || v[0] == 'n':
		return string(v)
	}
	return "a number"
}
