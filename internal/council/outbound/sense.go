package outbound

import "slices"

// A sense is one outbound meaning of some verbs, with what they must act on to have it.
type sense struct {
	category Category
	asks     threshold
	bare     bool     // it asks with no object, or with "it"
	from     bool     // it takes something away, so a source is one of its places
	with     []string // one of these words must follow, as "out" follows "roll"

	objects, places, inside, cues []string // names of lists
}

// A threshold is how much a sense needs to be an ask.
type threshold string

const (
	always    threshold = "always"
	usually   threshold = "usually"
	ifOutside threshold = "if outside"
	ifObject  threshold = "if object"
	ifPlace   threshold = "if place"
	ifBoth    threshold = "if both"
)

// A side says whether a noun lies in the code, or in the world outside it.
type side int

const (
	inside side = iota - 1
	unknown
	outside
)

// Evidence is what a clause says of a verb's object and of where it goes.
type evidence struct {
	object, place side
	bare          bool // no object is named
	cued          bool // an earlier word sets the scene, as "commit" does for "push"
	stated        bool // the clause states a result, which a description of software does as well
}

func (s *sense) sideOf(t *token, wanted []string) side {
	switch {
	case t.is(s.inside...):
		return inside
	case t.is(wanted...):
		return outside
	case t.is(code, compound, identifier):
		return inside
	}
	return unknown
}

// addPlace notes one destination or source. One that is outside outweighs the rest.
func (e *evidence) addPlace(place side) {
	if place != unknown && e.place != outside {
		e.place = place
	}
}

// A reading is one sense of a verb that asks, with its score and the tokens to quote.
type reading struct {
	category    Category
	score       side
	first, last int
}

// reportBest reports the readings of one verb that score highest, so "release it to production" is only a deploy.
func (s *sentence) reportBest(readings []reading) {
	for _, r := range readings {
		if !slices.ContainsFunc(readings, func(other reading) bool { return other.score > r.score }) {
			s.report(r.category, r.first, r.last)
		}
	}
}

// score weighs the evidence, and reports whether it is enough. A place counts for more than an object:
// a script is code, but not once it goes to staging.
func (s *sense) score(e evidence) (side, bool) {
	if e.bare && s.bare {
		e.object = outside
	}
	if e.cued && e.object == unknown {
		e.object = outside
	}
	score := 2*e.object + 3*e.place
	enough := s.enough(e, score)
	// Of two senses that fit equally, the one that names its object is the closer.
	score *= 2
	if s.asks == ifObject || s.asks == ifBoth {
		score++
	}
	return score, enough
}

func (s *sense) enough(e evidence, score side) bool {
	switch s.asks {
	case always:
		return !e.stated || score >= 0
	case usually:
		return score > 0 || score == 0 && !e.stated && !e.bare
	case ifObject:
		return e.object == outside && score > 0
	case ifPlace:
		return e.place == outside && (e.object != inside || !e.stated)
	case ifBoth:
		return e.object == outside && e.place == outside
	}
	return score > 0
}
