package council

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
		if r == 0 || (r == utf8.RuneError && size == 1) {
			return nil, fmt.Errorf("%s: the byte 0x%02X is not UTF-8 text; save the plan as UTF-8", position(data, at), data[at])
		}
		at += size
	}
	var document json.RawMessage
	if err := json.Unmarshal(data, &document); err != nil {
		return nil, explain(data, err)
	}
	return value(document), nil
}

// explain gives a syntax error its line and column, and the cure.
func explain(data []byte, err error) error {
	broken, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return err
	}
	at := int(broken.Offset) - 1
	if endsEarly(data) {
		at = len(bytes.TrimRight(data, " \t\r\n"))
	}
	// The decoder would show only the first byte of such a character.
	if r, size := utf8.DecodeRune(data[at:]); size > 1 {
		const cure = "outside text, JSON takes only plain ASCII quotes and spaces"
		return fmt.Errorf("%s: invalid character %q (%U); %s", position(data, at), r, r, cure)
	}
	const cure = "the plan must be one JSON value, with no comment, code fence or trailing comma"
	return fmt.Errorf("%s: %w; %s", position(data, at), err, cure)
}

// endsEarly reports whether the only fault of some JSON is that it stops too soon.
// Like Unmarshal, it ends the text with a space, so that half a word such as "tru" is a wrong word.
func endsEarly(data []byte) bool {
	text := io.MultiReader(bytes.NewReader(data), strings.NewReader(" "))
	err := json.NewDecoder(text).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF)
}
func position(data []byte, at int) string {
	before := data[:at]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

func (o object) get(key string) value { return value(o[key]) }

func (v value) isArray() bool { return len(v) > 0 && v[0] == '[' }

func (v value) object() object {
	var o object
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
		_, _ = decoder.Token() // This skips the opening bracket.
		for i := 0; decoder.More(); i++ {
			var element json.RawMessage
			if err := decoder.Decode(&element); err != nil {
				return
			}
			if !yield(i, value(element)) {
				return
			}
		}
	}
}

// untrimmed returns a string as it was written, or "" for any other value.
func (v value) untrimmed() string {
	var s string
	_ = json.Unmarshal(v, &s) // Anything else leaves it empty.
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
