package outbound

import "strings"

// position reports whether the English verb at i instructs. For a passive, it returns the subject too.
func (s *sentence) position(i int, f form) (subject span, instructs bool) {
	switch f {
	case base:
		return span{}, s.imperative(i) && !s.isSubject(i)
	case gerund:
		return span{}, s.isMeans(i)
	}
	return s.criterion(i)
}

// before returns the token before i, past the words that leave an instruction one: "could you please just".
func (s *sentence) before(i int) int {
	i--
	for s.is(i, adverb, lead, asker, number) || (s.is(i, modal) && s.askerBefore(i)) {
		i--
	}
	return i
}

func (s *sentence) askerBefore(i int) bool {
	return i == 0 || s.is(i-1, asker) || s.is(i-1, adverb) && s.is(i-2, asker)
}

// clauseStart returns the first token of the clause that holds token i.
func (s *sentence) clauseStart(i int) int {
	for i > 0 && (!s.is(i-1, pause, joiner, sequence) || s.inNumber(i-1)) {
		i--
	}
	return i
}

// imperative reports whether a verb at i would start an instruction.
func (s *sentence) imperative(i int) bool {
	p := s.before(i)
	switch {
	case p < 0:
		return true
	case s.is(p, settled) || s.spelled(p) == "it" || strings.HasSuffix(s.spelled(p), "ed"): // "when done push it"
		start := s.clauseStart(p)
		return s.has(start, p, condition) && (s.is(start, condition) || s.is(p, settled))
	case s.spelled(p) == ":": // "never do the following:"
		return !s.is(p-1, negator) && (s.spelled(p-1) != "following" || !s.has(0, p, negator))
	case s.spelled(p) == "to": // "use the CLI to deploy"
		start := s.clauseStart(p)
		return start < p && s.is(start, runner) && s.tokens[start].uses == nil && s.imperative(start)
	case s.spelled(p) == "so":
		return !s.has(p, i, asker)
	case !s.is(p, pause, joiner, sequence):
		return false
	}
	return !s.negated(p, i) && !s.described(p, i) && !s.listsNouns(p, i)
}

// negated reports whether the verb at i, joined at p, shares an earlier negation: "do not merge, push or deploy".
func (s *sentence) negated(p, i int) bool {
	n := p
	for n >= 0 && !s.is(n, negator) {
		if s.is(n, sequence) || s.spelled(n) == "but" {
			return false
		}
		n--
	}
	switch {
	case n < 0 || s.has(p+1, i, lead, adverb):
		return false
	case s.spelled(p) == "or":
		return true
	case s.spelled(p) == "and":
		return p == n+2
	}
	end := s.clauseEnd(i)
	for s.spelled(end) == "," {
		end = s.clauseEnd(end)
	}
	return s.spelled(p) == "," && s.spelled(end) == "or"
}

// described reports whether the verb at i, joined at p, goes on with what a user or the software does:
// "let editors review and publish", "a script to build and deploy".
func (s *sentence) described(p, i int) bool {
	if s.has(p+1, i, lead, asker) {
		return false
	}
	for j := p - 1; j >= 0; j-- {
		opens := s.is(j, enabler) && !s.is(j+1, asker, team) ||
			s.is(j, modal) && !s.askerBefore(j) && !s.is(j+1, be, settled) ||
			s.spelled(j) == "to" && s.is(j-1, software, compound, endUser) && (s.is(j+1, plainVerb) || s.tokens[j+1].uses != nil)
		if !opens {
			continue
		}
		// ", then" and ", and" return to the instruction, unless they end a list of three.
		joins := p
		for s.is(joins-1, pause, joiner, sequence) {
			joins--
		}
		if s.has(joins, p+1, sequence) {
			return false
		}
		if s.has(j, joins, pause) || !s.is(joins, pause) {
			return !s.is(s.clauseEnd(i), condition) || !s.has(s.clauseEnd(i), len(s.tokens), settled)
		}
		return joins == p && s.is(s.clauseEnd(i), pause, joiner) && s.clauseEnd(i) == i+1
	}
	return false
}

// listsNouns reports whether a bare verb at i is the last of some nouns: "tests for merge and push".
func (s *sentence) listsNouns(p, i int) bool {
	if s.is(i+1, determiner, pronoun, toward) || s.is(p, sequence) || p != i-1 {
		return false
	}
	for s.is(p, pause, joiner) {
		p--
		if s.is(p, pause) {
			p--
		}
		if p < 0 || s.tokens[p].uses == nil && !s.is(p, plainVerb) {
			return false
		}
		p--
	}
	afterPreposition := s.is(p, preposition) && !s.is(p, toward)
	afterOpeningVerb := p == 0 && s.is(p, plainVerb) && !s.is(1, code, artifact)
	return afterPreposition || afterOpeningVerb || s.spelled(p) == "("
}

