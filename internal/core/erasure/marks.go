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
	// lines come from the candidate's patch and message, and quoted from the quotes of its findings.
	lines, quoted set
	// words are what could be a secret within those lines, since a reviewer may repeat a secret without its line.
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
			line = strings.TrimSpace(line)
			if len(line) >= shortestCode && objection.IsTelling(f.Path, line) {
				m.lines[line] = true
			}
		}
	}
}

func (m marks) addProse(text string) {
	m.addWords(text)
	m.lines.addSentences(text)
}

// addSentences adds each line of some prose that is long enough to know it by.
func (s set) addSentences(text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if len(line) >= shortestProse {
			s[line] = true
		}
	}
}

func (m marks) addFinding(f record.Finding) {
	if f.Remains != nil {
		return
	}
	for line := range strings.Lines(f.Quote) {
		line = bare(line)
		if len(line) >= shortestCode {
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
	m.said.addSentences(f.Problem + "\n" + f.Require)
}

// bare returns a line without a patch's sign and the white space around it.
func bare(line string) string {
	if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
		line = line[1:]
	}
	return strings.TrimSpace(line)
}

// code returns the marks of code that another candidate does not have in own, which is its patch and message.
func (m marks) code(own string) []string {
	all := maps.Clone(m.lines)
	maps.Copy(all, m.quoted)
	maps.Copy(all, m.words)
	return slices.DeleteFunc(slices.Collect(maps.Keys(all)), func(mark string) bool { return strings.Contains(own, mark) })
}

// keys returns the marks that are erased from every record, related or not.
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
