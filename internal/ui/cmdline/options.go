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

// is also accepts the start of a long name, as git does.
func (o option) is(name string) bool {
	if len(name) == 1 || !o.long {
		return !o.long && o.name == name
	}
	return o.name != "" && strings.HasPrefix(name, o.name)
}

type options struct {
	given    []option
	operands []string
}

// parse splits arguments the way getopt does. short and long name the options that take a value, so
// that a value is never taken for an option. A letter before "?" takes one only if it is attached.
func parse(args []string, short, long string) (o options) {
	for i := 0; i < len(args); i++ {
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch arg := args[i]; {
		case arg == "--" || arg == "--end-of-options":
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case strings.HasPrefix(arg, "--"):
			name, value, attached := strings.Cut(arg[2:], "=")
			given := option{name, value, true}
			if !attached && slices.ContainsFunc(strings.Fields(long), given.is) {
				given.value = next()
			}
			o.given = append(o.given, given)
		case len(arg) > 1 && arg[0] == '-':
			for letters := arg[1:]; letters != ""; {
				given := option{name: letters[:1]}
				if letters = letters[1:]; strings.Contains(short, given.name) {
					if given.value, letters = letters, ""; given.value == "" && !strings.Contains(short, given.name+"?") {
						given.value = next()
					}
				}
				o.given = append(o.given, given)
			}
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

func (o options) values(name string) (all []string) {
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
func (o options) last(undo string, names ...string) (on bool) {
	for _, given := range o.given {
		on = slices.ContainsFunc(names, given.is) || (on && !given.is(undo))
	}
	return on
}

// final returns the value of the last of the options that was given.
func (o options) final(names ...string) (value string) {
	for _, given := range o.given {
		if slices.ContainsFunc(names, given.is) {
			value = given.value
		}
	}
	return value
}
