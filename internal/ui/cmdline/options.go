package cmdline

import (
	"slices"
	"strings"
)

// option is one option as it was typed, without its dashes.
type option struct {
	name, value string
	long        bool
}

// is reports whether the option has a name. Like git, it accepts the start of a long name.
func (o option) is(name string) bool {
	if len(name) == 1 || !o.long {
		return !o.long && o.name == name
	}
	return o.name != "" && strings.HasPrefix(name, o.name)
}

// isAmong reports whether the option has one of some names, which are separated by spaces.
func (o option) isAmong(names string) bool { return slices.ContainsFunc(strings.Fields(names), o.is) }

// flag returns the option's name with its dashes.
func (o option) flag() string {
	if o.long {
		return "--" + o.name
	}
	return "-" + o.name
}

// among reports whether word is one of the words of a list.
func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// options is a command's arguments, divided into its options and the rest.
type options struct {
	given    []option
	operands []string
}

// parse splits arguments the way getopt does. short and long name the options that take a value, so
// that a value is never taken for an option. A letter before "?" takes one only if it is attached.
func parse(args []string, short, long string) options {
	var o options
	// next takes the next argument, or "" if none is left.
	next := func() string {
		if len(args) == 0 {
			return ""
		}
		arg := args[0]
		args = args[1:]
		return arg
	}
	for len(args) > 0 {
		arg := next()
		switch {
		case arg == "--" || arg == "--end-of-options":
			o.operands = append(o.operands, args...)
			return o
		case strings.HasPrefix(arg, "--"):
			name, value, attached := strings.Cut(arg[2:], "=")
			given := option{name: name, value: value, long: true}
			if !attached && given.isAmong(long) {
				given.value = next()
			}
			o.given = append(o.given, given)
		case len(arg) > 1 && arg[0] == '-':
			o.given = append(o.given, parseLetters(arg[1:], short, next)...)
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

// parseLetters reads short options that are written together. The first that takes a value takes the rest
// of the letters, or else the next argument.
func parseLetters(letters, short string, next func() string) []option {
	var all []option
	for i := range len(letters) {
		given := option{name: letters[i : i+1]}
		if !strings.Contains(short, given.name) {
			all = append(all, given)
			continue
		}
		given.value = letters[i+1:]
		if given.value == "" && !strings.Contains(short, given.name+"?") {
			given.value = next()
		}
		return append(all, given)
	}
	return all
}

// values returns the value of each use of an option, in order.
func (o options) values(name string) []string {
	var all []string
	for _, given := range o.given {
		if given.is(name) {
			all = append(all, given.value)
		}
	}
	return all
}

// has reports whether any of the options was given.
func (o options) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(o.values(name)) > 0 })
}

// last reports whether one of the options was given, and not taken back by a later undo.
func (o options) last(undo string, names ...string) bool {
	on := false
	for _, given := range o.given {
		switch {
		case slices.ContainsFunc(names, given.is):
			on = true
		case given.is(undo):
			on = false
		}
	}
	return on
}

// final returns the value of the last of the options that was given.
func (o options) final(names ...string) string {
	value := ""
	for _, given := range o.given {
		if slices.ContainsFunc(names, given.is) {
			value = given.value
		}
	}
	return value
}
