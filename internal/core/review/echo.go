package review

import (
	"strings"
	"unicode"
)

// echoAnchor is how many letters of a prompt's start or end make an echo.
const echoAnchor = 60

// withoutEcho returns text without each stretch that repeats the prompt from its start or up to its
// end. Only letters and digits are compared, so an echo may be wrapped, indented or encoded as JSON.
func withoutEcho(text, prompt string) string {
	asked, _ := skeleton(prompt)
	if len(asked) < echoAnchor {
		return text
	}
	said, offsets := skeleton(text)
	echoed := make([]bool, len(said))
	for _, anchor := range []int{0, len(asked) - echoAnchor} {
		for from := 0; ; {
			at := strings.Index(said[from:], asked[anchor:anchor+echoAnchor])
			if at < 0 {
				break
			}
			at += from
			for i, j := at-1, anchor-1; i >= from && j >= 0 && said[i] == asked[j]; i, j = i-1, j-1 {
				echoed[i] = true
			}
			for from = at; from < len(said) && anchor+from-at < len(asked) && said[from] == asked[anchor+from-at]; from++ {
				echoed[from] = true
			}
		}
	}
	var own strings.Builder
	taken := 0
	for i, offset := range offsets {
		if !echoed[i] {
			continue
		}
		if i == 0 || !echoed[i-1] {
			own.WriteString(text[taken:offset])
		}
		taken = offset + 1
	}
	return own.String() + text[taken:]
}

// skeleton returns the ASCII letters and digits of text that are no part of an escape, and the offset of each.
func skeleton(text string) (string, []int) {
	var kept []byte
	var offsets []int
	for i := 0; i < len(text); i++ {
		c, escaped := text[i], i > 0 && text[i-1] == '\\'
		switch {
		case escaped && c == 'u':
			i += 4
		case escaped && strings.IndexByte("bfnrt", c) >= 0:
		case c <= unicode.MaxASCII && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))):
			kept, offsets = append(kept, c), append(offsets, i)
		}
	}
	return string(kept), offsets
}
