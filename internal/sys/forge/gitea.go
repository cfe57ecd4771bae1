package forge

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const giteaGrants = "the scopes write:repository, write:issue and read:user, from an account that can write to the repository"

type gitea struct{ repo }

// untilEmpty is the page size for a list that has no Link, and whose pages are as long as the server likes.
const untilEmpty = 1

func (g gitea) Self(ctx context.Context) (Account, error) {
	var u user
	err := g.get(ctx, g.base+"/user", &u)
	return u.account(), err
}

func (g gitea) Pulls(ctx context.Context) ([]Pull, error) {
	found, err := list[pullJSON](ctx, g.client, g.at("/pulls?limit=50&sort=oldest&state=open"), untilEmpty)
	return pullsOf(found), err
}

type timelineItem struct {
	ID         int64
	Type, Body string
	User       user
	Label      label
	At         time.Time `json:"created_at"`
}

// LabelEvents reads the timeline both ways, since a missed event could lift a person's hold. Its pages have
// no Link, and one can be empty before the end. With no page named it all comes, which Gitea does not promise.
func (g gitea) LabelEvents(ctx context.Context, number int, name string) (events []LabelEvent, err error) {
	paged, err := list[timelineItem](ctx, g.client, g.at("/issues/%d/timeline?limit=50&page=1", number), untilEmpty)
	if err != nil {
		return nil, err
	}
	var whole []timelineItem
	if err := g.get(ctx, g.at("/issues/%d/timeline", number), &whole); err != nil {
		return nil, err
	}
	for _, e := range append(paged, whole...) {
		if e.Type == "label" && strings.EqualFold(e.Label.Name, name) {
			events = append(events, LabelEvent{ID: e.ID, At: e.At.UTC(), By: e.User.account(), Applied: e.Body == "1"})
		}
	}
	return oldestFirst(events), nil
}

// AddLabel gives an id, since Gitea answers 200 to a name that it does not know.
func (g gitea) AddLabel(ctx context.Context, number int, name string) error {
	labels, err := list[label](ctx, g.client, g.at("/labels?limit=50&page=1"), untilEmpty)
	if err != nil {
		return err
	}
	labels = named(labels, name)
	if len(labels) == 0 {
		labels = make([]label, 1)
		wanted := map[string]string{"name": name, "color": "#d93f0b"}
		if err := g.call(ctx, http.MethodPost, g.at("/labels"), wanted, &labels[0]); err != nil {
			return err
		}
	}
	var now []label
	added := map[string][]int64{"labels": {labels[0].ID}}
	if err := g.call(ctx, http.MethodPost, g.at("/issues/%d/labels", number), added, &now); err != nil {
		return err
	}
	if !slices.Contains(now, labels[0]) {
		return fmt.Errorf("the label %s was not added, though Gitea gave no error; check it on the repository's page of labels",
			name)
	}
	return nil
}

func (g gitea) RemoveLabel(ctx context.Context, number int, name string) error {
	var labels []label
	if err := g.get(ctx, g.at("/issues/%d/labels", number), &labels); err != nil {
		return err
	}
	for _, l := range named(labels, name) {
		if err := g.call(ctx, http.MethodDelete, g.at("/issues/%d/labels/%d", number, l.ID), nil, nil); err != nil {
			return err
		}
	}
	return nil
}

// Comments come in one answer.
func (g gitea) Comments(ctx context.Context, number int) ([]Comment, error) {
	var found []commentJSON
	err := g.get(ctx, g.at("/issues/%d/comments", number), &found)
	return commentsOf(found), err
}

func (g gitea) Checks(ctx context.Context, commit string) ([]Check, error) {
	return g.statuses(ctx, commit, "limit=50&page=1", untilEmpty)
}

// Merge names the head in head_commit_id. Gitea ignores GitHub's sha, and would merge any head.
func (g gitea) Merge(ctx context.Context, number int, head, method string) error {
	if head == "" {
		return errNoHead
	}
	merge := map[string]string{"Do": method, "head_commit_id": head}
	err := g.call(ctx, http.MethodPost, g.at("/pulls/%d/merge", number), merge, nil)
	switch {
	case err == nil:
		return nil
	// Gitea says "try again later" while it checks a pull request, and also of one that conflicts.
	// Any other 409 is a refusal, such as one by a pre-receive hook.
	case says(err, http.StatusConflict, "out of date"), says(err, http.StatusMethodNotAllowed, "try again later"):
		return ErrMoved
	}
	return g.unmerged(ctx, number, head, err)
}
