package script

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"seconder/test/world"
)

func (s *story) as(not bool, args []string) {
	s.usage(len(args) > 1 || len(args) == 1 && !not, "as WHO [COMMAND...]")
	before := s.who
	s.who = args[0]
	s.actor() // A misspelt name fails on this line.
	if len(args) == 1 {
		return
	}
	defer func() { s.who = before }()
	run := table()[args[1]]
	s.usage(run != nil, "as WHO [COMMAND...], with one of the world's commands")
	run(s, not, args[2:])
}

// actor returns the current caller, in the script's folder and environment.
func (s *story) actor() *world.Actor {
	s.w.Env = s.environ()
	var a *world.Actor
	kind, detail, _ := strings.Cut(s.who, ":")
	switch kind {
	case "process":
		a = s.w.Process()
	case "person":
		a = s.w.Person()
		switch detail {
		case "screen":
			a.Screen = true
		case "slow":
			a.Waits = s.w.Path("answer")
		default:
			a.Answer = cmp.Or(detail, a.Answer)
		}
	default:
		session := kind + "-session"
		if kind == "claude" {
			session = "author"
		}
		detail = cmp.Or(detail, session)
		a = s.w.Agent(kind, detail).With(s.w.Env...)
	}
	a.Dir = s.ts.MkAbs(".")
	return s.team.equip(a, kind, detail)
}

// launch starts one of the commands that run a program.
func (s *story) launch(args []string) *world.Job {
	switch args[0] {
	case "seconder", "git":
	case "run":
		s.usage(len(args) > 1, "run PROGRAM [ARG...]")
		args = args[1:]
	case "sh":
		s.usage(len(args) == 2, "sh 'SHELL COMMAND'")
		args = []string{"/bin/sh", "-c", args[1]}
	case "push":
		args = slices.Concat([]string{"git"}, args, []string{"origin", "HEAD:refs/heads/main"})
	case "rebase":
		args = slices.Concat([]string{"git", "pull", "-q", "--rebase"}, args[1:], []string{"origin", "main"})
	default:
		s.Fatalf("%q is not one of seconder, git, sh, run, push and rebase", args[0])
	}
	a := s.actor()
	a.Stdin, s.stdin = s.stdin, ""
	return a.Start(args[0], args[1:]...)
}

func (s *story) run(not bool, args []string) {
	end := args[len(args)-1]
	if !strings.HasPrefix(end, "&") || !strings.HasSuffix(end, "&") {
		s.finish(not, s.launch(args).Wait())
		return
	}
	name := strings.Trim(end, "&")
	if not || s.jobs[name] != nil {
		s.Fatalf("a background command needs a name of its own, as in &first&, and its ! goes before await")
	}
	s.jobs[name] = s.launch(args[:len(args)-1])
}

// finish makes r the last result, and checks its exit code.
func (s *story) finish(not bool, r world.Result) {
	s.last = &r
	s.show(r.Stdout, r.Stderr)
	if r.Terminal != "" && r.Terminal != r.Stdout {
		s.ts.Logf("[terminal]\n%s", r.Terminal)
	}
	if not == (r.Code == 0) {
		s.Fatalf("unexpected exit %d", r.Code)
	}
}

// show sets what the commands stdout and stderr see.
func (s *story) show(stdout, stderr string) {
	fmt.Fprint(s.ts.Stdout(), stdout)
	fmt.Fprint(s.ts.Stderr(), stderr)
}

func (s *story) input(args []string) {
	s.usage(len(args) == 1, "input FILE")
	s.stdin = s.ts.ReadFile(args[0])
}

func (s *story) job(args []string) *world.Job {
	j := s.jobs[strings.Join(args, " ")]
	if j == nil {
		s.Fatalf("no background command has the name %q", strings.Join(args, " "))
	}
	return j
}

func (s *story) await(not bool, args []string) {
	r := s.job(args).Wait()
	delete(s.jobs, strings.Join(args, " "))
	s.finish(not, r)
}

func (s *story) signal(args []string) {
	signals := map[string]syscall.Signal{"HUP": syscall.SIGHUP, "INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "KILL": syscall.SIGKILL}
	s.usage(len(args) > 0 && signals[args[0]] != 0, "signal HUP|INT|TERM|KILL [NAME]")
	s.job(args[1:]).Signal(signals[args[0]])
}

func (s *story) until(args []string) {
	const form = "until calls [REVIEWER] N | exists FILE | printed REGEXP [NAME] | [-says REGEXP] [!] COMMAND..."
	s.usage(len(args) > 0, form)
	what := strings.Join(args, " ")
	switch args[0] {
	case "calls":
		r, n := s.count(args[1:])
		s.w.Until(what, func() bool { return len(r.Calls()) >= n })
	case "exists":
		s.usage(len(args) == 2, form)
		s.w.Until(what, func() bool { _, err := os.Stat(s.ts.MkAbs(args[1])); return err == nil })
	case "printed":
		s.usage(len(args) > 1, form)
		pattern, j := s.regexp(args[1]), s.job(args[2:])
		s.w.Until(what, func() bool { return pattern.MatchString(j.SoFar().Output()) })
	default:
		says := s.regexp("")
		if args[0] == "-says" && len(args) > 2 {
			says, args = s.regexp(args[1]), args[2:]
		}
		not := args[0] == "!" && len(args) > 1
		if not {
			args = args[1:]
		}
		var r world.Result
		defer func() { s.show(r.Stdout, r.Stderr) }()
		s.w.Until(what, func() bool {
			r = s.launch(args).Wait()
			return not != (r.Code == 0) && says.MatchString(r.Output())
		})
		s.last = &r
	}
}

func (s *story) regexp(pattern string) *regexp.Regexp {
	compiled, err := regexp.Compile("(?m)" + pattern)
	s.ts.Check(err)
	return compiled
}
