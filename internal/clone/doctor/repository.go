package doctor

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"seconder/internal/clone/policyfile"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/policy"
	"seconder/internal/desk"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/git"
)

// repository checks all that belongs to one. It returns the workspace, if its ledger can be read.
func (e *exam) repository(ctx context.Context) *workspace.Workspace {
	repo, err := git.Open(ctx, e.Dir)
	if err != nil {
		e.fault("repository", err.Error())
		return nil
	}
	e.ok("repository", "%s", cmp.Or(repo.Root, repo.GitDir))
	receives := workspace.Receives(ctx, e.Dir)
	e.hooks(ctx, repo, receives)
	w := e.ledger(ctx)
	e.privacy(ctx, repo)
	e.repo = repo
	var rules *facts.Rules
	if w == nil {
		e.note("target", "not checked without the ledger, nor is the policy in force")
	} else {
		rules = e.target(ctx, w)
		// A hook's token cannot read the pause.
		if w.Server == nil || !receives {
			e.pause(ctx, w)
		}
	}
	e.policy(repo, rules)
	e.history(ctx, w, rules != nil)
	return w
}

// ledger opens the workspace for reading, since a writer records the target on first use.
func (e *exam) ledger(ctx context.Context) *workspace.Workspace {
	w, err := workspace.Open(ctx, e.Dir, desk.Read)
	if err != nil {
		e.fault("ledger", err.Error())
		return nil
	}
	if w.Server != nil {
		e.server(ctx, w)
		return w
	}
	if w.Local.Ledger() == nil {
		e.problem("ledger", "seconder init", "there is none in %s", workspace.StateDir(w.Repo))
		return w
	}
	if err := w.Local.Ledger().Check(ctx); err != nil {
		e.fault("ledger", err.Error())
		w.Close()
		return nil
	}
	e.ok("ledger", "every record can be read")
	if ids, _ := w.Reader().Forgotten(ctx, time.Time{}); len(ids) > 0 {
		e.ok("ledger", "these keep only their decisions, since they were forgotten: %s", strings.Join(ids, ", "))
	}
	return w
}

func (e *exam) server(ctx context.Context, w *workspace.Workspace) {
	token, err := w.Server.Check(ctx)
	if err != nil {
		e.fault("server", err.Error())
		return
	}
	e.ok("server", "%s knows this clone as %s, with the scope %s in the project %s",
		w.Server.URL, token.Holder, token.Scope, token.Project)
}

func (e *exam) pause(ctx context.Context, w *workspace.Workspace) {
	pause, err := ops.Paused.Call(ctx, w, ops.None{})
	if err != nil {
		e.fault("pause", err.Error())
		return
	}
	if pause == nil {
		return
	}
	until := pause.Until.Local().Format(time.DateTime)
	e.advise("pause", "to end it now, a person runs: seconder resume",
		"pushes need no review until "+until+", by "+pause.By.String()+": "+pause.Reason)
}

// policy checks the rules in force, which are nil when they are unknown, and the working copy.
func (e *exam) policy(repo *git.Repo, rules *facts.Rules) {
	switch {
	case rules == nil:
	case rules.Fault != "":
		e.problem("policy", "repair it with seconder policy edit, commit that, and have a person waive the change",
			"the target's cannot be read, so every change is held: %s", rules.Fault)
	case rules.Mode != policy.Enforce:
		e.note("policy", "it has mode: %s, so no push is stopped", rules.Mode)
	case rules.Found:
		e.ok("policy", "the target's %s is in force", policy.File)
	default:
		e.ok("policy", "the target has no %s, so the defaults are in force", policy.File)
	}
	if repo.Root == "" {
		return
	}
	draft, err := policyfile.Working(repo.Root)
	if err != nil {
		e.fault("policy", err.Error())
		return
	}
	if _, err := policy.Parse(draft.Text); err != nil {
		// The same words are not said twice.
		if rules == nil || err.Error() != rules.Fault {
			e.problem("policy", "seconder policy edit", "this checkout's cannot be read: %s", err)
		}
		return
	}
	if rules == nil {
		return
	}
	if how := draft.Differs(*rules); how != "" {
		e.note("policy", "%s", how)
	}
}

// history tells a shallow clone that works from one in which HEAD cannot be judged.
func (e *exam) history(ctx context.Context, w *workspace.Workspace, hasTarget bool) {
	if w == nil || !w.Store.Shallow() {
		return
	}
	const cure = "git fetch --unshallow"
	if hasTarget && errors.Is(decideOnHead(ctx, w), facts.ErrShallow) {
		e.problem("history", cure, "this shallow clone has no merge base with the target, so HEAD cannot be reviewed")
		return
	}
	e.advise("history", cure, "this clone is shallow, so a change that began before its history cannot be reviewed")
}

func decideOnHead(ctx context.Context, w *workspace.Workspace) error {
	p, err := w.Propose(ctx, workspace.Ask{})
	if err != nil {
		return err
	}
	_, err = ops.Decide.Call(ctx, w, p)
	return err
}

// sandbox reports whether a review could start from here. The user configuration has its own check.
func (e *exam) sandbox(ctx context.Context, w *workspace.Workspace, brokenConfig error) bool {
	// With no ledger to write to, an empty workspace still tries the sandbox and the cache folder.
	writer := &workspace.Workspace{}
	if w != nil && w.Local.Ledger() != nil {
		opened, err := workspace.Open(ctx, e.Dir, desk.Write)
		if err != nil {
			e.fault("sandbox", err.Error())
			return false
		}
		defer opened.Close()
		writer = opened
	}
	if err := writer.CanReview(); err != nil {
		// The same words are not said twice.
		if brokenConfig == nil || err.Error() != brokenConfig.Error() {
			e.fault("sandbox", err.Error())
			return false
		}
	}
	e.ok("sandbox", "none is in the way")
	return true
}
