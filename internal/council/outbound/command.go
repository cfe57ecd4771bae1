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

// matchCommand returns the last token of c, whose program is token i.
func (s *sentence) matchCommand(c command, i int) (last int, ok bool) {
	wanted := c.arguments
	for last = i; len(wanted) > 0; {
		last++
		if last == len(s.tokens) || last > i+maxArguments || s.tokens[last].hangul ||
			s.is(last, determiner, preposition, joiner, relative, condition, finite, modal, be) {
			return 0, false
		}
		if slices.ContainsFunc(wanted[0], func(argument string) bool {
			prefix, open := strings.CutSuffix(argument, "*")
			return s.spelled(last) == argument || open && strings.HasPrefix(s.spelled(last), prefix)
		}) {
			wanted = wanted[1:]
		}
	}
	return last, !s.is(last+1, compound, trouble) && !s.has(i, s.clauseEnd(last), harmless)
}
