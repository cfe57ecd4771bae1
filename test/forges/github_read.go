package forges

import (
	"slices"
	"strings"

	"seconder/internal/sys/forge"
)

// Head implements Repo.
func (g *GitHub) Head(number int) string {
	defer g.lock()()
	g.follow()
	return g.pull(number).head
}

// Labels implements Repo.
func (g *GitHub) Labels(number int) []string {
	defer g.lock()()
	return slices.Clone(g.pull(number).labels)
}

// Comments implements Repo.
func (g *GitHub) Comments(number int) (comments []forge.Comment) {
	defer g.lock()()
	for _, c := range g.comments {
		if c.number == number {
			comments = append(comments, forge.Comment{ID: c.id, By: g.account(c.by), Body: c.body, Created: c.created, Edited: c.updated.After(c.created)})
		}
	}
	return comments
}

// Status implements Repo.
func (g *GitHub) Status(commit, name string) forge.Check {
	defer g.lock()()
	s := g.newest(commit, name)
	return forge.Check{Name: s.Context, Result: forge.Result(s.State), Description: s.Description, URL: s.URL}
}

func (g *GitHub) newest(commit, name string) status {
	for _, s := range slices.Backward(g.statuses[commit]) {
		if strings.EqualFold(s.Context, name) {
			return s
		}
	}
	return status{}
}

// Merged implements Repo.
func (g *GitHub) Merged(number int) bool {
	defer g.lock()()
	return g.pull(number).merged
}
