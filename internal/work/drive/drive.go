// Package drive takes a repository's pull requests to their merge. Whatever fails, it only delays one.
// It reads their code and never runs it.
package drive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/desk"
	"seconder/internal/sys/forge"
	"seconder/internal/sys/git"
)

// Site is where the drive runs: in a clone, or in a team's server.
type Site interface {
	// Tips fetches branches by their full names. The trunk is the one that holds the policy.
	Tips(ctx context.Context, branches []string) (tips map[string]string, trunk string, err error)
	// FetchPull brings in the objects of a pull request's head.
	FetchPull(ctx context.Context, number int) error
	// Review sees to it that an assignment is run, and does not wait for that.
	Review(ctx context.Context, assignment string) error
	// Page calls the people that a decision needs, if they have not been called for it.
	Page(ctx context.Context, d gate.Decision) error
}

// Drive drives the pull requests of one repository. No two may poll one repository at once.
type Drive struct {
	Forge forge.Forge
	Site  Site
	Desk  *desk.Desk
	Store *git.Store
	// DryRun says what would be done, and writes nothing to the ledger or the forge.
	DryRun bool
}

// Outcome is where a poll left one pull request.
type Outcome struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Title  string `json:"title"`
	Head   string `json:"head"`
	// State is the state of a decision, or else merged, draft, ungated, duplicate or unknown.
	State     string        `json:"state"`
	Candidate string        `json:"candidate,omitempty"`
	Reasons   []gate.Reason `json:"reasons"`
	// Actions are what was done, or in a dry run would be.
	Actions []string `json:"actions"`
	Error   string   `json:"error,omitempty"`
}

// poll is one pass over the open pull requests.
type poll struct {
	*Drive
	self  forge.Account
	tips  map[string]string
	trunk string
	twins twins
}

// Poll takes each open pull request one step on, oldest first. One that fails does not stop the others.
func (d *Drive) Poll(ctx context.Context) ([]Outcome, error) {
	self, err := d.Forge.Self(ctx)
	if err != nil {
		return nil, err
	}
	pulls, err := d.Forge.Pulls(ctx)
	if err != nil {
		return nil, err
	}
	p := &poll{Drive: d, self: self, twins: twinsIn(pulls)}
	slices.SortFunc(pulls, p.twins.order)
	if err := p.fetch(ctx, pulls...); err != nil {
		return nil, err
	}
	gone, err := d.Desk.OpenPulls(ctx)
	if err != nil {
		return nil, err
	}
	outcomes := []Outcome{}
	for _, pull := range pulls {
		delete(gone, pull.Number)
		outcome, err := p.take(ctx, pull)
		at, _ := slices.BinarySearchFunc(outcomes, pull.Number, func(o Outcome, number int) int { return o.Number - number })
		outcomes = slices.Insert(outcomes, at, outcome)
		if _, limited := errors.AsType[*forge.Limited](err); limited || ctx.Err() != nil {
			return outcomes, err
		}
	}
	// A listing can miss one whose page shifted, so each is asked for before it counts as closed.
	for _, number := range slices.Sorted(maps.Keys(gone)) {
		if err := p.noteIfClosed(ctx, number); err != nil {
			return outcomes, fmt.Errorf("pull request %d: %w", number, err)
		}
	}
	return outcomes, nil
}

// noteIfClosed gives a last turn to a pull request that is closed, or that the forge no longer has.
func (p *poll) noteIfClosed(ctx context.Context, number int) error {
	pull, err := p.Forge.Pull(ctx, number)
	switch {
	case errors.Is(err, forge.ErrGone):
		pull = forge.Pull{Number: number}
	case err != nil:
		return err
	case pull.Open:
		return nil
	}
	_, err = p.take(ctx, pull)
	return err
}

// fetch learns anew where the trunk and the pull requests' bases stand.
func (p *poll) fetch(ctx context.Context, pulls ...forge.Pull) error {
	var bases []string
	for _, pull := range pulls {
		bases = append(bases, "refs/heads/"+pull.Base)
	}
	slices.Sort(bases)
	tips, trunk, err := p.Site.Tips(ctx, slices.Compact(bases))
	if err != nil {
		return err
	}
	if p.tips == nil {
		p.tips = map[string]string{}
	}
	maps.Copy(p.tips, tips)
	p.trunk = trunk
	return nil
}

func (p *poll) take(ctx context.Context, pull forge.Pull) (Outcome, error) {
	t := &turn{poll: p, pull: pull, Outcome: Outcome{
		Number: pull.Number, URL: pull.URL, Title: pull.Title, Head: pull.Head,
		State: "unknown", Reasons: []gate.Reason{}, Actions: []string{},
	}}
	err := t.play(ctx)
	p.twins.note(t, err)
	if err != nil {
		t.Error = err.Error()
	}
	return t.Outcome, err
}

// Idle reports whether there is nothing to tell of the poll.
func (o Outcome) Idle() bool { return len(o.Actions) == 0 && o.Error == "" }

// Join gives where two polls have left each pull request, with all that they did.
func Join(earlier, later []Outcome) []Outcome {
	for _, o := range later {
		if i := slices.IndexFunc(earlier, func(e Outcome) bool { return e.Number == o.Number }); i >= 0 {
			o.Actions = append(earlier[i].Actions, o.Actions...)
			earlier[i] = o
		} else {
			earlier = append(earlier, o)
		}
	}
	return earlier
}

// PullRef is where both forges keep a pull request's head, also one from a fork.
func PullRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }
