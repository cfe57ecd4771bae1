package objection

import (
	"strings"
	"unicode"
)

// blur leaves out each word that could be a key or a password. A hold names lines of a change that nobody has
// scanned yet, and must be quick. So blur goes by looks alone, and leaves out many a word that is no secret.
func blur(line string) string {
	var out strings.Builder
	for line != "" {
		end := strings.IndexFunc(line, endsWord)
		if end < 0 {
			end = len(line)
		}
		if looksRandom(line[:end]) {
			out.WriteString("…")
		} else {
			out.WriteString(line[:end])
		}
		line = line[end:]
		if line != "" {
			out.WriteByte(line[0])
			line = line[1:]
		}
	}
	return out.String()
}

func endsWord(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("\"'`()[]{}<>,;", r)
}

// looksRandom reports whether a word has some length and a digit, or is long and has many capitals.
func looksRandom(word string) bool {
	const withDigit, withCapitals = 8, 16
	capitals := 0
	for _, r := range word {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	if len(word) >= withDigit && strings.ContainsAny(word, "0123456789") {
		return true
	}
	return len(word) >= withCapitals && 4*capitals > len(word)
}
