// Package cmdline picks out of an agent's command line what bears on the gate: pushes, commits, merges
// of pull requests, changes to files, and ways to switch hooks off. It decides nothing.
package cmdline

import (
	"slices"
	"strings"

	"seconder/internal/core/shell"
)

// Kind is what a command sets out to do.
type Kind string

// The kinds.
const (
	Push Kind = "push"
	// Commit is any command that can move a branch.
	Commit Kind = "commit"
	// Merge is the merge of a pull request on a forge.
	Merge Kind = "merge"
	// SkipHooks and MoveHooks keep git from running seconder's hooks.
	SkipHooks Kind = "skip-hooks"
	MoveHooks Kind = "move-hooks"
	// JujutsuPush is jj git push, which runs none of git's hooks.
	JujutsuPush Kind = "jujutsu-push"
	// Redirect points seconder at another user configuration.
	Redirect Kind = "redirect"
	// Write changes or removes a file, and Remove a folder with all that it holds.
	Write  Kind = "write"
	Remove Kind = "remove"
	// Unreadable is a line that could not be read to its end, and names git or gh.
	Unreadable Kind = "unreadable"
)

// Intent is one thing that a line would do.
type Intent struct {
	Kind Kind
	// Dir is where the command runs, or with Unsure where it may run.
	// Fresh is set when the line has made a new repository by then.
	Dir           string
	Unsure, Fresh bool
	// What is the path, for Write and Remove, and otherwise the words that did it.
	What string
	// Args make git push choose the same refs, or gh pr view the same pull request.
	Args []string
	// Doubt says why what a Push, a Merge or a Draft would hold cannot be told beforehand.
	Doubt string
	// Draft is set for git commit.
	Draft *Draft
}

// Context is what a line is read against.
type Context struct {
	shell.Start
	// Alias returns each definition that a git alias may have in a folder.
	Alias func(dir, name string) []string
	// JujutsuAlias returns the arguments that a jj alias stands for in a folder.
	JujutsuAlias func(dir, name string) []string
	// IsDir and Glob take absolute paths, and say what is there now.
	IsDir func(path string) bool
	Glob  func(pattern string) ([]string, error)
}

// mostUnfolded bounds the aliases and nested scripts of one line.
const mostUnfolded = 50

// finder collects the intents of one line, and remembers what its earlier commands have done.
type finder struct {
	Context
	found []Intent
	// aliases are the git aliases that the line itself defines. unfolded counts the aliases and nested scripts that were read.
	aliases  map[string]string
	unfolded int
	fresh    bool
	// busy names an earlier command of the line that may move a branch.
	busy string
	// writes names an earlier command that may change the index or a file, and moves no branch.
	writes string
	// listed is what the last ls named, which xargs may pass on.
	listed []string
}

// Read returns a line's intents, in order.
func Read(line string, c Context) []Intent {
	f := &finder{Context: c, aliases: map[string]string{}}
	f.script(line, shell.Command{Dir: c.Dir})
	return f.found
}

func (f *finder) script(text string, from shell.Command) {
	commands, err := shell.Read(text, f.Start, from)
	for _, c := range commands {
		f.command(c)
	}
	if err == nil {
		return
	}
	if strings.Contains(text, "git ") || strings.Contains(text, "gh ") {
		f.add(from, Intent{Kind: Unreadable, Doubt: err.Error()})
	}
}

func (f *finder) add(c shell.Command, i Intent) {
	i.Dir = c.Dir
	i.Unsure = c.Unsure
	i.Fresh = f.fresh
	f.found = append(f.found, i)
}

func (f *finder) command(c shell.Command) {
	for _, name := range c.Writes {
		if !strings.HasPrefix(name, "/dev/") {
			f.add(c, Intent{Kind: Write, What: c.Path(name)})
			f.writes = "a redirection to " + name
		}
	}
	switch name := c.Program(); {
	case name == "git" || (!shell.Known(name) && slices.Contains(c.Args, "push")):
		f.git(c)
		return
	case name == "git-push" || name == "git-commit":
		c.Args = slices.Concat([]string{"git", name[len("git-"):]}, c.Args[1:])
		f.git(c)
		return
	case name == "gh":
		f.gh(c)
	case name == "jj":
		f.jujutsu(c)
		return
	case name == "seconder":
		if at := slices.Index(c.Args, "-C"); at > 0 && at+1 < len(c.Args) {
			c.Dir = c.Path(c.Args[at+1])
		}
		f.redirects(c)
	default:
		f.files(c)
	}
	if !movesNothing(c) {
		f.busy = c.Program()
		f.wrapped(c)
	}
}

// wrapped finds a push among the arguments of a program that is not known, as in "op run -- git push".
func (f *finder) wrapped(c shell.Command) {
	// These only look the words up, or run them on another machine.
	if among("man tldr rg egrep find gh seconder ssh docker podman kubectl", c.Program()) {
		return
	}
	for at := 1; at < len(c.Args); at++ {
		inner := c
		inner.Args = c.Args[at:]
		isScript := among("-c -lc --run --command", c.Args[at-1]) &&
			(strings.HasPrefix(c.Args[at], "git ") || strings.HasPrefix(c.Args[at], "jj "))
		switch {
		case inner.Program() == "git" && splitGit(inner).verb == "push":
			f.git(inner)
			return
		case inner.Program() == "jj":
			f.jujutsu(inner)
			return
		case inner.Program() == "gh":
			f.gh(inner)
			return
		case isScript && f.unfolded < mostUnfolded:
			f.unfolded++
			f.script(c.Args[at], shell.Command{Dir: c.Dir, Env: c.Env, Unsure: true})
		}
	}
}

// movesNothing reports whether a command is sure to leave branches and remotes as they are.
func movesNothing(c shell.Command) bool {
	switch c.Program() {
	case "", "echo", "printf", "true", ":", "pwd", "ls", "cat", "head", "tail", "grep", "wc",
		"test", "[", "set", "exit", "which", "command":
		return true
	case "seconder":
		return len(c.Args) > 1 && slices.Contains([]string{"review", "status", "show"}, c.Args[1])
	case "gh":
		return len(c.Args) > 2 && slices.Contains([]string{"view", "status", "list", "diff", "checks", "watch"}, c.Args[2])
	}
	return false
}

// doubt says why a command that is plain in itself may still land something else than it would now.
func (f *finder) doubt(c shell.Command) string {
	switch {
	case !shell.Known(c.Args...) || !shell.Known(c.Dir):
		return "part of it is only known once it runs"
	case f.busy != "":
		return "it follows " + strings.ReplaceAll(f.busy, shell.Unknown, "…") + ", which may change what it lands"
	case c.Unsure:
		return "it runs in a loop, in the background or after a conditional cd"
	}
	return ""
}

// redirects looks at the variables of a command that runs seconder, itself or through a hook.
func (f *finder) redirects(c shell.Command) {
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME", "SECONDER_REVIEWER"} {
		value, set := c.Env[name]
		was := f.Getenv(name)
		isDefault := name == "XDG_CONFIG_HOME" && was == "" && value == f.Getenv("HOME")+"/.config"
		if set && value != was && !isDefault {
			f.add(c, Intent{Kind: Redirect, What: name})
			return
		}
	}
}
