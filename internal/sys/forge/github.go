package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	githubPage   = 100
	githubGrants = "write access to pull requests, commit statuses and contents, and read access to checks"
)

type github struct {
	repo
	// app is nil with a token.
	app       *app
	inActions bool
}

func (g *github) Self(ctx context.Context) (Account, error) {
	if g.app != nil {
		slug, err := g.app.slug(ctx)
		if err != nil {
			return Account{}, err
		}
		return g.bot(ctx, slug)
	}
	var u user
	err := g.get(ctx, g.base+"/user", &u)
	if says(err, http.StatusForbidden, "by integration") {
		if g.inActions {
			return g.bot(ctx, "github-actions")
		}
		return Account{}, fmt.Errorf("%s is an App's, which does not say whose it is; "+
			"give app_id and app_key in place of token_env", g.who)
	}
	return u.account(), err
}

func (g *github) bot(ctx context.Context, slug string) (Account, error) {
	var u user
	err := g.get(ctx, g.base+"/users/"+url.PathEscape(slug+"[bot]"), &u)
	return u.account(), err
}

func (g *github) Pulls(ctx context.Context) ([]Pull, error) {
	// Oldest first, so that a new one changes only the last page.
	found, err := list[pullJSON](ctx, g.client, g.at("/pulls?direction=asc&per_page=100&sort=created&state=open"), githubPage)
	return pullsOf(found), err
}

type issueEvent struct {
	ID    int64
	Event string
	Actor user
	Label label
	At    time.Time `json:"created_at"`
}

func (g *github) LabelEvents(ctx context.Context, number int, name string) (events []LabelEvent, err error) {
	found, err := list[issueEvent](ctx, g.client, g.at("/issues/%d/events?per_page=100", number), githubPage)
	for _, e := range found {
		if (e.Event == "labeled" || e.Event == "unlabeled") && strings.EqualFold(e.Label.Name, name) {
			events = append(events, LabelEvent{ID: e.ID, At: e.At.UTC(), By: e.Actor.account(), Applied: e.Event == "labeled"})
		}
	}
	return oldestFirst(events), err
}

func (g *github) AddLabel(ctx context.Context, number int, name string) error {
	return g.call(ctx, http.MethodPost, g.at("/issues/%d/labels", number), map[string][]string{"labels": {name}}, &[]label{})
}

func (g *github) RemoveLabel(ctx context.Context, number int, name string) error {
	remove := func(name string) error {
		return g.call(ctx, http.MethodDelete, g.at("/issues/%d/labels/%s", number, url.PathEscape(name)), nil, &[]label{})
	}
	if err := remove(name); !says(err, http.StatusNotFound, "label does not exist") {
		return err
	}
	// GitHub does not promise to ignore letter case here. A label with this very name was put on just now, and stays.
	pull, err := g.Pull(ctx, number)
	if err != nil {
		return err
	}
	for _, other := range pull.Labels {
		if other != name && strings.EqualFold(other, name) {
			return remove(other)
		}
	}
	return nil
}

func (g *github) Comments(ctx context.Context, number int) ([]Comment, error) {
	found, err := list[commentJSON](ctx, g.client, g.at("/issues/%d/comments?per_page=100", number), githubPage)
	return commentsOf(found), err
}

type checkRun struct {
	ID                       int64
	Name, Status, Conclusion string
	URL                      string `json:"html_url"`
	App                      struct{ ID int64 }
	Output                   struct{ Title string }
}

func (r checkRun) result() Result {
	switch r.Status {
	case "queued", "in_progress", "waiting", "requested", "pending":
		return Pending
	case "completed":
		if r.Conclusion == "success" || r.Conclusion == "neutral" || r.Conclusion == "skipped" {
			return Passed
		}
	}
	return Failed
}

func (g *github) Checks(ctx context.Context, commit string) ([]Check, error) {
	checks, err := g.statuses(ctx, commit, "per_page=100", githubPage)
	if err != nil {
		return nil, err
	}
	type runsPage struct {
		Runs []checkRun `json:"check_runs"`
	}
	address := g.at("/commits/%s/check-runs?per_page=100", url.PathEscape(commit))
	runs, err := pages(ctx, g.client, address, githubPage, func(page runsPage) []checkRun { return page.Runs })
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		replaces := func(other checkRun) bool { return other.App == run.App && other.Name == run.Name && other.ID > run.ID }
		if !slices.ContainsFunc(runs, replaces) {
			checks = append(checks, Check{Name: run.Name, Result: run.result(), Description: run.Output.Title, URL: run.URL})
		}
	}
	return checks, nil
}

// Merge uses the endpoint that takes no stack. The newer one would also merge the pull requests below.
func (g *github) Merge(ctx context.Context, number int, head, method string) error {
	if head == "" {
		return errNoHead
	}
	var result struct {
		Merged  bool
		Message string
	}
	merge := map[string]string{"sha": head, "merge_method": method}
	err := g.call(ctx, http.MethodPut, g.at("/pulls/%d/merge", number), merge, &result)
	switch {
	case err == nil && result.Merged:
		return nil
	case err == nil:
		return &Refusal{Reason: "GitHub did not say that it merged: " + OneLine(result.Message)}
	case statusOf(err) == http.StatusConflict, says(err, http.StatusMethodNotAllowed, "branch was modified", "already in progress"):
		return ErrMoved
	case says(err, http.StatusMethodNotAllowed, "merge queue"):
		return &Refusal{Reason: "the branch has a merge queue, which lands a commit that seconder has not judged; " +
			"turn the queue off for this branch"}
	}
	return g.unmerged(ctx, number, head, err)
}
