// Package shell tells which programs a command line would run, with what and where. It runs nothing.
// It follows cd, variables, functions, loops, wrappers such as env, and scripts given to a shell as text.
package shell

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a word for text that only running the line would tell.
const Unknown = "\uE000"

// Known reports whether none of the words has an Unknown part.
func Known(words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, Unknown) })
}

// Command is one program that would run.
type Command struct {
	// Args is empty for a statement that only redirects.
	Args []string
	Dir  string
	// Env holds the variables that the line itself sets for it. An unset one is empty.
	Env map[string]string
	// Writes are the files that its output is redirected to.
	Writes []string
	// Input is a here-document, or what echo pipes to it.
	Input string
	// Unsure is set when its folder or variables depend on a condition, or it runs in a loop or the background.
	Unsure bool
}

// Program returns the name of the program, without its folder.
func (c Command) Program() string {
	if len(c.Args) == 0 {
		return ""
	}
	return filepath.Base(c.Args[0])
}

// Path returns the absolute form of a path that the command was given.
func (c Command) Path(name string) string { return join(c.Dir, name) }

func join(dir, name string) string {
	if filepath.IsAbs(name) || strings.HasPrefix(name, Unknown) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Start is where a line begins.
type Start struct {
	Dir    string
	Getenv func(name string) string
	// Output returns what a command inside $(...) would print, or Unknown.
	Output func(Command) string
}

// ErrTooLong is for a line that unfolds into more than anyone would type.
var ErrTooLong = errors.New("it unfolds into too many commands")

const (
	maxSteps = 20_000
	maxDepth = 200
	maxValue = 1 << 20
)

// Read returns the commands of a script in the order in which they would run, those of every branch included.
// from is the command that hands the script to a shell, with its Args as $1 and on. Beside an error, Read returns
// the commands that it could read.
func Read(script string, start Start, from Command) ([]Command, error) {
	r := &reader{Start: start, functions: map[string]*syntax.Stmt{}}
	r.script(script, scopeOf(from, from.Args))
	return r.commands, r.err
}

// reader walks the syntax of a script, and collects its commands.
type reader struct {
	Start
	commands     []Command
	functions    map[string]*syntax.Stmt
	steps, depth int
	// branched and unordered count the conditions, and the loops and background jobs, around the statement in hand.
	branched, unordered int
	err                 error
}

// scope is the state of one shell process.
type scope struct {
	dir, previous string
	stack, params []string
	vars          map[string]string
	unsure        bool
}

func scopeOf(c Command, params []string) *scope {
	s := &scope{dir: c.Dir, previous: Unknown, params: params, vars: map[string]string{}, unsure: c.Unsure}
	maps.Copy(s.vars, c.Env)
	return s
}

// fork returns the scope of a subshell, whose changes do not reach s.
func (s *scope) fork() *scope {
	child := *s
	child.vars = maps.Clone(s.vars)
	child.stack = slices.Clone(s.stack)
	return &child
}

func (r *reader) script(text string, s *scope) {
	if r.spend(len(text) / 256) {
		return
	}
	file, err := parse(text)
	if err != nil {
		r.err = err
		return
	}
	r.list(file.Stmts, s)
}

// parse reads a script as bash would, or else as zsh would: agents run the user's own shell, which on macOS is zsh.
// If neither can read the script, the error is the one for bash.
func parse(text string) (*syntax.File, error) {
	file, bashErr := syntax.NewParser().Parse(strings.NewReader(text), "")
	if bashErr == nil {
		return file, nil
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, bashErr
	}
	return file, nil
}

// spend counts some work against the limit, and reports whether the reading must end.
func (r *reader) spend(steps int) bool {
	r.steps += steps
	if r.steps <= maxSteps && r.depth <= maxDepth {
		return false
	}
	r.steps = maxSteps + 1 // The reading stays ended when the depth falls again.
	r.err = ErrTooLong
	return true
}

func (r *reader) list(stmts []*syntax.Stmt, s *scope) {
	for _, stmt := range stmts {
		r.statement(stmt, s, "")
	}
}

// within calls read with a counter raised by one.
func within(counter *int, read func()) {
	*counter++
	read()
	*counter--
}

func (r *reader) statement(stmt *syntax.Stmt, s *scope, input string) {
	if stmt == nil || r.spend(1) {
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		s = s.fork()
		r.unordered++
		defer func() { r.unordered-- }()
	}
	c := Command{Dir: s.dir, Input: input}
	r.redirect(stmt.Redirs, s, &c)
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		r.call(call, s, c)
		return
	}
	if len(c.Writes) > 0 {
		r.commands = append(r.commands, c)
	}
	r.compound(stmt.Cmd, s)
}

