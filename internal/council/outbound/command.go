package outbound

import (
	"slices"
	"strings"
)

// A command is a program and the arguments that make it outbound, in order, each with its alternatives.
type command struct {
	category  Category
	arguments [][]string
}

// maxArguments is how far past a program its arguments are looked for.
const maxArguments = 8

func (v *vocabulary) addCommand(category Category, pattern string) {
	fields := strings.Fields(pattern)
	c := command{category: category}
	for _, argument := range fields[1:] {
		c.arguments = append(c.arguments, strings.Split(argument, "|"))
	}
	for program := range strings.SplitSeq(fields[0], "|") {
		w := v.word(program)
		w.commands = append(w.commands, c)
	}
}

// matchCommand returns the last token of the command c, if token i is its program and its arguments follow.
func (s *sentence) matchCommand(c command, i int) (int, bool) {
	last := i
	for wanted := c.arguments; len(wanted) > 0; {
		last++
		if last == len(s.tokens) || last > i+maxArguments || s.tokens[last].hangul ||
			s.is(last, determiner, preposition, joiner, relative, condition, finite, modal, be) {
			return 0, false
		}
		if isArgument(s.spelled(last), wanted[0]) {
			wanted = wanted[1:]
		}
	}
	return last, !s.is(last+1, compound, trouble) && !s.has(i, s.clauseEnd(last), harmless)
}

// isArgument reports whether a word is one of an argument's alternatives. An alternative that ends in * is a prefix.
func isArgument(word string, alternatives []string) bool {
	return slices.ContainsFunc(alternatives, func(argument string) bool {
		prefix, open := strings.CutSuffix(argument, "*")
		return word == argument || (open && strings.HasPrefix(word, prefix))
	})
}
