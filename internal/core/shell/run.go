package shell

import (
	"slices"
	"strings"
)

// run follows what a command does to the shell or hands on to another program, and lists any other.
func (r *reader) run(c Command, s *scope) {
	if r.spend(1) {
		return
	}
	name := c.Program()
	if inner, wraps := unwrap(c); wraps {
		r.run(inner, s)
		return
	}
	script, params, isShell := scriptOf(c)
	switch {
	case name != "" && r.functions[c.Args[0]] != nil:
		outer := s.params
		s.params = c.Args[1:]
		r.statement(r.functions[c.Args[0]], s, c.Input)
		s.params = outer
	case name == "cd" || name == "pushd" || name == "popd":
		r.move(c, s)
	case name == "eval":
		r.script(strings.Join(c.Args[1:], " "), s)
	case name == "unset":
		for _, variable := range c.Args[1:] {
			r.set(s, variable, "")
		}
	case name == "read":
		for _, variable := range c.Args[1:] {
			r.set(s, variable, Unknown)
		}
	case isShell:
		r.script(script, scopeOf(c, params))
	default:
		r.commands = append(r.commands, c)
		r.found(c, s)
		return
	}
	// The command itself has been followed, and only its redirections are left to list.
	if len(c.Writes) > 0 {
		c.Args = nil
		r.commands = append(r.commands, c)
	}
}

// move follows cd, pushd and popd.
func (r *reader) move(c Command, s *scope) {
	operands := slices.DeleteFunc(slices.Clone(c.Args[1:]), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' })
	to := environ{r, s}.Get("HOME").String()
	switch {
	case c.Program() == "popd" && len(s.stack) == 0:
		return
	case c.Program() == "popd":
		top := len(s.stack) - 1
		to = s.stack[top]
		s.stack = s.stack[:top]
	case len(operands) > 0 && operands[0] == "-":
		to = s.previous
	case len(operands) > 0:
		to = operands[0]
	}
	if c.Program() == "pushd" {
		s.stack = append(s.stack, s.dir)
	}
	s.previous = s.dir
	s.dir = join(s.dir, to)
	s.unsure = s.unsure || r.branched > 0
}

// scriptOf returns the text that a shell is given to run, after -c or on its input.
func scriptOf(c Command) (script string, params []string, ok bool) {
	if !slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"}, c.Program()) {
		return "", nil, false
	}
	inline, rest := false, c.Args[1:]
	for ; len(rest) > 0 && strings.IndexAny(rest[0], "-+") == 0; rest = rest[1:] {
		flags := rest[0]
		if strings.HasPrefix(flags, "--") {
			continue
		}
		inline = inline || strings.Contains(flags, "c")
		if strings.ContainsAny(flags, "oO") && len(rest) > 1 {
			rest = rest[1:] // The next word names a shell option.
		}
	}
	if inline && len(rest) > 0 {
		return rest[0], rest[min(2, len(rest)):], true
	}
	return c.Input, nil, len(rest) == 0 && c.Input != ""
}

// Sought returns where a find command starts, and the pattern of the names that it looks for.
func Sought(c Command) (root, name string) {
	root, name = ".", Unknown
	if len(c.Args) > 1 && !strings.HasPrefix(c.Args[1], "-") {
		root = c.Args[1]
	}
	if at := slices.Index(c.Args, "-name"); at >= 0 && at+1 < len(c.Args) {
		name = c.Args[at+1]
	}
	return root, name
}

// found follows the command that find runs with -exec.
func (r *reader) found(c Command, s *scope) {
	at := slices.IndexFunc(c.Args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" })
	if c.Program() != "find" || at < 0 {
		return
	}
	root, name := Sought(c)
	inner := Command{Dir: c.Dir, Env: c.Env, Unsure: true}
	for _, arg := range c.Args[at+1:] {
		if arg == ";" || arg == "+" {
			break
		}
		inner.Args = append(inner.Args, strings.ReplaceAll(arg, "{}", root+"/"+name))
	}
	r.run(inner, s.fork())
}

// wrapper is a program that runs the command that follows its own arguments.
type wrapper struct {
	// verb is the subcommand that runs a command, if the program has other subcommands too.
	verb string
	// valued lists the options that take the next word, and operands counts the words after the options.
	valued   string
	operands int
}

// wrapperNamed returns how a program takes its command, and whether it is a wrapper at all.
func wrapperNamed(name string) (wrapper, bool) {
	var w wrapper
	switch name {
	case "command", "builtin", "nohup", "setsid", "chronic", "unbuffer", "noglob", "nocorrect", "busybox", "xcrun", "rtk":
	case "env":
		w.valued = "-u --unset -C --chdir -P"
	case "exec":
		w.valued = "-a"
	case "sudo", "doas":
		w.valued = "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U"
	case "time":
		w.valued = "-f --format -o --output"
	case "nice", "ionice", "watch":
		w.valued = "-n -c --adjustment --class --interval"
	case "stdbuf":
		w.valued = "-i -o -e"
	case "caffeinate":
		w.valued = "-t -w"
	case "xargs":
		w.valued = "-I -n -P -L -s -d -E -a"
	case "timeout", "gtimeout":
		w = wrapper{valued: "-s --signal -k --kill-after", operands: 1}
	case "flock":
		w = wrapper{valued: "-w --timeout -E", operands: 1}
	case "direnv":
		w = wrapper{verb: "exec", operands: 1}
	case "mise", "bundle", "pnpm", "npm", "yarn":
		w.verb = "exec"
	case "uv", "poetry", "pipenv", "pixi", "devbox":
		w.verb = "run"
	default:
		return w, false
	}
	return w, true
}

// unwrap returns the command that a wrapper runs.
func unwrap(c Command) (Command, bool) {
	name := c.Program()
	w, ok := wrapperNamed(name)
	if !ok || len(c.Args) < 2 || (w.verb != "" && c.Args[1] != w.verb) {
		return c, false
	}
	rest := c.Args[1:]
	if w.verb != "" {
		rest = rest[1:]
	}
	for ; len(rest) > 0 && strings.HasPrefix(rest[0], "-"); rest = rest[1:] {
		option, value, _ := strings.Cut(rest[0], "=")
		valued := strings.Fields(w.valued)
		if slices.Contains(valued, rest[0]) && len(rest) > 1 {
			value, rest = rest[1], rest[1:]
		} else if len(option) > 2 && slices.Contains(valued, option[:2]) {
			option, value = option[:2], option[2:]
		}
		switch name + " " + option {
		case "command -v", "command -V":
			return c, false
		case "env -u", "env --unset":
			c.Env[value] = ""
		case "env -i", "env -", "env --ignore-environment":
			clear(c.Env)
			c.Env["HOME"], c.Env["XDG_CONFIG_HOME"] = "", ""
		case "env -C", "env --chdir", "sudo -D", "sudo --chdir":
			c.Dir = c.Path(value)
		case "env -S":
			c.Args = []string{"sh", "-c", strings.Join(rest[1:], " ")}
			return c, true
		}
	}
	rest = rest[min(w.operands, len(rest)):]
	for ; len(rest) > 0 && strings.Contains(rest[0], "="); rest = rest[1:] {
		variable, value, _ := strings.Cut(rest[0], "=")
		c.Env[variable] = value
	}
	if len(rest) == 0 {
		return c, false
	}
	c.Args = rest
	if name == "xargs" {
		c.Args = slices.Concat(rest, strings.Fields(c.Input), []string{Unknown})
		c.Unsure = true
	}
	return c, true
}