func (r *reader) compound(node syntax.Command, s *scope) {
	switch node := node.(type) {
	case nil:
	case *syntax.BinaryCmd:
		r.binary(node, s)
	case *syntax.Block:
		r.list(node.Stmts, s)
	case *syntax.Subshell:
		r.list(node.Stmts, s.fork())
	case *syntax.TimeClause:
		r.statement(node.Stmt, s, "")
	case *syntax.DeclClause:
		for _, assign := range node.Args {
			r.assign(assign, s)
		}
	case *syntax.FuncDecl:
		if node.Name != nil {
			r.functions[node.Name.Value] = node.Body
		}
	case *syntax.ForClause:
		within(&r.unordered, func() { r.loop(node, s) })
	case *syntax.WhileClause, *syntax.CoprocClause:
		within(&r.unordered, func() { r.inside(node, s) })
	default:
		r.inside(node, s)
	}
}

// inside reads every statement of a construct, though only some of them may run.
func (r *reader) inside(construct syntax.Node, s *scope) {
	within(&r.branched, func() {
		syntax.Walk(construct, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Stmt:
				r.statement(node, s, "")
			case *syntax.CmdSubst:
				r.list(node.Stmts, s.fork())
			default:
				return true
			}
			return false
		})
	})
}

func (r *reader) binary(node *syntax.BinaryCmd, s *scope) {
	if node.Op == syntax.AndStmt || node.Op == syntax.OrStmt {
		r.statement(node.X, s, "")
		within(&r.branched, func() { r.statement(node.Y, s, "") })
		return
	}
	// The rest are pipes, each side of which runs in a subshell.
	before := len(r.commands)
	input := ""
	r.statement(node.X, s.fork(), "")
	if len(r.commands) > before {
		input = printed(r.commands[len(r.commands)-1])
	}
	r.statement(node.Y, s.fork(), input)
}

// printed returns the output of a command that only repeats what it is given.
func printed(c Command) string {
	switch c.Program() {
	case "echo":
		return strings.Join(c.Args[1:], " ")
	case "printf":
		return strings.ReplaceAll(strings.Join(c.Args[1:], "\n"), `\n`, "\n")
	case "cat":
		return c.Input
	}
	return ""
}

func (r *reader) loop(node *syntax.ForClause, s *scope) {
	const followed = 32
	over, ok := node.Loop.(*syntax.WordIter)
	if !ok || over.Name == nil {
		r.inside(node, s)
		return
	}
	items := r.fields(over.Items, s)
	if len(items) == 0 || len(items) > followed {
		items = []string{Unknown}
	}
	for _, item := range items {
		s.vars[over.Name.Value] = item
		within(&r.branched, func() { r.list(node.Do, s) })
	}
}

func (r *reader) redirect(redirects []*syntax.Redirect, s *scope, c *Command) {
	for _, to := range redirects {
		switch to.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			c.Input = r.document(to.Hdoc, s)
		case syntax.WordHdoc:
			c.Input = r.literal(to.Word, s)
		case syntax.RdrIn, syntax.DplIn, syntax.DplOut:
			r.literal(to.Word, s)
		default:
			c.Writes = append(c.Writes, r.literal(to.Word, s))
		}
	}
}

func (r *reader) assign(a *syntax.Assign, s *scope) {
	switch {
	case a.Name == nil:
		// The name is inside a word, as in export "NAME=value".
		if name, value, found := strings.Cut(r.literal(a.Value, s), "="); found {
			r.set(s, name, value)
		}
	case a.Naked:
	case a.Array != nil:
		r.inside(a.Array, s)
		r.set(s, a.Name.Value, Unknown)
	case a.Append:
		r.set(s, a.Name.Value, environ{r, s}.Get(a.Name.Value).String()+r.literal(a.Value, s))
	default:
		r.set(s, a.Name.Value, r.literal(a.Value, s))
	}
}

func (r *reader) set(s *scope, name, value string) {
	s.vars[name] = value
	s.unsure = s.unsure || r.branched > 0
}

func (r *reader) call(node *syntax.CallExpr, s *scope, c Command) {
	c.Args = r.fields(node.Args, s)
	given := s
	if len(c.Args) > 0 {
		given = s.fork()
	}
	for _, assign := range node.Assigns {
		r.assign(assign, given)
	}
	c.Env = maps.Clone(given.vars)
	c.Unsure = s.unsure || r.unordered > 0
	if len(c.Args) > 0 || len(c.Writes) > 0 {
		r.run(c, s)
	}
}
