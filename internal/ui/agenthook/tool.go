// Package agenthook answers the hooks of agent CLIs: before a tool call, after one, and when the agent stops.
package agenthook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"seconder/internal/clone/setup"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/agents"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/core/shell"
	"seconder/internal/desk"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/git"
	"seconder/internal/ui/cmdline"
)

// toolTimeout ends a decision before the CLI gives up on the hook, which would let the command run.
const toolTimeout = 90 * time.Second

const (
	instead = "Commit and push in the usual way. If the change is held, seconder status says why and what to do; " +
		"only a person can waive a review"
	// personOnly ends the refusal of a change to the gate itself.
	personOnly = "If that is needed, ask a person to do it. If the gate seems broken, seconder doctor names the cure"
)

// call is one tool call, with the repositories that it has been seen to touch.
type call struct {
	Event
	repos map[string]*git.Repo
	begun []memo
}

// BeforeTool returns why a tool call is refused, or "". An unrelated command costs no git process.
func BeforeTool(ctx context.Context, e Event) (refusal string) {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	c := &call{Event: e, repos: map[string]*git.Repo{}}
	intents := c.intents(ctx)
	if len(intents) == 0 || caller.InsideReviewer() {
		return ""
	}
	for _, i := range intents {
		if err := c.decide(ctx, i); err != nil {
			c.withdraw()
			return refusalText(err)
		}
	}
	return ""
}

func (c *call) intents(ctx context.Context) []cmdline.Intent {
	output := func(command shell.Command) string { return c.output(ctx, command) }
	intents := cmdline.Read(c.Command, cmdline.Context{
		Start:        shell.Start{Dir: c.Dir, Getenv: os.Getenv, Output: output},
		Alias:        func(dir, name string) []string { return git.Alias(ctx, c.folder(dir), name) },
		JujutsuAlias: func(dir, name string) []string { return jujutsuAlias(ctx, c.folder(dir), name) },
		IsDir:        isDir,
		Glob:         filepath.Glob,
	})
	for _, file := range c.Files {
		intents = append(intents, cmdline.Intent{Kind: cmdline.Write, Dir: c.Dir, What: file})
	}
	return intents
}

// folder returns dir, or if that is not there the one in which the agent stands.
func (c *call) folder(dir string) string {
	if isDir(dir) {
		return dir
	}
	return c.Dir
}

// output answers the questions that agents put to git inside $(...).
func (c *call) output(ctx context.Context, command shell.Command) string {
	if command.Program() != "git" {
		return shell.Unknown
	}
	repo := c.repo(ctx, command.Dir)
	if repo == nil {
		return shell.Unknown
	}
	asked := strings.Join(command.Args[1:], " ")
	if path, ok := strings.CutPrefix(asked, "rev-parse --git-path "); ok {
		return repo.CommonDir + "/" + path
	}
	switch asked {
	case "rev-parse --show-toplevel":
		return repo.Root
	case "rev-parse --git-dir", "rev-parse --absolute-git-dir":
		return repo.GitDir
	case "rev-parse --git-common-dir":
		return repo.CommonDir
	case "rev-parse HEAD":
		return repo.Head
	case "branch --show-current", "rev-parse --abbrev-ref HEAD", "symbolic-ref --short HEAD":
		if repo.Branch != "" {
			return record.ShortRef(repo.Branch)
		}
	}
	return shell.Unknown
}

// repo returns the repository that holds a folder, or nil.
func (c *call) repo(ctx context.Context, dir string) *git.Repo {
	if _, asked := c.repos[dir]; !asked {
		c.repos[dir], _ = git.Open(ctx, dir)
	}
	return c.repos[dir]
}

