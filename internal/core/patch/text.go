package patch

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape spells out what could steer a terminal or hide from a reader: control bytes and invalid
// UTF-8 as \x1b, and invisible characters, bidi controls among them, as \u202e. Line feeds and tabs
// stay. Backslashes stay too, so that code reads as written and escaping twice changes nothing.
func Escape(text string) string {
	var out strings.Builder
	copied := 0
	for i, r := range text {
		if ' ' <= r && r <= '~' {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		invalid := r == utf8.RuneError && size == 1
		if !invalid && !hidden(r) {
			continue
		}
		out.WriteString(text[copied:i])
		copied = i + size
		switch {
		case size == 1:
			const digits = "0123456789abcdef"
			out.Write([]byte{'\\', 'x', digits[text[i]>>4], digits[text[i]&0xf]})
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// hidden reports whether a character is a control, or cannot be seen.
func hidden(r rune) bool {
	switch r {
	case '\n', '\t':
		return false
	case '\ufe0e', '\ufe0f': // These only choose how an emoji is drawn.
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Squeeze removes all white space and keeps every other byte, also those that are not UTF-8.
func Squeeze(text string) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(text) {
		if len(word) == len(text) {
			return text
		}
		out.WriteString(word)
	}
	return out.String()
}
