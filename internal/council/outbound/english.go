package outbound

import (
	"slices"
	"strings"
	"unicode"
)

// readEnglish reports each verb or command that is in an instructing position and acts on something outside.
func (s *sentence) readEnglish() {
	for i := range s.tokens {
		t := &s.tokens[i]
		for _, c := range t.commands {
			if last, ok := s.matchCommand(c, i); ok && s.runs(i, last) {
				s.report(c.category, i, last)
			}
		}
		if t.hangul {
			continue
		}
		// A word's senses share a position, so each form is placed once.
		var placed form
		var subject span
		var instructs bool
		var readings []reading
		for _, u := range t.uses {
			if u.form != placed {
				placed = u.form
				subject, instructs = s.position(i, u.form)
			}
			if !instructs {
				continue
			}
			if r, ok := s.weigh(i, u, subject); ok {
				readings = append(readings, r)
			}
		}
		s.reportBest(readings)
	}
}

// A span is the tokens from first up to end.
type span struct{ first, end int }

func (p span) empty() bool { return p.first >= p.end }

// weigh reads the verb at i in one sense, and reports whether its object and its places make it an ask.
// The object of a passive is its subject.
func (s *sentence) weigh(i int, u use, subject span) (reading, bool) {
	end := s.clauseEnd(i)
	if u.with != nil && !slices.ContainsFunc(s.tokens[i+1:end], func(t token) bool { return slices.Contains(u.with, t.text) }) {
		return reading{}, false
	}
	e := evidence{stated: !subject.empty(), cued: s.has(0, i, u.cues...)}
	first, last := i, i
	next := i + 1
	for next < end && (s.is(next, verbParticle) || slices.Contains(u.with, s.spelled(next)) && !s.is(next, preposition)) {
		next++
	}
	var object span
	if e.stated {
		first = subject.first
		object = span{subject.first, s.phraseEnd(subject.first, subject.end, nil)}
		s.places(u, &e, object.end, subject.end)
	} else {
		object = span{next, s.phraseEnd(next, end, u.with)}
		next = object.end
		last = max(i, object.end-1)
	}
	s.object(u, &e, object)
	if at := s.places(u, &e, next, end); at > 0 {
		last = at
	}
	// "Release notes" and "Deploy script cleanup" are nouns, unless they go somewhere.
	if !e.stated && s.isCompound(i, object) && (e.place != outside || !s.has(next, end, toward, source)) {
		return reading{}, false
	}
	if end == i+1 && !e.cued && s.sharesCode(end) {
		e.bare = false
		e.object = inside
	}
	score, ok := u.score(e)
	asks := ok && !s.has(first, end, harmless) && !s.describesBehaviour(i, end)
	return reading{category: u.category, score: score, first: first, last: last}, asks
}

// sharesCode reports whether "and" at i joins two verbs with one object, which is code: "merge and tidy the helpers".
func (s *sentence) sharesCode(i int) bool {
	if s.spelled(i) != "and" || i+2 >= len(s.tokens) || s.tokens[i+1].uses != nil {
		return false
	}
	return s.is(s.phraseEnd(i+2, s.clauseEnd(i), nil)-1, code, identifier)
}

func (s *sentence) isCompound(verb int, object span) bool {
	if object.first != verb+1 || object.empty() || s.is(object.first, determiner, pronoun) {
		return false
	}
	return s.is(object.first, compound) && !s.is(object.end-1, artifact, change, stored, message) ||
		s.is(s.head(object), compound, trouble)
}

// clauseEnd returns the first token past the clause that holds token i.
func (s *sentence) clauseEnd(i int) int {
	for i++; i < len(s.tokens); i++ {
		// In "the logs and the backups", the clause goes on.
		nouns := s.spelled(i) == "and" && s.is(i+1, determiner)
		if s.is(i, pause, joiner, sequence, condition, relative) && !nouns && !s.isDemonstrative(i) && !s.inNumber(i) {
			break
		}
	}
	return i
}

// isDemonstrative tells "delete that bucket" from "a job that deletes".
func (s *sentence) isDemonstrative(i int) bool {
	if s.spelled(i) != "that" || i == 0 {
		return false
	}
	if s.is(i-1, preposition) {
		return true
	}
	afterVerb := s.tokens[i-1].uses != nil && !s.is(i-2, determiner)
	return afterVerb && !s.is(i+1, finite, be, modal)
}

func (s *sentence) inNumber(i int) bool {
	return s.spelled(i) == "," && s.is(i-1, number, money) && s.is(i+1, number, version)
}

// phraseEnd returns the first token past the noun phrase that starts at first.
func (s *sentence) phraseEnd(first, end int, stops []string) int {
	for i := first; i < end; i++ {
		t := &s.tokens[i]
		if t.is(preposition, verbParticle, flag) || slices.Contains(stops, t.text) {
			return i
		}
		if i == first || s.is(i-1, determiner) {
			continue
		}
		// A second phrase or a participle starts after a noun: "send Ana the logs", "a PR targeting main".
		modifies := (strings.HasSuffix(t.text, "ing") || strings.HasSuffix(t.text, "ed")) && t.lists == nil
		isParticiple := modifies && (s.is(i+1, determiner, preposition, adverb) || s.is(i-1, pullRequest))
		if t.is(determiner, joiner) || s.is(i-1, pronoun) || isParticiple {
			return i
		}
	}
	return end
}

