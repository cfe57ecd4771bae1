package outbound

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	syllable     = 3 // bytes
	longestWord  = 7 * syllable
	longestRun   = 24 * syllable
	longestTail  = 20 * syllable
	clauseBreaks = ",:()+&>→·，、"
	sentenceEnds = ".;!?。\n"
)

// A role is what a Korean particle makes of its noun.
type role string

const (
	asObject  role = "object"
	asPlace   role = "place"
	asSubject role = "subject"
	asTopic   role = "topic"
	asOwner   role = "owner"
)

// An ending is what follows a Korean verb's stem, by what it makes of the verb.
type ending string

const (
	request     ending = "request"
	statement   ending = "statement"
	result      ending = "result"
	link        ending = "link"
	nounLink    ending = "noun_link"
	description ending = "description"
)

// addKorean splits one run of syllables into known words, of which the last takes the particle or the ending.
func (s *sentence) addKorean(start, end int) {
	if n := len(s.tokens); n > 0 && s.tokens[n-1].end == start {
		if r, ok := s.particles[s.text[start:end]]; ok { // "PR을"
			s.tokens[n-1].role, s.tokens[n-1].end = r, end
			return
		}
	}
	for at := start; at < end && end-start <= longestRun; at += syllable {
		for stem := min(end, at+longestWord); stem > at; stem -= syllable {
			w := s.words[s.text[at:stem]]
			r, particle := s.particles[s.text[stem:end]]
			whole := particle || stem == end
			// One syllable inside a longer word is chance, and so is a native verb that does not start one.
			if w == nil {
				continue
			}
			single, native := stem-at == syllable, w.as != nil
			if (at > start && (single || native)) || (single && !whole && !native) {
				continue
			}
			if !whole && w.uses == nil && !makesVerb(s.text[stem:end]) && !s.startsWord(stem, end) {
				continue
			}
			t := s.addToken(s.text[at:stem], start, end)
			t.hangul = true
			t.stemEnd = stem
			t.role = r
			if !whole && w.as == nil && s.startsWord(stem, end) {
				t.end = stem
				s.addKorean(stem, end)
			}
			return
		}
	}
	t := s.addToken(s.text[start:end], start, end)
	t.hangul = true
	for stem := max(start+syllable, end-3*syllable); stem < end; stem += syllable {
		if r, ok := s.particles[s.text[stem:end]]; ok {
			t.text = s.text[start:stem]
			t.stemEnd = stem
			t.role = r
			return
		}
	}
}

// makesVerb reports whether rest turns the noun before it into a verb or a time: "진행해", "가입되면", "클릭시".
func makesVerb(rest string) bool {
	return strings.Contains("하 해 할 한 합 함 되 된 될 돼 시", rest[:syllable])
}

func (s *sentence) startsWord(at, end int) bool {
	for stem := at + 2*syllable; stem <= min(end, at+longestWord); stem += syllable {
		if s.words[s.text[at:stem]] != nil {
			return true
		}
	}
	return false
}

// tail returns the text from pos without its spaces, which Korean writers place freely.
// "$" stands for the end of the sentence, and "~" for the end of a clause.
func (s *sentence) tail(pos int) string {
	var b strings.Builder
	window := s.text[pos:min(len(s.text), pos+2*longestTail)]
	for _, r := range window {
		switch {
		case strings.ContainsRune(sentenceEnds, r):
			return b.String() + "$"
		case strings.ContainsRune(clauseBreaks, r):
			return b.String() + "~"
		case b.Len() >= longestTail:
			return b.String()
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			b.WriteRune(r)
		}
	}
	return b.String() + "$"
}

// continuesAuxiliary reports whether the text after an auxiliary starts with another one, or links it to a further clause.
func (s *sentence) continuesAuxiliary(rest string) bool {
	first := rest[:min(len(rest), syllable)]
	return s.helpers[first] != nil || first == "서" || first == "도"
}

// endingOf classifies what follows the stem of token i, read as if the verb were 하다.
func (s *sentence) endingOf(i int) ending {
	t := &s.tokens[i]
	tail := s.tail(t.stemEnd)
	for _, as := range t.as {
		if e := s.classify(as + tail); e != "" {
			return e
		}
	}
	if t.as != nil {
		return ""
	}
	// "배포를 바로 진행해" ends as "배포해" does.
	if t.role == asObject || t.role == asTopic {
		tail = s.tail(t.end)
	}
	for j := i + 1; s.is(j, light, adverb) && s.tokens[j].hangul && (t.role != asPlace && t.role != asOwner); j++ {
		tail = s.tail(s.tokens[j].stemEnd)
		if s.tokens[j].role == asObject {
			tail = s.tail(s.tokens[j].end)
		}
	}
	return s.classify(tail)
}

// classify returns the kind of the longest ending that starts tail. An auxiliary passes its own ending on: 해 주고 is 하고.
func (s *sentence) classify(tail string) ending {
	if rest, ok := strings.CutPrefix(tail, "해"); ok {
		for n := min(len(rest), 2*syllable); n > 0; n-- {
			for _, as := range s.helpers[rest[:n]] {
				if as == "해" && !s.continuesAuxiliary(rest[n:]) {
					return request // 해 줘, whatever comes next
				}
				if e := s.classify(as + rest[n:]); e != "" {
					return e
				}
			}
		}
	}
	for n := len(tail); n > 0; n-- {
		if n < len(tail) && !utf8.RuneStart(tail[n]) {
			continue
		}
		if e, ok := s.endings[tail[:n]]; ok {
			return e
		}
	}
	return ""
}
