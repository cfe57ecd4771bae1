package erasure

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"seconder/internal/core/objection"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// Shorter texts than these are in many a record that has nothing to do with the candidate.
const (
	shortestCode  = 8
	shortestProse = 16
	shortestKey   = 16
)

type set map[string]bool

// marks are the pieces of a candidate's text by which a copy is known.
type marks struct {
	// lines are those of its patch and its message, and quoted those that its findings quote.
	lines, quoted set
	// words are what could be a secret within those, since a reviewer may repeat it without its line.
	words set
	// said are its findings' problems and requirements.
	said set
}

func newMarks() marks { return marks{lines: set{}, quoted: set{}, words: set{}, said: set{}} }

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_+/-", r)
	})
}

func isMixed(word string) bool {
	return strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)
}

// looksLikeKey reports whether a word is so unlikely that any record which has it has a copy.
func looksLikeKey(word string) bool { return len(word) >= shortestKey && isMixed(word) }

func (m marks) addWords(text string) {
	for _, word := range wordsOf(text) {
		if len(word) >= shortestCode && isMixed(word) {
			m.words[word] = true
		}
	}
}

func (m marks) addPatch(files []patch.File) {
	for _, f := range files {
		for _, line := range f.Changed() {
			m.addWords(line)
			if line = strings.TrimSpace(line); len(line) >= shortestCode && objection.IsTelling(f.Path, line) {
				m.lines[line] = true
			}
		}
	}
}

func (m marks) addProse(text string) {
	m.addWords(text)
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= shortestProse {
			m.lines[line] = true
		}
	}
}

func (m marks) addFinding(f record.Finding) {
	if f.Remains != nil {
		return
	}
	for line := range strings.Lines(f.Quote) {
		if line = bare(line); len(line) >= shortestCode {
			m.quoted[line] = true
		}
	}
	for _, word := range wordsOf(f.Quote) {
		plain := len(word) < shortestProse && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
		if len(word) >= shortestCode && !plain {
			m.words[word] = true
		}
		if looksLikeKey(word) {
			m.quoted[word] = true
		}
	}
	for line := range strings.Lines(f.Problem + "\n" + f.Require) {
		if line = strings.TrimSpace(line); len(line) >= shortestProse {
			m.said[line] = true
		}
	}
}

// bare returns a line without a patch's sign and the white space around it.
func bare(line string) string {
	if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
		line = line[1:]
	}
	return strings.TrimSpace(line)
}

// code returns the marks that a candidate with a text of its own does not have in it.
func (m marks) code(own string) []string {
	all := maps.Clone(m.lines)
	maps.Copy(all, m.quoted)
	maps.Copy(all, m.words)
	return slices.DeleteFunc(slices.Collect(maps.Keys(all)), func(mark string) bool { return strings.Contains(own, mark) })
}

func (m marks) keys() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(m.words)), func(word string) bool { return !looksLikeKey(word) })
}

// findIn adds the marks that a text has to found.
func (m marks) findIn(text string, found set) {
	for line := range strings.Lines(text) {
		if whole := bare(line); m.lines[whole] {
			found[whole] = true
			continue
		}
		for _, word := range wordsOf(bare(line)) {
			if m.words[word] && looksLikeKey(word) {
				found[word] = true
			}
		}
	}
}

func (m marks) isQuotedIn(text string) bool {
	for mark := range m.quoted {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

// eraser replaces each mark, also as a prompt or a reply in JSON spells it.
func eraser(marks []string) *strings.Replacer {
	var spellings []string
	for _, mark := range marks {
		encoded, _ := json.Marshal(mark) // A string always encodes.
		inString := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`).Replace(mark)
		spellings = append(spellings, mark, patch.Escape(mark), inString, string(encoded[1:len(encoded)-1]))
	}
	// The first that fits is taken, so a line must come before the word that starts it.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), strings.Compare(a, b)) })
	var pairs []string
	for _, spelling := range slices.Compact(spellings) {
		pairs = append(pairs, spelling, record.Erased)
	}
	return strings.NewReplacer(pairs...)
}