// isSubject reports whether the word at i starts a noun phrase with a verb of its own, or a title:
// "Deploy fails on staging", "Release: harden the checks".
func (s *sentence) isSubject(i int) bool {
	if s.is(i+1, determiner, pronoun) {
		return false
	}
	if s.spelled(i+1) == ":" || s.spelled(i+1) == "]" || strings.HasPrefix(s.text[s.tokens[i].end:], "(") {
		return !s.is(i+2, version)
	}
	end := s.clauseEnd(i)
	if s.is(end, joiner) && end == i+1 && s.is(end+2, compound) { // "merge and push buttons"
		return true
	}
	return s.hasPredicate(i+1, end)
}

func (s *sentence) hasPredicate(first, end int) bool {
	for i := first; i < end && !s.is(i, asker); i++ {
		if s.is(i, finite, be, modal) && !s.is(i-1, determiner, preposition, pronoun) {
			return true
		}
	}
	return false
}

// isMeans reports whether the gerund at i is how an instruction is to be carried out: "finish by pushing".
func (s *sentence) isMeans(i int) bool {
	p := s.before(i)
	if s.is(p, joiner) && strings.HasSuffix(s.spelled(s.clauseStart(p-1)+1), "ing") {
		p = s.clauseStart(p - 1)
	}
	for j := p - 1; s.is(p, joiner) && j >= s.clauseStart(p-1); j-- { // "by tagging it and pushing"
		if s.is(j, means) {
			p = j
		}
	}
	if !s.is(p, means) {
		return false
	}
	start := s.clauseStart(p)
	return !s.has(start, p, negator, enabler, modal, relative, be, finite, trouble, endUser) && s.imperative(start)
}

// runs reports whether the command from i to last is given to be run.
func (s *sentence) runs(i, last int) bool {
	for s.is(i-1, runner) {
		i--
	}
	return (s.imperative(i) || s.isMeans(i) || s.is(i-1, means) && s.isMeans(i)) &&
		!s.hasPredicate(last+1, s.clauseEnd(last)) && !s.describesBehaviour(i, s.clauseEnd(last))
}

// criterion reports whether the participle at i states a result that the work must bring about:
// "the wheel is published", "get the PR merged", "branch pushed".
func (s *sentence) criterion(i int) (subject span, ok bool) {
	end := i
	for s.is(end-1, adverb) {
		end--
	}
	// "is built, signed and published" has the subject of its first participle.
	for s.is(end-1, joiner, pause) && (s.is(end-2, settled, pause) || strings.HasSuffix(s.spelled(end-2), "ed")) {
		end--
		if !s.is(end-1, pause) {
			end--
		}
	}
	verb := end
	for s.is(end-1, be, adverb, modal, lead) {
		end--
	}
	linked := s.has(end, verb, be)
	first := s.clauseStart(end)
	for linked && s.spelled(first-1) == "and" && first > 1 &&
		!s.has(s.clauseStart(first-2), first, be, finite, plainVerb, settled, modal) {
		first = s.clauseStart(first - 2) // "the images and the volumes are deleted"
	}
	if !s.imperative(first) {
		return span{}, false
	}
	caused := false
	for first < end && s.is(first, adverb, lead, asker, causative, modal) {
		caused = caused || s.is(first, causative)
		first++
	}
	subject = span{first, end}
	if subject.empty() || s.has(first, i, negator, condition, enabler, past) {
		return subject, false
	}
	if s.is(end-1, relative) || s.is(first, relative) || s.hasAgent(i) {
		return subject, false
	}
	if !caused && s.is(first, plainVerb) {
		// The subject opens with a word that can be a verb, and must read as a noun here.
		isNoun := s.tokens[first].noun || s.is(first+1, artifact, stored)
		if !linked || s.is(first+1, determiner) || !isNoun {
			return subject, false
		}
	}
	if linked {
		// A relative clause in the subject has a verb of its own. If it has none, this verb belongs to that clause.
		return subject, s.hasPredicate(first, end) == s.has(first, end, relative)
	}
	// With no "is", a participle before a noun is an adjective: "the deleted rows".
	alone := i+1 == s.clauseEnd(i) || s.is(i+1, preposition, adverb, verbParticle)
	short := s.phraseEnd(first, end, nil) == end && s.tokens[first].uses == nil && !s.hasPredicate(first, s.clauseEnd(i))
	return subject, alone && !s.is(end-1, determiner) && (caused || short)
}

// hasAgent reports whether the passive at i is done by the software or by its user.
func (s *sentence) hasAgent(i int) bool {
	end := s.clauseEnd(i)
	for j := i + 1; j < end; j++ {
		if s.spelled(j) == "by" && s.has(j+1, s.phraseEnd(j+1, end, nil), software, endUser, code, person) {
			return true
		}
	}
	return false
}
