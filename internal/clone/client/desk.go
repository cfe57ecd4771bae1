package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/config"
	"seconder/internal/sys/git"
)

// Desk is a project's desk on a server. The server knows the caller by the token alone.
type Desk struct {
	Login
	// Store has the objects that the server may ask for.
	Store  *git.Store
	Vendor string
	// Person is set for someone at a terminal. The branches here belong to the login's holder,
	// even while that person uses a token of their own.
	Person bool

	// personal is the token that a person typed, which lasts as long as this process.
	personal *string
}

// Carry sends an operation to the server. The caller only chooses which token is sent.
func (d *Desk) Carry(ctx context.Context, by record.Caller, e ops.Errand) error {
	if e.Name == ops.NoteCommit.Name {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, noteTimeout)
		defer cancel()
	}
	if e.Personal {
		if err := d.askToken(by); err != nil {
			return err
		}
	}
	err := d.send(ctx, e)
	if held, is := errors.AsType[withheld](err); is && e.Withhold != nil {
		e.Withhold(held.decision)
		return nil
	}
	refusal, refused := errors.AsType[*ops.Problem](err)
	if e.Personal && refused && refusal.Status == http.StatusUnauthorized && d.personal != nil && *d.personal != "" {
		// The server's own advice is to log in, which cannot be done with a person's token.
		cause := cmp.Or(refusal.Cause, refusal.Detail)
		return fmt.Errorf("%s; type it again, or have an admin run seconder token create NAME --scope person --project %s", cause, d.Project)
	}
	return err
}

// askToken has a person type their own token. It is asked for once, and never stored.
func (d *Desk) askToken(by record.Caller) error {
	if !by.IsPerson() || d.personal != nil || os.Getenv(TokenVariable) != "" {
		return nil
	}
	typed, err := caller.AskSecret("Your own token for " + d.URL + " (or Enter, to go on with this clone's): ")
	if err != nil {
		return err
	}
	d.personal = new(config.CleanSecret(typed))
	return nil
}

func (d *Desk) client() (*Client, error) {
	c := &Client{URL: d.URL, Project: d.Project, Vendor: d.Vendor}
	if d.personal != nil && *d.personal != "" {
		c.Secret = *d.personal
		return c, nil
	}
	secret, err := d.secret()
	c.Secret = secret
	return c, err
}

// send calls a route, and calls it again with a pack if the server lacks the commits.
func (d *Desk) send(ctx context.Context, e ops.Errand) error {
	c, err := d.client()
	if err != nil {
		return err
	}
	if d.Person {
		d.nameOwner(e)
	}
	// The author's account goes with the first request, and the commits with the second. Each is scanned before it goes.
	trial := e.Name != ops.Submit.Name
	if slices.ContainsFunc(e.Changes, hasAccount) {
		if err := d.screen(ctx, c, e.Changes, trial); err != nil {
			return err
		}
	}
	err = c.request(ctx, e.Route, e.In, e.Out, nil)
	lacking, refused := errors.AsType[*ops.Problem](err)
	if !refused || lacking.Status != http.StatusConflict || len(e.Changes) == 0 {
		return err
	}
	if err := d.screen(ctx, c, e.Changes, trial); err != nil {
		return err
	}
	pack, err := d.pack(ctx, e.Changes, lacking.Have)
	if err != nil {
		return err
	}
	return c.request(ctx, e.Route, e.In, e.Out, pack)
}

// nameOwner says whose branches this clone has, since a person's own token does not.
func (d *Desk) nameOwner(e ops.Errand) {
	for _, p := range e.Changes {
		p.Owner = cmp.Or(p.Owner, d.Holder)
	}
	if search, ok := e.In.(*report.Search); ok {
		search.Owner = d.Holder
	}
}

// ask calls a route that names no change.
func ask[In, Out any](ctx context.Context, d *Desk, op ops.Op[In, Out], in In) (Out, error) {
	c, err := d.client()
	if err != nil {
		var none Out
		return none, err
	}
	return Call(ctx, c, op, in, nil)
}

// pack leaves out what the server says that it has. If this clone lacks some of that, it also leaves out the tips that it knows.
func (d *Desk) pack(ctx context.Context, changes []*record.Proposal, have []string) ([]byte, error) {
	var commits []string
	for _, p := range changes {
		commits = append(commits, p.Head, p.Start)
	}
	absent := func(id string) bool {
		present, _ := d.Store.Has(ctx, id)
		return !present
	}
	if slices.ContainsFunc(have, absent) {
		have = append(have, changes[0].Tip, changes[0].PolicyCommit)
	}
	return d.Store.Pack(ctx, commits, slices.DeleteFunc(have, absent))
}

// Target needs no server, so that a commit can be made without one.
func (d *Desk) Target(context.Context) (*record.Target, error) {
	return &record.Target{Remote: d.Remote, Branch: d.Login.Target, Published: d.Login.Published}, nil
}

// SetTarget refuses, since the target is one of the project's settings.
func (d *Desk) SetTarget(context.Context, record.Caller, record.Target) (*record.Target, error) {
	return nil, errors.New("the server names the target; " +
		"an admin changes it with seconder project set, and each clone then runs seconder login again")
}

// Published records nothing: the server sees the upstream itself.
func (d *Desk) Published(ctx context.Context, _ record.Caller) (*record.Target, error) {
	d.Login.Published = true
	return d.Target(ctx)
}

// Advance records nothing: on a server, only what the upstream has needs no review.
func (d *Desk) Advance(ctx context.Context, _ record.Caller, _ record.Proposal) (*record.Target, error) {
	return d.Target(ctx)
}

// noteTimeout keeps a commit quick when the server is away.
const noteTimeout = 3 * time.Second

// Progress waits for news of an assignment. A server that is being restarted is waited for too.
func (d *Desk) Progress(ctx context.Context, assignment string, after int64) (ops.Waited, error) {
	const outage = 30 * time.Second
	var failing time.Time
	for {
		now, err := ask(ctx, d, ops.Progress, ops.Wait{Assignment: assignment, After: after})
		failing = cmp.Or(failing, time.Now())
		away := errors.Is(err, ErrUnreachable) || statusOf(err) == http.StatusServiceUnavailable
		if !away || time.Since(failing) > outage {
			return now, err
		}
		time.Sleep(500 * time.Millisecond)
	}
}

// Check returns the caller's token as the server knows it, and an error if the login is out of date.
func (d *Desk) Check(ctx context.Context) (ops.Token, error) {
	token, err := ask(ctx, d, ops.WhoAmI, ops.None{})
	if err != nil {
		return token, err
	}
	target, err := ask(ctx, d, ops.Target, ops.None{})
	if err != nil {
		return token, err
	}
	if target.Branch != d.Login.Target {
		return token, fmt.Errorf("the project's target is now %s; run seconder login %s", record.ShortRef(target.Branch), d.URL)
	}
	return token, nil
}