// near returns the repositories that an intent may bear on. Where its folder cannot be told, that
// includes the one in which the agent stands.
func (c *call) near(ctx context.Context, i cmdline.Intent) (repos []*git.Repo) {
	dirs := []string{i.Dir}
	if !i.Fresh && (i.Unsure || !isDir(i.Dir)) {
		dirs = append(dirs, c.Dir)
	}
	for _, dir := range dirs {
		if i.Kind == cmdline.JujutsuPush {
			dir = behindJujutsu(dir)
		}
		if repo := c.repo(ctx, dir); repo != nil {
			repos = append(repos, repo)
		}
	}
	return repos
}

// gate returns the gated repository that an intent bears on, or nil.
func (c *call) gate(ctx context.Context, i cmdline.Intent) *git.Repo {
	for _, repo := range c.near(ctx, i) {
		if setup.Gated(repo.CommonDir) {
			return repo
		}
	}
	return nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return info.IsDir()
}

// decide returns the refusal of one intent, if any.
func (c *call) decide(ctx context.Context, i cmdline.Intent) error {
	switch i.Kind {
	case cmdline.Write, cmdline.Remove:
		return c.protect(ctx, i)
	case cmdline.Commit:
		if !c.skipsGitHooks() {
			return nil // git's own hooks see to it.
		}
	}
	repo := c.gate(ctx, i)
	if repo == nil {
		return c.withoutGate(ctx, i)
	}
	// Git's own hook sees to a push, where it runs.
	if i.Kind == cmdline.Push && !c.skipsGitHooks() && setup.SeesPushes(ctx, repo) {
		return nil
	}
	switch i.Kind {
	case cmdline.MoveHooks:
		return fmt.Errorf("refused: a change to %s would switch off the hooks that hold unreviewed work. %s", i.What, instead)
	case cmdline.Redirect:
		return fmt.Errorf("refused: setting %s would change which reviewers seconder uses, or whom it takes you for. "+
			"Run the command without that. %s", i.What, personOnly)
	case cmdline.Commit:
		if err := c.gateCommit(ctx, repo, i); err != nil {
			return err
		}
		return c.commit(ctx, repo)
	}
	return c.decideByPolicy(ctx, repo, i)
}

// decideByPolicy returns the refusal of an intent that is harmless under a policy which holds nothing.
func (c *call) decideByPolicy(ctx context.Context, repo *git.Repo, i cmdline.Intent) error {
	dir, _ := repo.Where()
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err != nil {
		return fmt.Errorf("refused: %w", err)
	}
	defer w.Close()
	if err := c.identify(w); err != nil {
		return err
	}
	switch i.Kind {
	case cmdline.Push:
		if !c.skipsGitHooks() {
			return enforced(ctx, w, errDisplaced)
		}
		return c.push(ctx, w, i)
	case cmdline.JujutsuPush:
		return enforced(ctx, w, errJujutsu)
	case cmdline.Merge:
		return merge(ctx, w, i)
	case cmdline.SkipHooks:
		return enforced(ctx, w, fmt.Errorf("refused: %s skips the hooks that hold unreviewed work. %s", i.What, instead))
	}
	return enforced(ctx, w, fmt.Errorf("refused: this command line uses git or gh and cannot be read (%s). "+
		"Correct it, or run its parts one at a time", i.Doubt))
}

// enforced drops a refusal where the policy plainly holds nothing.
func enforced(ctx context.Context, w *workspace.Workspace, refusal error) error {
	rules, err := w.Rules(ctx)
	if err != nil {
		return refusal
	}
	if rules.Mode == policy.Advise || rules.Mode == policy.Off {
		return nil
	}
	return refusal
}

// identify gives the caller the session that its shell commands have, which a hook's environment can lack.
func (e Event) identify(w *workspace.Workspace) error {
	if w.Caller.Agent != e.Agent || e.Session == "" {
		return nil
	}
	switch agents.Named(e.Agent).HookSession {
	case agents.SessionDecides:
		who, err := caller.OfClient(caller.Client{Session: e.Session})
		if err != nil {
			return err
		}
		who.Seen = w.Caller.Seen
		w.Caller = who
	case agents.SessionFillsIn:
		if w.Caller.Session == "" {
			w.Caller.Session = e.Session
		}
	}
	return nil
}
