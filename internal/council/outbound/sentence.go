package outbound

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Rules look only within a sentence, so a bound on its length keeps the time linear.
// A longer one is read in parts that overlap, so that no ask is cut in two.
const (
	maxTokens = 96
	overlap   = 16
)

// A token is a word, a phrase of the vocabulary, or a mark that parts clauses.
type token struct {
	word
	text       string // in lower case; for Korean, without its particle or ending
	start, end int
	shape      string // a list that the spelling alone puts it in
	hangul     bool
	stemEnd    int  // where a Korean particle or ending starts
	role       role // what that particle makes of the noun
}

func (t *token) is(lists ...string) bool {
	for _, list := range lists {
		if list == t.shape || slices.Contains(t.lists, list) {
			return true
		}
	}
	return false
}

// A sentence is a cursor on the text, with the asks found so far.
type sentence struct {
	*vocabulary
	text   string
	pos    int
	tokens []token
	found  []Mention
}

// is reports whether there is a token i, and it is in one of the lists.
func (s *sentence) is(i int, lists ...string) bool {
	return i >= 0 && i < len(s.tokens) && s.tokens[i].is(lists...)
}

// has reports whether any token from first up to end is in one of the lists.
func (s *sentence) has(first, end int, lists ...string) bool {
	for i := max(first, 0); i < min(end, len(s.tokens)); i++ {
		if s.tokens[i].is(lists...) {
			return true
		}
	}
	return false
}

// spelled returns the text of token i, or "" past either end.
func (s *sentence) spelled(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].text
}

// next reads one more sentence, and reports whether there was one.
func (s *sentence) next() bool {
	s.tokens = s.tokens[:0]
	if s.pos == len(s.text) {
		return false
	}
	for s.pos < len(s.text) && len(s.tokens) < maxTokens {
		start := s.pos
		r, size := utf8.DecodeRuneInString(s.text[start:])
		switch {
		case isHangul(r):
			s.addKorean(start, s.take(isHangul))
		case inWord(r):
			if s.addLatin(start, s.take(inWord)) {
				s.fuse()
				return true
			}
		default:
			s.pos += size
			// A line that stops at "to" or "not" was only wrapped.
			last := len(s.tokens) - 1
			wrapped := r == '\n' && (s.is(last, preposition, determiner, negator, modal) || s.spelled(last) == "and")
			if strings.ContainsRune(";!?。\n•", r) && !wrapped {
				s.fuse()
				return true
			}
			if strings.ContainsRune(",:()[]+&|>→—–·，、", r) {
				s.addToken(string(r), start, s.pos)
			}
		}
	}
	if s.pos < len(s.text) {
		s.pos = s.tokens[maxTokens-overlap].start
	}
	s.fuse()
	return true
}

// take moves the cursor past the characters that pass a test, and returns its new position.
func (s *sentence) take(in func(rune) bool) int {
	n := strings.IndexFunc(s.text[s.pos:], func(r rune) bool { return !in(r) })
	if n < 0 {
		n = len(s.text) - s.pos
	}
	s.pos += n
	return s.pos
}

func isHangul(r rune) bool { return r >= '가' && r <= '힣' }

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !isHangul(r) || strings.ContainsRune("-_./'’@#$€£₩=", r)
}

func (s *sentence) addToken(text string, start, end int) *token {
	t := token{text: text, start: start, end: end, stemEnd: end}
	if w := s.words[text]; w != nil {
		t.word = *w
	}
	s.tokens = append(s.tokens, t)
	return &s.tokens[len(s.tokens)-1]
}

// addLatin adds one word, and reports whether a full stop after it ends the sentence.
func (s *sentence) addLatin(start, end int) bool {
	whole := s.text[start:end]
	left := strings.TrimLeft(whole, "'’_")
	raw := strings.TrimRight(left, ".'’_")
	stop := strings.Contains(left[len(raw):], ".")
	if raw == "" {
		return stop
	}
	start += len(whole) - len(left)
	t := s.addToken(strings.ReplaceAll(strings.ToLower(raw), "’", "'"), start, start+len(raw))
	if t.lists == nil && t.uses == nil {
		t.shape = shapeOf(raw)
		// "prod-db" is a database, and "customer's" a customer.
		noun := strings.TrimSuffix(t.text, "'s")
		w := s.words[noun[strings.LastIndexByte(noun, '-')+1:]]
		if w != nil && t.shape != flag && !slices.ContainsFunc(w.lists, isGrammar) {
			t.lists = w.lists
		}
	}
	switch {
	case t.shape == "" && strings.HasPrefix(s.text[t.end:], "("):
		t.shape = identifier
	case t.shape == name && len(s.tokens) == 1:
		t.shape = "" // Any word has a capital at the start of a sentence.
	}
	return stop && !t.is(abbreviation)
}

// shapeOf names the list that an unknown word belongs to by its spelling.
func shapeOf(raw string) string {
	first, _ := utf8.DecodeRuneInString(raw)
	digits := strings.TrimLeft(strings.TrimPrefix(raw, "rc"), "vV#")
	numeric := digits != "" && unicode.IsDigit(rune(digits[0]))
	dot := strings.LastIndexByte(raw, '.')
	switch {
	case strings.ContainsAny(raw, "$€£₩") && strings.ContainsAny(raw, "0123456789"):
		return money
	case first == '-':
		return flag
	case first == '#' && numeric:
		return ticket
	case first == '#' || strings.Contains(raw, "@"):
		return address
	case numeric && (dot > 0 || !unicode.IsDigit(first)):
		return version
	case numeric:
		return number
	case dot > 0 && slices.Contains(sourceExtensions(), raw[dot+1:]):
		return identifier
	case dot > 0 && slices.Contains([]string{"com", "dev", "io", "net", "org"}, raw[dot+1:]):
		return registry
	case strings.Contains(raw, "/"):
		return path
	case dot >= 0 || strings.ContainsAny(raw, "-_"):
		return label
	case strings.ContainsFunc(raw[1:], unicode.IsUpper) && strings.ContainsFunc(raw, unicode.IsLower):
		return identifier
	case unicode.IsUpper(first) && strings.ContainsFunc(raw, unicode.IsLower):
		return name
	}
	return ""
}

func sourceExtensions() []string {
	return []string{
		"c", "cpp", "cs", "css", "go", "h", "html", "java", "js", "json", "jsx", "kt", "md",
		"php", "py", "rb", "rs", "sh", "swift", "toml", "ts", "tsx", "vue", "yaml", "yml",
	}
}

// fuse makes one token of each phrase that the vocabulary lists, longest first.
func (s *sentence) fuse() {
	kept := s.tokens[:0]
	for i := 0; i < len(s.tokens); i++ {
		t := s.tokens[i]
		var buffer [64]byte
		phrase := append(buffer[:0], t.text...)
		for j, end := i+1, min(i+t.phrase, len(s.tokens)); j < end; j++ {
			phrase = append(phrase, ' ')
			phrase = append(phrase, s.tokens[j].text...)
			if w := s.words[string(phrase)]; w != nil {
				// The phrase ends as its last word does, and starts where its first word does.
				start := t.start
				t = s.tokens[j]
				t.word = *w
				t.text = string(phrase)
				t.start = start
				t.shape = ""
				i = j
			}
		}
		kept = append(kept, t)
	}
	s.tokens = kept
}
