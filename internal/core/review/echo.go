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
	markEchoes(echoed, said, asked, 0)
	markEchoes(echoed, said, asked, len(asked)-echoAnchor)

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

// markEchoes finds each place where said has the letters that asked has at anchor. It marks them in echoed,
// with all the letters on either side in which the two go on agreeing.
func markEchoes(echoed []bool, said, asked string, anchor int) {
	from := 0
	for {
		at := strings.Index(said[from:], asked[anchor:anchor+echoAnchor])
		if at < 0 {
			return
		}
		at += from
		shift := anchor - at // said[i] lines up with asked[i+shift].
		for i := at - 1; i >= from && i+shift >= 0 && said[i] == asked[i+shift]; i-- {
			echoed[i] = true
		}
		from = at
		for from < len(said) && from+shift < len(asked) && said[from] == asked[from+shift] {
			echoed[from] = true
			from++
		}
	}
}

// skeleton returns the ASCII letters and digits of text that are no part of an escape, and the offset of each.
func skeleton(text string) (string, []int) {
	var kept []byte
	var offsets []int
	for i := 0; i < len(text); i++ {
		c := text[i]
		escaped := i > 0 && text[i-1] == '\\'
		switch {
		case escaped && c == 'u':
			i += 4
		case escaped && strings.IndexByte("bfnrt", c) >= 0:
		case c <= unicode.MaxASCII && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))):
			kept = append(kept, c)
			offsets = append(offsets, i)
		}
	}
	return string(kept), offsets
}
