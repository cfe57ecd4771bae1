// Package script runs testscript files in a world. test/README.md describes the commands that it adds.
package script

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"seconder/test/world"
)

// Run runs each .txtar file in dir as a subtest. The package's TestMain must call world.Main.
func Run(t *testing.T, dir string) { testscript.Run(t, Params(dir)) }

// Params returns what Run uses, for a package that adds commands of its own.
func Params(dir string) testscript.Params {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, run := range table() {
		commands[name] = func(ts *testscript.TestScript, not bool, args []string) {
			s := ts.Value(storyKey{}).(*story)
			s.ts = ts
			run(s, not, args)
		}
	}
	return testscript.Params{
		Dir:                dir,
		Cmds:               commands,
		RequireUniqueNames: true,
		Setup:              func(env *testscript.Env) error { return setup(env, dir) },
		Condition: func(name string) (bool, error) {
			if name == "root" {
				return os.Geteuid() == 0, nil
			}
			return false, fmt.Errorf("unknown condition %q", name)
		},
	}
}

type command func(s *story, not bool, args []string)

func table() map[string]command {
	commands := map[string]command{
		"start": plain((*story).start), "as": (*story).as, "upstream": plain((*story).upstream),
		"write": plain((*story).write), "stage": plain((*story).stage), "commit": (*story).commit,
		"input": plain((*story).input), "await": (*story).await, "signal": plain((*story).signal), "until": plain((*story).until),
		"reviewer": plain((*story).reviewer), "will": plain((*story).will), "calls": plain((*story).calls),
		"prompt": (*story).prompt, "call": plain((*story).call),
		"exits": plain((*story).exits), "held": plain((*story).held), "admitted": plain((*story).admitted),
		"json": (*story).json, "terminal": (*story).terminal, "capture": plain((*story).capture), "landed": (*story).landed,
	}
	for _, name := range []string{"seconder", "git", "sh", "run", "push", "rebase"} {
		commands[name] = func(s *story, not bool, args []string) { s.run(not, append([]string{name}, args...)) }
	}
	return commands
}

// plain makes a command of one that has no negation.
func plain(run func(*story, []string)) command {
	return func(s *story, not bool, args []string) {
		if not {
			s.Fatalf("this command cannot be negated")
		}
		run(s, args)
	}
}

type storyKey struct{}

// story is the state of one running script. It is the world's T.
type story struct {
	env *testscript.Env
	ts  *testscript.TestScript // unset during setup
	w   *world.World
	// variables are the names that the world or the script may set. testscript does not list them.
	variables []string
	who       string
	stdin     string
	last      *world.Result
	jobs      map[string]*world.Job
	team      *team // unset on one machine
}

func setup(env *testscript.Env, dir string) error {
	s := &story{env: env, who: "process", jobs: map[string]*world.Job{}}
	env.Values[storyKey{}] = s
	s.w = world.NewIn(s, env.WorkDir)
	for _, variable := range append(slices.Clone(s.w.Env), "WORK="+env.WorkDir, "CONFIG="+s.w.Config, "REMOTE="+s.w.Remote) {
		name, value, _ := strings.Cut(variable, "=")
		env.Setenv(name, value)
		s.variables = append(s.variables, name)
	}
	text, err := os.ReadFile(filepath.Join(dir, strings.TrimPrefix(filepath.Base(env.WorkDir), "script-")+".txtar"))
	if err != nil {
		return err
	}
	for _, match := range regexp.MustCompile(`\s'?([A-Za-z_]\w*)=`).FindAllStringSubmatch(string(text), -1) {
		s.variables = append(s.variables, match[1])
	}
	// An archive has no modes, and its bin folder is on PATH.
	programs, _ := filepath.Glob(filepath.Join(s.w.Bin, "*"))
	for _, program := range programs {
		if err := os.Chmod(program, 0o755); err != nil {
			return err
		}
	}
	return nil
}

// Setenv sets a variable for a script and for the commands that its actors run.
// Commands added to Params use it in place of ts.Setenv.
func Setenv(ts *testscript.TestScript, name, value string) {
	s := ts.Value(storyKey{}).(*story)
	s.variables = append(s.variables, name)
	ts.Setenv(name, value)
}

// environ returns the script's variables. An empty one counts as unset.
func (s *story) environ() []string {
	var env []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(s.variables))) {
		if value := s.ts.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (s *story) Helper() {}

func (s *story) Cleanup(f func()) { s.env.Defer(f) }

func (s *story) Fatalf(format string, args ...any) {
	if s.ts == nil {
		s.env.T().Fatal(fmt.Sprintf(format, args...))
	}
	s.ts.Fatalf(format, args...)
}

func (s *story) usage(ok bool, form string) {
	if !ok {
		s.Fatalf("usage: %s", form)
	}
}
