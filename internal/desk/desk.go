package desk

import (
	"context"
	"errors"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// Access says what the caller will do at the desk.
type Access = ledger.Access

// Read takes a missing ledger for an empty one, Write refuses it, and Create makes it.
const (
	Read   = ledger.Read
	Write  = ledger.Write
	Create = ledger.Create
)

// ErrNoLedger means that a writer found no ledger.
var ErrNoLedger = ledger.ErrAbsent

// Desk serves one project. It is for one goroutine; many desks can share a ledger.
type Desk struct {
	store  *git.Store
	ledger *ledger.Ledger
	// Tracker looks a defect up in the user's tracker, and returns its title. It may be nil.
	Tracker func(ctx context.Context, id string) (title string, err error)
}

// Open returns the desk for a ledger and the store that holds its objects.
func Open(ctx context.Context, ledgerPath string, store *git.Store, access Access) (*Desk, error) {
	l, err := ledger.Open(ctx, ledgerPath, access)
	if access == Read && errors.Is(err, ledger.ErrAbsent) {
		return New(store, l), nil
	}
	if err != nil {
		return nil, err
	}
	return New(store, l), nil
}

// New returns a desk for one of a server's projects, which must not be closed.
func New(store *git.Store, l *ledger.Ledger) *Desk { return &Desk{store: store, ledger: l} }

// IsFault reports whether an error is the database's, so that the same call may work later.
func IsFault(err error) bool {
	_, is := errors.AsType[ledger.Fault](err)
	return is
}

// Close releases the ledger.
func (d *Desk) Close() error {
	if d.ledger == nil {
		return nil
	}
	return d.ledger.Close()
}

// Ledger returns the ledger for reports to read, or nil when there is none yet.
func (d *Desk) Ledger() *ledger.Ledger { return d.ledger }

// Store returns the store that holds the objects which the ledger names.
func (d *Desk) Store() *git.Store { return d.store }

// OnServer reports whether this is the desk of a server's project, and not of a clone.
func (d *Desk) OnServer() bool { return d.store.Shared != nil }

// Rules returns the policy at the tip of the recorded target.
func (d *Desk) Rules(ctx context.Context, policyCommit string) (facts.Rules, error) {
	return facts.RulesAt(ctx, d.store, policyCommit)
}

// Decide returns the decision on a change, and records nothing.
func (d *Desk) Decide(ctx context.Context, p record.Proposal) (gate.Decision, error) {
	c, err := d.gather(ctx, p)
	if err != nil {
		return gate.Decision{}, err
	}
	return c.Decide(), nil
}

func (d *Desk) gather(ctx context.Context, p record.Proposal) (*facts.Case, error) {
	return facts.Gather(ctx, d.store, d.ledger, p, time.Now())
}

// retry repeats a read followed by a guarded write until no other writer came between the two.
func retry[T any](attempt func() (T, error)) (T, error) {
	const attempts = 100
	for n := 1; ; n++ {
		result, err := attempt()
		if !errors.Is(err, ledger.ErrStale) || n == attempts {
			return result, err
		}
	}
}

// add stores an entry that depends on nothing already stored. The entry is built anew if its id is taken.
func (d *Desk) add(ctx context.Context, build func() ledger.Entry) error {
	_, err := retry(func() (any, error) { return nil, d.ledger.Append(ctx, ledger.Guard{}, build()) })
	return err
}

// inThread files a record under its thread.
func inThread(thread string, r record.Record) ledger.Entry {
	return ledger.Entry{Record: r, Keys: []ledger.Key{keys.Thread(thread)}}
}

// byID returns the record with an id, or an error that ends with the cure.
func byID[T record.Record](ctx context.Context, d *Desk, id, cure string) (T, error) {
	var none T
	id = strings.ToLower(id)
	found, err := d.ledger.Latest(ctx, 8, ledger.IDKey(id))
	if err != nil {
		return none, err
	}
	for _, r := range record.All[T](found) {
		if r.Header().ID == id {
			return r, nil
		}
	}
	return none, UnknownError{Kind: none.StoredAs(), ID: id, Cure: cure}
}

// Candidate returns a stored candidate.
func (d *Desk) Candidate(ctx context.Context, id string) (*record.Candidate, error) {
	return byID[*record.Candidate](ctx, d, id, "list them with seconder log")
}
