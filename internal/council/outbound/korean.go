package outbound

import (
	"slices"
	"strings"
)

// readKorean reports each verb or command whose ending asks, and that acts on something outside.
func (s *sentence) readKorean() {
	for i := range s.tokens {
		t := &s.tokens[i]
		for _, c := range t.commands {
			if last, ok := s.matchCommand(c, i); ok && s.runsKorean(last) {
				s.report(c.category, i, last)
			}
		}
		if t.uses == nil {
			continue
		}
		kind := s.endingOf(i)
		if !s.asksKorean(i, kind) {
			continue
		}
		var readings []reading
		for _, u := range t.uses {
			if u.form != base || u.with != nil {
				continue
			}
			e, first := s.arguments(i, u, kind)
			if score, ok := u.score(e); ok && !s.has(first, i, harmless) {
				readings = append(readings, reading{category: u.category, score: score, first: first, last: i})
			}
		}
		s.reportBest(readings)
	}
}

// asksKorean reports whether the verb at i, with that ending, tells the reader to act.
func (s *sentence) asksKorean(i int, kind ending) bool {
	switch kind {
	case request, statement, result:
	case link, nounLink:
		// A linked verb shares the mood of what follows: "압축하고 전송하는 함수".
		for j := i + 1; j < len(s.tokens); j++ {
			if s.modifies(j) || kind == nounLink && s.is(j, compound, trouble, negator) {
				return false
			}
		}
	default:
		return false
	}
	if s.is(i-1, negator) && s.tokens[i-1].text == "안" {
		return false
	}
	// The subject of a purpose or a reason is not the subject of the verb: "고객이 쓸 수 있도록 배포해".
	for j := i - 1; j >= 0 && !s.endsWith(j, "도록", "있게", "으니", "니까", "므로", "때문에"); j-- {
		isSubject := s.tokens[j].role == asSubject || (s.tokens[j].role == asTopic && kind == statement)
		isOther := s.is(j, endUser) || (s.is(j, software) && kind == statement)
		doneByOther := isSubject && isOther && kind != result
		if s.is(j, habit) || doneByOther || (s.is(j, trigger) && s.isCondition(j)) {
			return false
		}
	}
	return true
}

func (s *sentence) written(i int) string { return s.text[s.tokens[i].start:s.tokens[i].end] }

func (s *sentence) endsWith(i int, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s.written(i), suffix) })
}

// modifies reports whether token i is a verb that says what software does: "하는 기능", "하도록", "할 수 있게".
func (s *sentence) modifies(i int) bool {
	if s.endsWith(i, "도록") || s.written(i) == "수" {
		return true
	}
	return s.endsWith(i, "하는", "되는", "주는", "내는") && s.is(i+1, compound, code, software, trouble)
}

// isCondition reports whether token i, or the word after it, means "when": "누르면", "클릭 시".
func (s *sentence) isCondition(i int) bool {
	return s.endsWith(i, "면", "시") || i+1 < len(s.tokens) && slices.Contains([]string{"시", "시에", "때", "때마다"}, s.written(i+1))
}

// endsClause reports whether token i is the verb of an earlier clause.
func (s *sentence) endsClause(i int) bool {
	t := &s.tokens[i]
	if t.is(pause, sequence) {
		return !s.inNumber(i)
	}
	mayBeVerb := t.lists == nil || (t.end > t.stemEnd && t.role == "")
	return mayBeVerb && t.role != asPlace && s.endsWith(i, "고", "면", "서", "며", "니", "해", "하여", "는데")
}

// arguments gathers the object and the places of the verb at i, and returns the first token that names one.
// A clause with no object takes that of the clause before it.
func (s *sentence) arguments(i int, u use, kind ending) (evidence, int) {
	e := evidence{bare: true, stated: kind == result, cued: s.has(0, i, u.cues...)}
	first := i
	own := true // The search is still in the verb's own clause.
	object := -1
	for j := i - 1; j >= max(0, i-12); j-- {
		t := &s.tokens[j]
		switch {
		case s.endsClause(j):
			if !e.bare {
				return e, first
			}
			own = false
		case t.is(adverb, number) && t.role != asObject || t.role == "" && t.is(label) && s.is(j-1, u.objects...):
		case t.role == asPlace:
			place := u.sideOf(t, u.places)
			toPerson := s.endsWith(j, "에게", "께", "한테") && slices.Contains(u.places, person) && !t.is(endUser)
			toLive := s.is(j-1, live) && slices.Contains(u.places, live)
			if place == unknown && (toPerson || toLive) {
				place = outside
			}
			manner := place == inside && u.asks == ifObject && s.endsWith(j, "로") // "초안 상태로"
			if own && place != unknown && !manner {
				e.addPlace(place)
				first = j
			}
		case e.bare && (t.role == asObject || (own && s.mayBeObject(j, i, e.stated))):
			found := u.sideOf(t, u.objects)
			if !own && u.bare {
				return e, first // "오타를 고치고 머지해" merges the work, not the typo
			}
			e.object = found
			e.bare = t.is(pronoun)
			object = j
			first = j
			if t.role == "" && t.is(u.places...) && found == unknown && u.asks != ifObject { // "프로덕션 반영"
				e.addPlace(outside)
			}
		case object > j && own && (t.role == "" || t.role == asOwner):
			if t.is(u.inside...) && j == object-1 {
				e.object = inside
			} else if t.is(live) && slices.Contains(u.places, live) && e.object != inside {
				e.addPlace(outside)
				first = j
			}
		}
	}
	return e, first
}

// mayBeObject reports whether the noun at j can be the object of the verb at i without an object's particle.
// A subject can if the clause states a result.
func (s *sentence) mayBeObject(j, i int, stated bool) bool {
	switch s.tokens[j].role {
	case asOwner:
		return false
	case asSubject:
		return stated
	case "":
		return s.precedesVerb(j, i)
	default:
		return true
	}
}

// precedesVerb reports whether the noun at j, which has no particle, is an argument of the verb at i, and not
// part of a place's name.
func (s *sentence) precedesVerb(j, i int) bool {
	j++
	for j < i && s.is(j, adverb, number, label) {
		j++
	}
	if j == i {
		return true
	}
	isName := s.is(j-1, live) || s.is(j, branch, environment, channel, registry, remote, person, stored)
	return s.tokens[j].role == asPlace && s.tokens[j-1].lists != nil && !isName
}

// runsKorean reports whether the command that ends at token last, or with the arguments after it, is given to be run.
func (s *sentence) runsKorean(last int) bool {
	for last+1 < len(s.tokens) && s.tokens[last].role == "" && !s.tokens[last+1].hangul && !s.is(last+1, pause) {
		last++
	}
	if s.spelled(last+1) == "명령" || s.spelled(last+1) == "명령어" {
		last++
	}
	if s.tokens[last].role == asPlace { // "kubectl apply로 … 적용하세요": the sentence's own verb decides
		last = len(s.tokens) - 1
		for last > 0 && s.tokens[last].uses == nil {
			last--
		}
	}
	return s.asksKorean(last, s.endingOf(last))
}
