package objection

import (
	"strings"
	"unicode"
)

// blur leaves out each word that could be a key or a password. A hold names lines of a change that nobody has scanned
// yet, and must be quick. So this goes by looks alone, and takes many a word that is no secret.
func blur(line string) string {
	var out strings.Builder
	for line != "" {
		end := strings.IndexFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`()[]{}<>,;", r) })
		if end < 0 {
			end = len(line)
		}
		if looksRandom(line[:end]) {
			out.WriteString("…")
		} else {
			out.WriteString(line[:end])
		}
		if line = line[end:]; line != "" {
			out.WriteByte(line[0])
			line = line[1:]
		}
	}
	return out.String()
}

// looksRandom takes a word of some length with a digit, and a long one with many capitals.
func looksRandom(word string) bool {
	const withDigit, withCapitals = 8, 16
	capitals := 0
	for _, r := range word {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	return (len(word) >= withDigit && strings.ContainsAny(word, "0123456789")) || (len(word) >= withCapitals && 4*capitals > len(word))
}
