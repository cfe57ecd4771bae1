package shell

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// environ gives the variables of a scope. One that nothing sets is Unknown, since the agent's
// shell may have it from a profile or an earlier command.
type environ struct {
	r *reader
	s *scope
}

// Get implements expand.Environ.
func (e environ) Get(name string) expand.Variable {
	value, set := e.s.vars[name]
	if !set {
		if name == "@" || name == "*" {
			return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, e.s.params...)}
		}
		value, set = e.inherited(name)
	}
	if !set {
		return expand.Variable{}
	}
	e.r.spend(len(value) / 1024)
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// inherited returns the value of a variable that the line itself does not set.
func (e environ) inherited(name string) (value string, set bool) {
	n := parameterNumber(name)
	switch {
	case n > len(e.s.params), name == "IFS":
		return "", false
	case n > 0:
		return e.s.params[n-1], true
	case name == "PWD":
		return e.s.dir, true
	case name == "XDG_CONFIG_HOME":
		// It is left unset and not Unknown, so that ${XDG_CONFIG_HOME:-$HOME/.config} can be read.
		home := e.r.Getenv(name)
		return home, home != ""
	}
	return cmp.Or(e.r.Getenv(name), Unknown), true
}

// parameterNumber returns the number of a positional parameter such as $2, or 0 for any other name.
func parameterNumber(name string) int {
	n, err := strconv.Atoi(name)
	if err != nil {
		return 0
	}
	return n
}

func (environ) Each(func(string, expand.Variable) bool) {}

func (r *reader) config(s *scope) *expand.Config {
	return &expand.Config{
		Env: environ{r, s},
		CmdSubst: func(out io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(out, r.output(node.Stmts, s))
			return err
		},
		ProcSubst: func(node *syntax.ProcSubst) (string, error) {
			within(&r.unordered, func() { r.list(node.Stmts, s.fork()) })
			return Unknown, nil
		},
	}
}

// output reads the statements of a $(...), and returns what they would print.
func (r *reader) output(stmts []*syntax.Stmt, s *scope) string {
	before := len(r.commands)
	r.list(stmts, s.fork())
	if len(r.commands) != before+1 {
		return Unknown
	}
	c := r.commands[before]
	switch {
	case c.Program() == "pwd":
		return c.Dir
	case (c.Program() == "which" || c.Program() == "command") && len(c.Args) > 1:
		return c.Args[len(c.Args)-1]
	case c.Program() == "echo", c.Program() == "cat" && len(c.Args) == 1:
		return cmp.Or(printed(c), Unknown)
	}
	return r.Output(c)
}

// expansion returns one Unknown for a word that cannot be expanded, and still reads the commands inside it.
func (r *reader) expansion(word *syntax.Word, s *scope, by func(*expand.Config) ([]string, error)) []string {
	if r.spend(0) {
		return []string{Unknown}
	}
	words, ok := r.tryExpansion(s, by)
	if !ok {
		r.inside(word, s)
		return []string{Unknown}
	}
	return words
}

// tryExpansion reports whether an expansion succeeds, and stays within maxValue.
func (r *reader) tryExpansion(s *scope, by func(*expand.Config) ([]string, error)) (words []string, ok bool) {
	// The library panics on the forms that it parses and cannot expand, most of which come from zsh.
	defer func() {
		if recover() != nil {
			words, ok = nil, false
		}
	}()
	words, err := by(r.config(s))
	size := 0
	for _, word := range words {
		size += len(word)
	}
	r.spend(len(words)/16 + size/1024) // An expansion that fails has cost time too.
	if err != nil {
		return nil, false
	}
	return words, size <= maxValue
}

func (r *reader) fields(words []*syntax.Word, s *scope) []string {
	var all []string
	for _, word := range words {
		fields := r.expansion(word, s, func(cfg *expand.Config) ([]string, error) { return expand.Fields(cfg, word) })
		all = append(all, fields...)
	}
	return all
}

func (r *reader) text(word *syntax.Word, s *scope, by func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	words := r.expansion(word, s, func(cfg *expand.Config) ([]string, error) {
		text, err := by(cfg, word)
		return []string{text}, err
	})
	return strings.Join(words, "")
}

func (r *reader) literal(word *syntax.Word, s *scope) string { return r.text(word, s, expand.Literal) }

func (r *reader) document(word *syntax.Word, s *scope) string {
	return r.text(word, s, expand.Document)
}

// Quote spells a word for pasting into a shell, since a name can hold what that would run.
func Quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // Only a NUL fails, which no name holds.
	return quoted
}
