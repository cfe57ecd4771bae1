package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// repo has the calls and the shapes that GitHub and Gitea share.
type repo struct{ *client }

type user struct {
	ID    int64
	Login string
}

// account is zero for the stand-ins for a deleted account: GitHub's ghost, and Gitea's negative ids.
func (u user) account() Account {
	if u.ID <= 0 || strings.EqualFold(u.Login, "ghost") {
		return Account{}
	}
	return Account(u)
}

type label struct {
	ID   int64
	Name string
}

// named finds labels as the forges' users do, whatever the letter case.
func named(labels []label, name string) []label {
	return slices.DeleteFunc(labels, func(l label) bool { return !strings.EqualFold(l.Name, name) })
}

type pullJSON struct {
	Number             int
	URL                string `json:"html_url"`
	Title, Body, State string
	User               user
	Labels             []label
	Draft, Merged      bool
	Stack              *struct{}
	Head, Base         struct {
		Ref, SHA string
		Repo     struct{ ID int64 }
	}
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
}

func (p pullJSON) pull() Pull {
	pull := Pull{
		Number:  p.Number,
		URL:     p.URL,
		Title:   p.Title,
		Body:    p.Body,
		Author:  p.User.account(),
		Head:    p.Head.SHA,
		Branch:  p.Head.Ref,
		Base:    p.Base.Ref,
		Draft:   p.Draft,
		Fork:    p.Head.Repo.ID == 0 || p.Head.Repo.ID != p.Base.Repo.ID,
		Stacked: p.Stack != nil,
		Open:    p.State == "open",
		Merged:  p.Merged,
		Created: p.Created.UTC(),
		Updated: p.Updated.UTC(),
	}
	for _, l := range p.Labels {
		pull.Labels = append(pull.Labels, l.Name)
	}
	return pull
}

// pullsOf keeps one of each, since a list that shifts between two pages can repeat one.
func pullsOf(found []pullJSON) (pulls []Pull) {
	for _, p := range found {
		pulls = append(pulls, p.pull())
	}
	slices.SortFunc(pulls, func(a, b Pull) int { return cmp.Or(a.Number-b.Number, b.Updated.Compare(a.Updated)) })
	return slices.CompactFunc(pulls, func(a, b Pull) bool { return a.Number == b.Number })
}

func (r repo) Pull(ctx context.Context, number int) (Pull, error) {
	var p pullJSON
	if err := r.get(ctx, r.at("/pulls/%d", number), &p); err != nil {
		return Pull{}, gone(err)
	}
	return p.pull(), nil
}

func oldestFirst(events []LabelEvent) []LabelEvent {
	slices.SortFunc(events, func(a, b LabelEvent) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	return slices.CompactFunc(events, func(a, b LabelEvent) bool { return a.ID == b.ID })
}

type commentJSON struct {
	ID      int64
	User    user
	Body    string
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
}

func commentsOf(found []commentJSON) (comments []Comment) {
	for _, c := range found {
		edited := !c.Updated.Equal(c.Created)
		comments = append(comments, Comment{ID: c.ID, By: c.User.account(), Body: c.Body, Created: c.Created.UTC(), Edited: edited})
	}
	slices.SortFunc(comments, func(a, b Comment) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return comments
}

func (r repo) AddComment(ctx context.Context, number int, body string) (int64, error) {
	var made commentJSON
	err := r.call(ctx, http.MethodPost, r.at("/issues/%d/comments", number), map[string]string{"body": body}, &made)
	return made.ID, err
}

func (r repo) EditComment(ctx context.Context, id int64, body string) error {
	return gone(r.call(ctx, http.MethodPatch, r.at("/issues/comments/%d", id), map[string]string{"body": body}, &commentJSON{}))
}

func (r repo) SetStatus(ctx context.Context, commit string, s Check) error {
	// GitHub takes 140 characters, and none of four bytes.
	dropWide := func(r rune) rune {
		if utf8.RuneLen(r) > 3 {
			return -1
		}
		return r
	}
	text := []rune(OneLine(strings.Map(dropWide, s.Description)))
	if len(text) > 140 {
		text = append(text[:139], '…')
	}
	status := map[string]string{"state": string(s.Result), "context": s.Name, "description": string(text)}
	if s.URL != "" {
		status["target_url"] = s.URL
	}
	return r.call(ctx, http.MethodPost, r.at("/statuses/%s", url.PathEscape(commit)), status, &statusJSON{})
}

// statusJSON has its result in State on GitHub, and in Status on Gitea.
type statusJSON struct {
	Context, State, Status, Description string
	URL                                 string `json:"target_url"`
}

func (s statusJSON) check() Check {
	check := Check{Name: s.Context, Result: Failed, Description: s.Description, URL: s.URL}
	if result := Result(cmp.Or(s.State, s.Status)); result == Passed || result == Pending {
		check.Result = result
	}
	return check
}

// statuses reads the newest of each. The forge's own sum of them is of no use: GitHub's is pending when there are none.
func (r repo) statuses(ctx context.Context, commit, query string, size int) (checks []Check, err error) {
	found, err := pages(ctx, r.client, r.at("/commits/%s/status?%s", url.PathEscape(commit), query), size,
		func(page struct{ Statuses []statusJSON }) []statusJSON { return page.Statuses })
	for _, s := range found {
		checks = append(checks, s.check())
	}
	return checks, err
}

// errNoHead stops a merge that either forge would make whatever the head is.
var errNoHead = errors.New("a merge must name its head")

// unmerged explains a merge's error. It returns nil if the merge was made and only its answer was lost.
func (r repo) unmerged(ctx context.Context, number int, head string, err error) error {
	if _, limited := errors.AsType[*Limited](err); limited {
		return err
	}
	f, answered := errors.AsType[*failure](err)
	if answered && f.status/100 == 4 && f.status != http.StatusUnauthorized && f.status != http.StatusRequestTimeout {
		return &Refusal{Reason: f.message + f.advice}
	}
	pull, unread := r.Pull(ctx, number)
	if unread != nil {
		return fmt.Errorf("%w; whether it was merged is unknown: %w", err, unread)
	}
	if pull.Merged && pull.Head == head {
		return nil
	}
	return err
}
