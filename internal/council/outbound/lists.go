package outbound

// The lists that the grammar names. The vocabulary's files say what each holds.
const (
	abbreviation = "abbreviation"
	adverb       = "adverb"
	asker        = "asker"
	be           = "be"
	causative    = "causative"
	code         = "code"
	compound     = "compound"
	condition    = "condition"
	determiner   = "determiner"
	enabler      = "enabler"
	endUser      = "end_user"
	finite       = "finite"
	habit        = "habit"
	harmless     = "harmless"
	indefinite   = "indefinite"
	joiner       = "joiner"
	lead         = "lead"
	light        = "light"
	live         = "live"
	means        = "means"
	modal        = "modal"
	negator      = "negator"
	pause        = "pause"
	plainVerb    = "plain_verb"
	preposition  = "preposition"
	pronoun      = "pronoun"
	relative     = "relative"
	runner       = "runner"
	sequence     = "sequence"
	settled      = "settled"
	software     = "software"
	toward       = "toward"
	trigger      = "trigger"
	trouble      = "trouble"
	verbParticle = "verb_particle"
)

// The lists that shapeOf fills and the grammar names.
const (
	flag       = "flag_word"
	identifier = "identifier"
	label      = "label"
	name       = "name"
	number     = "number"
)

// isGrammar reports whether a list holds words that shape a clause, which the tail of "sign-in" does not.
func isGrammar(list string) bool {
	switch list {
	case adverb, be, condition, determiner, finite, joiner, lead, modal, negator, preposition, pronoun, relative, sequence, verbParticle:
		return true
	}
	return false
}
