package outbound

// The lists that the grammar names. The vocabulary's files say what each holds.
const (
	abbreviation = "abbreviation"
	adverb       = "adverb"
	artifact     = "artifact"
	asker        = "asker"
	be           = "be"
	branch       = "branch"
	causative    = "causative"
	change       = "change"
	channel      = "channel"
	code         = "code"
	compound     = "compound"
	condition    = "condition"
	determiner   = "determiner"
	enabler      = "enabler"
	endUser      = "end_user"
	environment  = "environment"
	finite       = "finite"
	habit        = "habit"
	harmless     = "harmless"
	indefinite   = "indefinite"
	joiner       = "joiner"
	lead         = "lead"
	light        = "light"
	live         = "live"
	location     = "location"
	means        = "means"
	message      = "message"
	modal        = "modal"
	negator      = "negator"
	past         = "past"
	pause        = "pause"
	person       = "person"
	plainVerb    = "plain_verb"
	preposition  = "preposition"
	pronoun      = "pronoun"
	pullRequest  = "pull_request"
	registry     = "registry"
	relative     = "relative"
	remote       = "remote"
	runner       = "runner"
	sequence     = "sequence"
	settled      = "settled"
	software     = "software"
	source       = "source"
	stored       = "stored"
	team         = "team"
	toward       = "toward"
	trigger      = "trigger"
	trouble      = "trouble"
	verbParticle = "verb_particle"
)

// The lists that shapeOf fills.
const (
	address    = "address"
	flag       = "flag_word"
	identifier = "identifier"
	label      = "label"
	money      = "money"
	name       = "name"
	number     = "number"
	path       = "path"
	ticket     = "ticket"
	version    = "version"
)

// isGrammar reports whether a list holds words that shape a clause, which the tail of "sign-in" does not.
func isGrammar(list string) bool {
	switch list {
	case adverb, be, condition, determiner, finite, joiner, lead, modal, negator,
		preposition, pronoun, relative, sequence, verbParticle:
		return true
	}
	return false
}
