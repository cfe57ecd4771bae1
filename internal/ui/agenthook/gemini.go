package agenthook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/git"
	"seconder/internal/ui/cmdline"
	"seconder/internal/ui/githook"
	"seconder/internal/ui/view"
)

// Gemini's shell runs no git hooks, so its own hooks do the work of pre-push, commit-msg and post-commit.

// underway is a commit or a push that the hook has let through, and that has not ended.
type underway struct {
	At time.Time `json:"at,omitzero"`
	// Moves is the length of HEAD's reflog before a commit.
	Moves int `json:"moves"`
}

// errTogether is for calls of one turn, which Gemini puts to the hook together and then runs side by side.
var errTogether = errors.New("refused: a push and a command that moves a branch were asked for at once, so what would be pushed cannot be told; ask for one, and when it has ended the other")

// begin notes this call, and then looks for the other kind. Of two at once, at least one sees the other.
func (c *call) begin(repo *git.Repo, kind, other cmdline.Kind, moves int) error {
	if err := c.memo(repo, string(kind)).write(underway{c.At, moves}); err != nil {
		return fmt.Errorf("refused: %w; run seconder doctor", err)
	}
	c.begun = append(c.begun, c.memo(repo, string(kind)))
	var rival underway
	ownLine := slices.Contains(c.begun, c.memo(repo, string(other)))
	if !ownLine && !c.At.IsZero() && c.memo(repo, string(other)).read(&rival) && c.At.Sub(rival.At).Abs() < time.Second {
		return errTogether
	}
	return nil
}

// withdraw forgets what a refused call had begun.
func (c *call) withdraw() {
	for _, m := range c.begun {
		m.forget()
	}
}

// commit is the turn of a command that makes commits, before it runs. AfterTool notes their author.
func (c *call) commit(ctx context.Context, repo *git.Repo) error {
	moves, err := repo.CountMoves(ctx)
	if err == nil {
		err = c.begin(repo, cmdline.Commit, cmdline.Push, moves)
	}
	// As with the post-commit hook, a note that cannot be made stops no commit.
	if errors.Is(err, errTogether) {
		return err
	}
	return nil
}

// commitWait leaves the hook time to answer before toolTimeout.
const commitWait = 60 * time.Second

// gateCommit decides as the commit-msg hook would. It cannot add the trailer.
func (c *call) gateCommit(ctx context.Context, repo *git.Repo, i cmdline.Intent) error {
	if i.Draft == nil {
		return nil
	}
	dir, _ := repo.Where()
	w, rules, err := githook.OpenForCommit(ctx, dir, view.New(io.Discard))
	if w == nil {
		return err
	}
	defer w.Close()
	if err := c.identify(w); err != nil {
		return err
	}
	ask, err := askOfDraft(ctx, w, i)
	if err != nil {
		return enforced(ctx, w, fmt.Errorf("commit refused: Gemini's shell runs no git hooks, so with gate.commit seconder must read a commit beforehand, "+
			"and cannot read this one: %w. Stage the files first, and then run a command of its own, as in: git commit -m MESSAGE", err))
	}
	var said strings.Builder
	rules.Gate.Wait = min(rules.Gate.Wait, commitWait)
	d, err := githook.JudgeCommit(ctx, w, rules, ask, view.New(&said))
	if err == nil && !d.Admitted {
		return errors.New(said.String())
	} else if err != nil {
		return enforced(ctx, w, fmt.Errorf("commit refused: %w", err))
	}
	return nil
}

// askOfDraft works out from the command line what git would record.
func askOfDraft(ctx context.Context, w *workspace.Workspace, i cmdline.Intent) (ask workspace.Ask, err error) {
	d := i.Draft
	if i.Doubt != "" {
		return ask, errors.New(i.Doubt)
	}
	ask = workspace.Ask{Amend: d.Amend, Message: d.Message, Staging: git.Staging{Tracked: d.All, Paths: d.Paths, Only: d.Only, Dir: i.Dir}}
	if d.File != "" {
		var text []byte
		text, err = os.ReadFile(d.File)
		ask.Message = string(text)
	} else if d.Message == "" {
		ask.Message, err = w.PreparedMessage(ctx, d.Amend)
	}
	if err == nil {
		ask.Message, err = w.Repo.CleanMessage(ctx, record.DropTrailers(ask.Message), git.Cleanup{Mode: d.Cleanup, Verbose: d.Verbose})
	}
	return ask, err
}

// push decides as the pre-push hook would, but does not wait for a review.
func (c *call) push(ctx context.Context, w *workspace.Workspace, i cmdline.Intent) error {
	unread := func(why string) error {
		return enforced(ctx, w, fmt.Errorf("push refused: Gemini's shell runs no git hooks, so seconder must read a push beforehand, and cannot read this one: %s. "+
			"Run it as a command of its own, in the checkout, as in: git push origin HEAD", strings.TrimSuffix(why, ".")))
	}
	if i.Doubt != "" {
		return unread(i.Doubt)
	} else if !isDir(i.Dir) {
		return unread("there is no folder " + i.Dir)
	}
	// The user has yet to allow the command, so only the repository's own remotes are asked.
	remotes, err := w.Repo.Remotes(ctx)
	if err != nil {
		return unread(err.Error())
	} else if operands := i.Args[slices.Index(i.Args, "--")+1:]; len(operands) > 0 && !slices.Contains(remotes, operands[0]) {
		return unread(fmt.Sprintf("%s is not the name of a remote", operands[0]))
	}
	if err := c.begin(w.Repo, cmdline.Push, cmdline.Commit, 0); err != nil {
		return enforced(ctx, w, err)
	}
	remote, input, err := w.Repo.RehearsePush(ctx, workspace.StateDir(w.Repo), i.Args)
	if err != nil {
		return enforced(ctx, w, fmt.Errorf("push refused, since a dry run of it failed: %w", err))
	}
	var said strings.Builder
	admitted, err := githook.JudgeRehearsedPush(ctx, w, remote, input, view.New(&said))
	if err == nil && !admitted {
		err = errors.New(said.String())
	}
	return err
}

// AfterTool notes the author of the commits that a command made in Gemini's shell.
func AfterTool(ctx context.Context, e Event) error {
	c := &call{Event: e, repos: map[string]*git.Repo{}}
	for _, i := range c.intents(ctx) {
		if e.Agent != gemini || (i.Kind != cmdline.Commit && i.Kind != cmdline.Push) || caller.InsideReviewer() {
			continue
		}
		repo := c.gate(ctx, i)
		var begun underway
		if repo == nil || !c.memo(repo, string(i.Kind)).read(&begun) {
			continue
		}
		if c.memo(repo, string(i.Kind)).forget(); i.Kind == cmdline.Commit {
			if err := noteSince(ctx, repo, begun.Moves); err != nil {
				return fmt.Errorf("the commit was made, but its author was not noted: %w", err)
			}
		}
	}
	return nil
}

func noteSince(ctx context.Context, repo *git.Repo, moves int) error {
	dir, _ := repo.Where()
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err != nil {
		return err
	}
	defer w.Close()
	return w.NoteCommitsSince(ctx, moves)
}
