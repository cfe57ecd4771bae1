package agenthook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"time"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/desk"
	"seconder/internal/sys/git"
	"seconder/internal/ui/cmdline"
)

// pullRequest is what gh says of one.
type pullRequest struct {
	URL    string `json:"url"`
	Head   string `json:"headRefOid"`
	Branch string `json:"headRefName"`
	Base   string `json:"baseRefName"`
}

// merge refuses gh pr merge of a change that is held. It judges the pull request's head as the forge
// has it, which need not be what is checked out.
func merge(ctx context.Context, w *workspace.Workspace, i cmdline.Intent) error {
	if i.Doubt != "" {
		return enforced(ctx, w, fmt.Errorf("merge refused: seconder must read a merge beforehand, and cannot read this one: %s. "+
			"Run it as a command of its own, as in: gh pr merge NUMBER", i.Doubt))
	}
	d, err := decideMerge(ctx, w, i.Args)
	if err != nil {
		return enforced(ctx, w, fmt.Errorf("merge refused: %w", err))
	}
	if d == nil || d.Admitted {
		return nil
	}
	return errors.New("merge refused\n" + describe(ctx, w, *d))
}

// decideMerge returns nil for a pull request that this gate does not guard.
func decideMerge(ctx context.Context, w *workspace.Workspace, args []string) (*gate.Decision, error) {
	pr, err := viewPullRequest(ctx, w.Repo, args)
	if err != nil {
		return nil, err
	}
	gated, err := w.GatesOnRemote(ctx, "refs/heads/"+pr.Base)
	if err != nil {
		return nil, err
	}
	if !gated {
		return nil, nil
	}
	if _, err := w.Repo.Resolve(ctx, pr.Head); err != nil {
		if ofAnotherRepository(ctx, w.Repo, pr, args) {
			return nil, nil
		}
		return nil, fmt.Errorf("this clone lacks %.12s, the head of %s; fetch it, as with gh pr checkout, and run seconder status",
			pr.Head, pr.URL)
	}
	p, err := w.Propose(ctx, workspace.Ask{Range: pr.Head, Target: "refs/heads/" + pr.Base})
	if err != nil {
		return nil, err
	}
	p.Branch = "refs/heads/" + pr.Branch
	// No review is started, since whoever submits a change becomes one of its authors.
	d, err := w.Screen(ctx, p)
	if err != nil {
		return nil, err
	}
	if d.State == gate.Paused {
		d, err = w.DecideUpdate(ctx, &workspace.GatedUpdate{Proposal: p}, func(desk.Progress) {})
	}
	return &d, err
}

// ofAnotherRepository reports a pull request that the command placed in a repository which is no remote of this one.
func ofAnotherRepository(ctx context.Context, repo *git.Repo, pr pullRequest, args []string) bool {
	namesRepository := func(arg string) bool { return strings.HasPrefix(arg, "--repo=") || strings.Contains(arg, "://") }
	if !slices.ContainsFunc(args, namesRepository) {
		return false
	}
	address, err := url.Parse(strings.ToLower(pr.URL))
	if err != nil {
		return false
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(address.Path, "/"), "/pull/")
	remotes, err := repo.PushURLs(ctx)
	if err != nil {
		return false
	}
	for _, urls := range remotes {
		if strings.Contains(strings.ToLower(strings.Join(urls, " ")), name) {
			return false
		}
	}
	return true
}

func viewPullRequest(ctx context.Context, repo *git.Repo, args []string) (pullRequest, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var stderr strings.Builder
	failed := func(why string) error {
		return fmt.Errorf("cannot tell what it would merge, since gh pr view failed: %s; mend that, and try again",
			strings.TrimSpace(why+" "+stderr.String()))
	}
	ask := []string{"pr", "view", "--json", "url,headRefOid,headRefName,baseRefName"}
	cmd := exec.CommandContext(ctx, "gh", slices.Concat(ask, args)...)
	cmd.Dir, _ = repo.Where()
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		return pullRequest{}, failed(err.Error())
	}
	var pr pullRequest
	if err := json.Unmarshal(out, &pr); err != nil {
		return pullRequest{}, failed(err.Error())
	}
	if !git.IsID(pr.Head) || pr.Base == "" {
		return pullRequest{}, failed("its answer names no head and base")
	}
	return pr, nil
}
