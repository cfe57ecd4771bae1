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

func (e environ) Get(name string) expand.Variable {
	value, set := e.s.vars[name]
	n, err := strconv.Atoi(name)
	switch {
	case set:
	case name == "@" || name == "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, e.s.params...)}
	case err == nil && n > len(e.s.params), name == "IFS":
		return expand.Variable{}
	case err == nil && n > 0:
		value = e.s.params[n-1]
	case name == "PWD":
		value = e.s.dir
	case name == "XDG_CONFIG_HOME":
		// As in ${XDG_CONFIG_HOME:-$HOME/.config}.
		if value = e.r.Getenv(name); value == "" {
			return expand.Variable{}
		}
	default:
		value = cmp.Or(e.r.Getenv(name), Unknown)
	}
	e.r.spend(len(value) / 1024)
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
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
func (r *reader) expansion(word *syntax.Word, s *scope, by func(*expand.Config) ([]string, error)) (words []string) {
	if r.spend(0) {
		return []string{Unknown}
	}
	unread := func() {
		words = []string{Unknown}
		r.inside(word, s)
	}
	// The library panics on the forms that it parses and cannot expand, most of them zsh's.
	defer func() {
		if recover() != nil {
			unread()
		}
	}()
	words, err := by(r.config(s))
	size := 0
	for _, word := range words {
		size += len(word)
	}
	if r.spend(len(words)/16 + size/1024); err != nil || size > maxValue {
		unread()
	}
	return words
}

func (r *reader) fields(words []*syntax.Word, s *scope) (all []string) {
	for _, word := range words {
		all = append(all, r.expansion(word, s, func(cfg *expand.Config) ([]string, error) { return expand.Fields(cfg, word) })...)
	}
	return all
}

func (r *reader) text(word *syntax.Word, s *scope, by func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	return strings.Join(r.expansion(word, s, func(cfg *expand.Config) ([]string, error) {
		text, err := by(cfg, word)
		return []string{text}, err
	}), "")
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
