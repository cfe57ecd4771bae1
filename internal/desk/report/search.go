package report

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// search finds the candidates that have all of some words. It is given records newest first, so it has
// seen a candidate's reviews and exceptions by the time that it sees the candidate.
type search struct {
	words []string
	// stored are the words as JSON spells them. A record without any of them need not be decoded.
	stored [][]byte
	// later has the words that were found in the records about a candidate, by its id.
	later  map[string][]string
	folded []byte
}

func newSearch(query string) *search {
	s := &search{words: strings.Fields(string(fold(nil, []byte(query)))), later: map[string][]string{}}
	for _, word := range s.words {
		quoted, _ := json.Marshal(word) // A string always encodes.
		s.stored = append(s.stored, quoted[1:len(quoted)-1])
	}
	return s
}

func (s *search) empty() bool { return len(s.words) == 0 }

// fold appends text in one letter case. Going by way of capitals makes one letter of both Greek sigmas.
func fold(to, text []byte) []byte {
	start := len(to)
	to = append(to, text...)
	ascii := to[start:]
	for i, c := range ascii {
		if 'A' <= c && c <= 'Z' {
			ascii[i] = c + 'a' - 'A'
		} else if c >= utf8.RuneSelf {
			rest := bytes.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text[i:])
			return append(to[:start+i], rest...)
		}
	}
	return to
}

// sift returns the record if it is a candidate with all of the words. A record that cannot be read
// might have had them, and is an error.
func (s *search) sift(stored ledger.Stored) (*record.Candidate, error) {
	if stored.Damage != nil {
		return nil, stored.Damage
	}
	if !s.worthDecoding(stored) {
		return nil, nil
	}
	rec, err := record.Row{Kind: stored.Kind, Body: stored.Body}.Decode()
	if err != nil {
		return nil, err
	}
	if h, imported := rec.(*record.History); imported {
		rec, err = h.Original()
		if err != nil {
			return nil, err
		}
	}
	id, texts := searched(rec)
	text := string(fold(nil, []byte(strings.Join(texts, " "))))
	found := s.later[id]
	for _, word := range s.words {
		if !slices.Contains(found, word) && (strings.Contains(text, word) || namesHead(word, rec)) {
			found = append(found, word)
		}
	}
	c, _ := rec.(*record.Candidate)
	if c == nil && len(found) > 0 {
		s.later[id] = found
	} else if slices.ContainsFunc(s.words, func(word string) bool { return !slices.Contains(found, word) }) {
		return nil, nil
	}
	return c, nil
}

// namesHead takes only the start of a commit's id, and no less than git shows, since "fee" is hex too.
func namesHead(word string, rec record.Record) bool {
	c, is := rec.(*record.Candidate)
	return is && len(word) >= 7 && strings.HasPrefix(c.Head, word)
}

func (s *search) worthDecoding(stored ledger.Stored) bool {
	s.folded = fold(s.folded[:0], stored.Body)
	has := func(word []byte) bool { return bytes.Contains(s.folded, word) }
	switch stored.Kind {
	case (&record.Candidate{}).StoredAs():
		for i, word := range s.words {
			if !slices.Contains(s.later[stored.ID], word) && !has(s.stored[i]) {
				return false
			}
		}
		return true
	case (&record.History{}).StoredAs():
		return s.empty() || len(s.later) > 0 || slices.ContainsFunc(s.stored, has)
	}
	return slices.ContainsFunc(s.stored, has)
}

// searched returns the candidate that a record is about, and the texts that a search looks at.
func searched(rec record.Record) (candidate string, texts []string) {
	switch r := rec.(type) {
	case *record.Candidate:
		texts = append(r.Touched(), r.ID, r.Message, Subject(r))
		texts = append(texts, record.ShortRef(r.Proposal.Branch), r.Proposal.Issue, r.Proposal.Summary)
		for _, author := range append(slices.Clip(r.Authors), r.By) {
			texts = append(texts, author.User, author.Agent, author.Session)
		}
		return r.ID, texts
	case *record.Review:
		texts = []string{r.Reviewer, r.Member, string(r.Outcome), r.Summary, r.RiskReason}
		for _, f := range r.Findings {
			texts = append(texts, f.ID, f.File, f.Quote, f.Problem, f.Require)
		}
		return r.Candidate, texts
	case *record.Exception:
		return r.Candidate, []string{string(r.Kind), r.Reason}
	}
	return "", nil
}