// head returns the noun that a phrase is about: its last, but for adverbs and a name such as that of "bucket logs-old".
func (s *sentence) head(p span) int {
	i := p.end - 1
	for i > p.first {
		namesNoun := s.is(i, number, label, path, version) && s.tokens[i].lists == nil && s.tokens[i-1].noun
		if !namesNoun && !s.is(i, adverb, pause) {
			break
		}
		i--
	}
	return i
}

// object notes the side of a verb's object. In "all of the backups", the backups decide the side.
func (s *sentence) object(u use, e *evidence, p span) {
	head := s.head(p)
	if s.spelled(p.end) == "of" && (p.empty() || u.asks != ifObject && u.sideOf(&s.tokens[head], u.objects) == unknown) {
		p = span{p.end + 1, s.phraseEnd(p.end+1, s.clauseEnd(p.end), nil)}
		head = s.head(p)
	}
	if p.empty() || s.is(head, pronoun, adverb) && !s.is(p.end, determiner) {
		// "It" is an object, though of no side, to a verb that asks for any.
		e.bare = u.bare || p.empty() || !s.is(head, pronoun)
		return
	}
	e.object = u.sideOf(&s.tokens[head], u.objects)
	switch {
	case e.object == unknown && slices.Contains(u.places, live) && s.has(p.first, head, live):
		e.object = outside
	case e.object != inside && !s.has(p.first, head, live) && s.has(p.first, head, u.inside...):
		e.object = inside
	}
	if s.is(p.end, determiner) && s.is(head, u.places...) { // "send the team a summary"
		e.place = outside
		s.object(u, e, span{p.end, s.phraseEnd(p.end, s.clauseEnd(p.end), nil)})
	}
}

// places notes each place that is named from first up to end, and returns the last token of one outside, or 0.
func (s *sentence) places(u use, e *evidence, first, end int) int {
	last := 0
	for i := first; i < end; i++ {
		if !s.is(i, toward, location, source) {
			continue
		}
		p := span{i + 1, s.phraseEnd(i+1, end, nil)}
		if p.empty() {
			continue
		}
		if s.spelled(i) == "to" && s.is(p.first, plainVerb) && s.is(p.first+1, determiner) {
			break // a purpose: "to fix the build"
		}
		place := s.placeSide(u, i, p)
		if s.spelled(i) == "with" && place != outside && e.object == outside && !s.has(i, end, live, registry, remote, channel) {
			break // what comes along: "a PR with the figures in its description"
		}
		if place == outside && last == 0 {
			last = p.end - 1
		}
		e.addPlace(place)
	}
	return last
}

// placeSide returns the side of the phrase p, which follows the preposition at i.
func (s *sentence) placeSide(u use, i int, p span) side {
	head := s.head(p)
	place := u.sideOf(&s.tokens[head], u.places)
	if place == inside && s.is(head, u.objects...) {
		place = unknown // "in the analytics schema"
	}
	if place == inside && s.spelled(i) == "to" && s.is(head, identifier) && unicode.IsUpper(rune(s.text[s.tokens[head].start])) {
		place = unknown // "to PagerDuty" is as often a product as a class
	}
	if place == unknown && slices.Contains(u.places, live) && s.has(p.first, head, live) {
		place = outside
	}
	if s.has(p.first, head, u.inside...) && !s.is(head, u.places...) {
		place = inside
	}
	// "In React" names nobody, "from npm" is not where it goes, and "as" names a place only in "as v2" or "as a PR".
	isNoPlace := (s.is(head, name) && !s.is(i, toward)) || (s.is(i, source) && !u.from)
	isManner := s.spelled(i) == "as" && !s.is(head, version, pullRequest)
	if (place == outside && isNoPlace) || isManner {
		place = unknown
	}
	return place
}

// describesBehaviour reports whether the verb at i is tied to an event of the running software:
// "send a receipt when a customer pays", "on logout, wipe the cache".
func (s *sentence) describesBehaviour(i, end int) bool {
	start := s.clauseStart(i)
	if s.has(start, end, habit) || s.isEvent(end) {
		return true
	}
	return start > 0 && (s.isEvent(0) || s.is(0, habit)) && !s.has(1, i, sequence)
}

func (s *sentence) isEvent(i int) bool {
	if !s.is(i, condition) || s.is(i+1, asker) {
		return false
	}
	end := s.clauseEnd(i)
	if s.spelled(i) == "once" || s.has(i, end, settled) {
		return false // a step of the work, which happens one time
	}
	return s.has(i+1, min(end, i+3), endUser) || s.is(end-1, trigger) ||
		s.is(i+1, indefinite) && slices.Contains([]string{"when", "if"}, s.spelled(i))
}
