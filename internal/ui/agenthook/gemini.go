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
var errTogether = errors.New("refused: a push and a command that moves a branch were asked for at once, " +
	"so what would be pushed cannot be told; ask for one, and when it has ended the other")

// begin notes this call, and then looks for the other kind. Of two at once, at least one sees the other.
func (c *call) begin(repo *git.Repo, kind, other cmdline.Kind, moves int) error {
	if err := c.memo(repo, string(kind)).write(underway{At: c.At, Moves: moves}); err != nil {
		return fmt.Errorf("refused: %w; run seconder doctor", err)
	}
	c.begun = append(c.begun, c.memo(repo, string(kind)))
	theirs := c.memo(repo, string(other))
	// The commands of one line run in order, and so does a call that is alone.
	if slices.Contains(c.begun, theirs) || c.At.IsZero() {
		return nil
	}
	var rival underway
	if theirs.read(&rival) && c.At.Sub(rival.At).Abs() < time.Second {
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
	// As with the post-commit hook, a note that cannot be made stops no commit.
	if err != nil {
		return nil
	}
	err = c.begin(repo, cmdline.Commit, cmdline.Push, moves)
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
	if err != nil {
		return err
	}
	if w == nil {
		return nil
	}
	defer w.Close()
	if err := c.identify(w); err != nil {
		return err
	}
	ask, err := askOfDraft(ctx, w, i)
	if err != nil {
		return enforced(ctx, w, fmt.Errorf("commit refused: Gemini's shell runs no git hooks, "+
			"so with gate.commit seconder must read a commit beforehand, and cannot read this one: %w. "+
			"Stage the files first, and then run a command of its own, as in: git commit -m MESSAGE", err))
	}
	var said strings.Builder
	rules.Gate.Wait = min(rules.Gate.Wait, commitWait)
	d, err := githook.JudgeCommit(ctx, w, rules, ask, view.New(&said))
	if err != nil {
		return enforced(ctx, w, fmt.Errorf("commit refused: %w", err))
	}
	if !d.Admitted {
		return printedError(said.String())
	}
	return nil
}

// askOfDraft works out from the command line what git would record.
func askOfDraft(ctx context.Context, w *workspace.Workspace, i cmdline.Intent) (workspace.Ask, error) {
	if i.Doubt != "" {
		return workspace.Ask{}, errors.New(i.Doubt)
	}
	d := i.Draft
	message, err := messageOfDraft(ctx, w, i)
	if err != nil {
		return workspace.Ask{}, err
	}
	message, err = w.Repo.CleanMessage(ctx, record.DropTrailers(message), git.Cleanup{Mode: d.Cleanup, Verbose: d.Verbose})
	if err != nil {
		return workspace.Ask{}, err
	}
	staging := git.Staging{Tracked: d.All, Paths: d.Paths, Only: d.Only, Dir: i.Dir}
	return workspace.Ask{Amend: d.Amend, Message: message, Staging: staging}, nil
}

// messageOfDraft returns the message that git would start from.
func messageOfDraft(ctx context.Context, w *workspace.Workspace, i cmdline.Intent) (string, error) {
	switch {
	case i.Draft.File != "":
		text, err := os.ReadFile(i.Draft.File)
		return string(text), err
	case i.Draft.Message != "":
		return i.Draft.Message, nil
	}
	return w.PreparedMessage(ctx, i.Draft.Amend)
}

// push decides as the pre-push hook would, but does not wait for a review.
func (c *call) push(ctx context.Context, w *workspace.Workspace, i cmdline.Intent) error {
	unread := func(why string) error {
		return enforced(ctx, w, fmt.Errorf("push refused: Gemini's shell runs no git hooks, "+
			"so seconder must read a push beforehand, and cannot read this one: %s. "+
			"Run it as a command of its own, in the checkout, as in: git push origin HEAD", strings.TrimSuffix(why, ".")))
	}
	if i.Doubt != "" {
		return unread(i.Doubt)
	}
	if !isDir(i.Dir) {
		return unread("there is no folder " + i.Dir)
	}
	// The user has yet to allow the command, so only the repository's own remotes are asked.
	remotes, err := w.Repo.Remotes(ctx)
	if err != nil {
		return unread(err.Error())
	}
	operands := i.Args[slices.Index(i.Args, "--")+1:]
	if len(operands) > 0 && !slices.Contains(remotes, operands[0]) {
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
	if err != nil {
		return err
	}
	if !admitted {
		return printedError(said.String())
	}
	return nil
}

// AfterTool notes the author of the commits that a command made in Gemini's shell.
func AfterTool(ctx context.Context, e Event) error {
	if !e.skipsGitHooks() {
		return nil
	}
	c := &call{Event: e, repos: map[string]*git.Repo{}}
	for _, i := range c.intents(ctx) {
		if (i.Kind != cmdline.Commit && i.Kind != cmdline.Push) || caller.InsideReviewer() {
			continue
		}
		repo := c.gate(ctx, i)
		if repo == nil {
			continue
		}
		note := c.memo(repo, string(i.Kind))
		var begun underway
		if !note.read(&begun) {
			continue
		}
		note.forget()
		if i.Kind != cmdline.Commit {
			continue
		}
		if err := noteSince(ctx, repo, begun.Moves); err != nil {
			return fmt.Errorf("the commit was made, but its author was not noted: %w", err)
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
