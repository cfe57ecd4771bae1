package world

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Actor runs commands as one caller: an agent's session, a person or a plain process.
type Actor struct {
	// Dir is where commands run; at first the world's Repo.
	Dir string
	// Env is added to the world's. Stdin is given to each command, except a person's.
	Env   []string
	Stdin string
	// Answer is what a person types at each "[y/N]"; at first "y".
	Answer string
	// Waits names a file without which a person types nothing.
	Waits string
	// Token is what a person types when asked for one.
	Token string
	// Screen sends a person's stdout and stderr to the terminal. Result.Stdout is then all that it showed.
	Screen bool

	w      *World
	agent  *agent
	person bool
}

// Process returns a plain process: no agent above it, and no terminal.
func (w *World) Process() *Actor { return &Actor{w: w, Dir: w.Repo} }

// Person returns someone at a terminal.
func (w *World) Person() *Actor { return &Actor{w: w, Dir: w.Repo, person: true, Answer: "y"} }

// Agent returns a session of claude, codex, gemini, copilot or opencode. The same kind and session
// give the same long-lived process; as with the real CLI, all Codex sessions share one.
func (w *World) Agent(kind, session string) *Actor {
	w.t.Helper()
	if !IsAgent(kind) {
		w.t.Fatalf("%q is not an agent: use claude, codex, gemini, copilot or opencode", kind)
	}
	key := kind + ":" + session
	if kind == "codex" {
		key = kind
	}
	if w.agents[key] == nil {
		w.agents[key] = w.startAgent(kind)
	}
	return &Actor{w: w, Dir: w.Repo, agent: w.agents[key], Env: markers(kind, session)}
}

// In returns the same caller in another folder.
func (a *Actor) In(dir string) *Actor {
	moved := *a
	moved.Dir = dir
	return &moved
}

// With returns the same caller with further variables, each NAME=VALUE.
func (a *Actor) With(env ...string) *Actor {
	changed := *a
	changed.Env = slices.Concat(a.Env, env)
	return &changed
}

// Command returns a command in the actor's folder and environment, for a benchmark to run with
// nothing around it. It has an agent's markers but neither its ancestry nor a person's terminal.
func (a *Actor) Command(program string, args ...string) *exec.Cmd {
	a.w.t.Helper()
	cmd := &exec.Cmd{Path: program, Args: append([]string{program}, args...), Dir: a.Dir, Env: slices.Concat(a.w.Env, a.Env)}
	if strings.Contains(program, "/") {
		return cmd
	}
	// exec.Command would search this process's PATH, which may hold a real agent or another seconder.
	var path string
	for _, variable := range cmd.Env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			path = value
		}
	}
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			cmd.Path = found
			return cmd
		}
	}
	a.w.t.Fatalf("%s is not on the world's PATH, %s", program, path)
	return nil
}

// Run runs a program to its end.
func (a *Actor) Run(program string, args ...string) Result {
	a.w.t.Helper()
	return a.Start(program, args...).Wait()
}

// Sh runs a shell command.
func (a *Actor) Sh(command string) Result {
	a.w.t.Helper()
	return a.Run("/bin/sh", "-c", command)
}

// Git runs git, which must succeed, and returns its trimmed output.
func (a *Actor) Git(args ...string) string {
	a.w.t.Helper()
	return strings.TrimSpace(a.Run("git", args...).Exits(0).Stdout)
}

// Stage writes files and stages the whole working tree.
func (a *Actor) Stage(files Files) {
	a.w.t.Helper()
	a.w.Write(a.Dir, files)
	a.Git("add", "-A")
}

// Commit stages files and commits. Without flags for git commit, the message is "change".
func (a *Actor) Commit(files Files, flags ...string) {
	a.w.t.Helper()
	a.Stage(files)
	if len(flags) == 0 {
		flags = []string{"-m", "change"}
	}
	a.Git(append([]string{"commit", "-q"}, flags...)...)
}

// Rebase fetches, and rebases the current branch onto the remote's main.
func (a *Actor) Rebase() {
	a.w.t.Helper()
	a.Git("pull", "-q", "--rebase", "origin", "main")
}

// Push pushes HEAD to the remote's main.
func (a *Actor) Push(flags ...string) Result {
	a.w.t.Helper()
	return a.Run("git", slices.Concat([]string{"push"}, flags, []string{"origin", "HEAD:refs/heads/main"})...)
}

// Review runs seconder review --json.
func (a *Actor) Review(flags ...string) Result {
	a.w.t.Helper()
	return a.Run("seconder", append([]string{"review", "--json"}, flags...)...)
}

// Status runs seconder status --json.
func (a *Actor) Status(flags ...string) Result {
	a.w.t.Helper()
	return a.Run("seconder", append([]string{"status", "--json"}, flags...)...)
}
