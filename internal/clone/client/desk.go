package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/config"
	"seconder/internal/sys/git"
)

// Desk has the methods of desk.Desk that a client needs. The server knows the caller by the token
// alone, so a seat that is passed here only chooses which token is sent.
type Desk struct {
	Login
	// Store has the objects that the server may ask for.
	Store  *git.Store
	Vendor string
	// Person is set for someone at a terminal. Under their own token too, the branches here are the login's holder's.
	Person bool

	// personal is the token that a person typed, which lasts as long as this process.
	personal *string
}

// send calls a route, and calls it again with a pack if the server lacks the commits.
func send[In, Out any](ctx context.Context, d *Desk, op ops.Op[In, Out], in In) (out Out, err error) {
	c := &Client{URL: d.URL, Project: d.Project, Vendor: d.Vendor}
	if d.personal != nil && *d.personal != "" {
		c.Secret = *d.personal
	} else if c.Secret, err = d.secret(); err != nil {
		return out, err
	}
	if d.Person && op.Changes != nil {
		for _, p := range op.Changes(&in) {
			p.Owner = cmp.Or(p.Owner, d.Holder)
		}
	}
	// The author's account goes with the first request, and the commits with the second.
	trial := op.Name != ops.Submit.Name
	if op.Changes != nil && slices.ContainsFunc(op.Changes(&in), hasAccount) {
		if err := d.screen(ctx, op.Changes(&in), trial); err != nil {
			return out, err
		}
	}
	out, err = Call(ctx, c, op, in, nil)
	lacking, _ := errors.AsType[*ops.Problem](err)
	if statusOf(err) != http.StatusConflict || op.Changes == nil {
		return out, err
	}
	if err := d.screen(ctx, op.Changes(&in), trial); err != nil {
		return out, err
	}
	pack, err := d.pack(ctx, op.Changes(&in), lacking.Have)
	if err != nil {
		return out, err
	}
	return Call(ctx, c, op, in, pack)
}

// pack leaves out what the upstream has: by the server's word, and else by this clone's.
func (d *Desk) pack(ctx context.Context, changes []*record.Proposal, have []string) ([]byte, error) {
	var commits []string
	for _, p := range changes {
		commits = append(commits, p.Head, p.Start)
	}
	absent := func(id string) bool { present, _ := d.Store.Has(ctx, id); return !present }
	if slices.ContainsFunc(have, absent) {
		have = append(have, changes[0].Tip, changes[0].PolicyCommit)
	}
	return d.Store.Pack(ctx, commits, slices.DeleteFunc(have, absent))
}

// asPerson sends what a person does under their own token, which is asked for once and never stored.
func asPerson[In, Out any](ctx context.Context, d *Desk, by record.Caller, op ops.Op[In, Out], in In) (none Out, err error) {
	if by.IsPerson() && d.personal == nil && os.Getenv(TokenVariable) == "" {
		typed, err := caller.AskSecret("Your own token for " + d.URL + " (or Enter, to go on with this clone's): ")
		if err != nil {
			return none, err
		}
		d.personal = new(config.CleanSecret(typed))
	}
	out, err := send(ctx, d, op, in)
	if statusOf(err) == http.StatusUnauthorized && d.personal != nil && *d.personal != "" {
		// The server's own advice is to log in, which a person's token cannot.
		cause, _, _ := strings.Cut(err.Error(), ";")
		return none, fmt.Errorf("%s; type it again, or have an admin run seconder token create NAME --scope person --project %s", cause, d.Project)
	}
	return out, err
}

func done(_ ops.None, err error) error { return err }

// Close does nothing: each call has its own request.
func (d *Desk) Close() error { return nil }

// Target needs no server, so that a commit can be made without one.
func (d *Desk) Target(context.Context) (*record.Target, error) {
	return &record.Target{Remote: d.Remote, Branch: d.Login.Target, Published: d.Login.Published}, nil
}

// SetTarget refuses, since the target is one of the project's settings.
func (d *Desk) SetTarget(context.Context, record.Caller, record.Target) (*record.Target, error) {
	return nil, errors.New("the server names the target; an admin changes it with seconder project set, and each clone then runs seconder login again")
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

// Rules reads the clone's copy of the policy, which only says what to ask. The server decides by its own.
func (d *Desk) Rules(ctx context.Context, trunk string) (facts.Rules, error) {
	return facts.RulesAt(ctx, d.Store, trunk)
}

// noteTimeout keeps a commit quick when the server is away.
const noteTimeout = 3 * time.Second

// NoteCommit calls the server.
func (d *Desk) NoteCommit(ctx context.Context, _ record.Caller, id string, lines record.Sketch) error {
	ctx, cancel := context.WithTimeout(ctx, noteTimeout)
	defer cancel()
	return done(send(ctx, d, ops.NoteCommit, ops.Commit{Commit: id, Sketch: lines}))
}

// Progress waits for news of an assignment. A server that is being restarted is waited for too.
func (d *Desk) Progress(ctx context.Context, assignment string, after int64) (ops.Waited, error) {
	const outage = 30 * time.Second
	var failing time.Time
	for {
		now, err := send(ctx, d, ops.Progress, ops.Wait{Assignment: assignment, After: after})
		failing = cmp.Or(failing, time.Now())
		if (!errors.Is(err, ErrUnreachable) && statusOf(err) != http.StatusServiceUnavailable) || time.Since(failing) > outage {
			return now, err
		}
		time.Sleep(500 * time.Millisecond)
	}
}

// Check returns the caller's token as the server knows it, and an error if the login is out of date.
func (d *Desk) Check(ctx context.Context) (ops.Token, error) {
	token, err := send(ctx, d, ops.WhoAmI, ops.None{})
	if err != nil {
		return token, err
	}
	target, err := send(ctx, d, ops.Target, ops.None{})
	if err == nil && target.Branch != d.Login.Target {
		err = fmt.Errorf("the project's target is now %s; run seconder login %s", record.ShortRef(target.Branch), d.URL)
	}
	return token, err
}
