package desk

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/erasure"
	"seconder/internal/core/gate"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Forgot says what is left once a candidate is forgotten.
type Forgot struct {
	Candidate string `json:"candidate"`
	// Sharers are the other candidates that still have some of its lines.
	Sharers []record.Sharer `json:"sharers"`
	// Postgres is set where the database's write-ahead log and backups are beyond reach.
	Postgres bool `json:"postgres,omitempty"`
}

// MayForget refuses anyone but a person.
func MayForget(by record.Caller) error { return RequirePerson(by, "forget a candidate") }

// Forget erases a candidate's code, prompts and replies from the ledger and the store, and keeps its decisions.
// The ledger changes in one write. What follows only removes bytes that nothing names, and is done again by each call.
func (d *Desk) Forget(ctx context.Context, by record.Caller, id string) (Forgot, error) {
	if err := MayForget(by); err != nil {
		return Forgot{}, err
	}
	f, err := retry(func() (*forgetter, error) { return d.forget(ctx, by, strings.ToLower(id)) })
	if err != nil {
		return Forgot{}, err
	}
	if err := d.eraseObjects(ctx, f.order.Objects); err != nil {
		return Forgot{}, Unfinished(f.order.Candidate, err)
	}
	if err := d.ledger.Compact(ctx); err != nil {
		return Forgot{}, Unfinished(f.order.Candidate, err)
	}
	return Forgot{Candidate: f.order.Candidate, Sharers: f.sharers(), Postgres: d.ledger.OnPostgres()}, nil
}

// eraseObjects takes objects out of the store. A server's stores follow its ledger, which has lost them already.
func (d *Desk) eraseObjects(ctx context.Context, ids []string) error {
	if d.OnServer() {
		return d.store.Shared.Sync(ctx)
	}
	return d.store.Erase(ctx, ids)
}

// Unfinished is the error for a failure after the ledger has forgotten a candidate.
func Unfinished(candidate string, cause error) error {
	return fmt.Errorf("%s is forgotten, but its bytes may still be on disk: %w\nthen run again: seconder forget %s",
		candidate, cause, candidate)
}

func refuseForgotten(c *record.Candidate) error {
	if c.Forgotten == nil {
		return nil
	}
	return fmt.Errorf("%s was forgotten, so there is nothing to review; "+
		"its author can submit the change again with seconder review", c.ID)
}

// forgetter is one attempt to forget a candidate.
type forgetter struct {
	*Desk
	records record.Set
	// candidates has those of imported history too.
	candidates []*record.Candidate
	order      *record.Forgetting
	// earlier are the orders that this candidate has had.
	earlier   []*record.Forgetting
	transient []patch.File
	write     ledger.Erasure
}

func (d *Desk) forget(ctx context.Context, by record.Caller, id string) (*forgetter, error) {
	head, err := d.ledger.Head(ctx)
	if err != nil {
		return nil, err
	}
	f := &forgetter{Desk: d, order: &record.Forgetting{Meta: ledger.NewMeta("e"), Candidate: id, By: by}}
	if err := f.read(ctx); err != nil {
		return nil, err
	}
	named := textsOf(f.records)
	text := func(digest record.Digest) (string, error) { return d.ledger.Text(ctx, digest) }
	for _, c := range record.All[*record.Candidate](f.records) {
		if c.ID == id {
			if err := f.prepare(ctx, c); err != nil {
				return nil, err
			}
		}
	}
	stamp := record.Forgotten{At: f.order.At, By: by.String()}
	plan, err := erasure.Of(erasure.Ledger{Records: f.records, Text: text, Transient: f.transient}, id, stamp)
	if err != nil {
		return nil, err
	}
	f.write.Changed = append(f.write.Changed, plan.Changed...)
	f.write.Texts = append(f.write.Texts, plan.Texts...)
	f.order.Sharers = append(plan.Sharers, f.order.Sharers...)
	f.dropTexts(named)

	// A server remembers the facts on a change until something is filed under its threads.
	under := f.threadKeys()
	if f.isNew() {
		f.write.Entries = append(f.write.Entries, ledger.Entry{Record: f.order, Keys: under})
	}
	for _, kind := range []record.Record{&record.Candidate{}, &record.Review{}, &record.Pack{}, &record.History{}, f.order} {
		under = append(slices.Clip(under), ledger.KindKey(kind))
	}
	return f, d.ledger.Erase(ctx, ledger.Guard{After: head, Keys: under}, f.write)
}

func (f *forgetter) read(ctx context.Context) error {
	err := f.ledger.Rows(ctx, func(row record.Row) error {
		r, err := row.Decode()
		if err != nil {
			return err
		}
		if earlier, ok := r.(*record.Forgetting); ok && earlier.Candidate == f.order.Candidate {
			f.earlier = append(f.earlier, earlier)
		}
		f.records = append(f.records, r)
		return nil
	})
	if err != nil {
		return err
	}
	originals, err := erasure.Unwrapped(f.records)
	if err != nil {
		return err
	}
	f.candidates = record.All[*record.Candidate](originals)
	if !slices.ContainsFunc(f.candidates, func(c *record.Candidate) bool { return c.ID == f.order.Candidate }) {
		return UnknownError{Kind: "candidate", ID: f.order.Candidate, Cure: "list them with seconder log"}
	}
	return nil
}

// prepare does what a candidate that is more than history needs while its code can still be read.
func (f *forgetter) prepare(ctx context.Context, c *record.Candidate) error {
	claims := record.All[*record.Claim](f.records)
	for _, a := range gate.Running(f.records, time.Now()) {
		forSeat := slices.ContainsFunc(claims, func(claim *record.Claim) bool { return claim.Assignment == a.ID && claim.ForSeat() })
		if a.Candidate == c.ID && !forSeat {
			return fmt.Errorf("a review of %s is under way, and its answer would be stored afterwards; "+
				"let it end, or restart it with seconder review, and then forget it", c.ID)
		}
	}
	for _, a := range record.OpenAssignments(f.records) {
		if a.Candidate == c.ID {
			f.write.Entries = append(f.write.Entries, closing(a))
		}
	}
	// Its fingerprint would otherwise be taken from the patch, whenever a decision or a later hold needs it.
	fingerprint, err := facts.Object(ctx, f.store, f.ledger, c, nil)
	if err != nil {
		return err
	}
	f.write.Entries = append(f.write.Entries, fingerprint...)
	f.transient = f.transientOf(ctx, c)
	return f.findObjects(ctx, c)
}

// transientOf returns nothing where git has lost the candidate's commits, which must not keep it from being forgotten.
func (f *forgetter) transientOf(ctx context.Context, c *record.Candidate) []patch.File {
	change, err := facts.Stored(ctx, f.store, c)
	if err != nil {
		return nil
	}
	text, err := change.Text(ctx)
	if err != nil {
		return nil
	}
	return text.Transient
}

func textsOf(records record.Set) map[record.Digest]bool {
	named := map[record.Digest]bool{}
	for _, r := range records {
		for _, digest := range record.TextsOf(r) {
			named[digest] = true
		}
	}
	return named
}

// dropTexts drops those that no record names any longer. An import of an older export may have brought one back.
func (f *forgetter) dropTexts(named map[record.Digest]bool) {
	for _, earlier := range f.earlier {
		for _, digest := range earlier.Texts {
			named[digest] = true
		}
	}
	still := textsOf(f.records)
	maps.DeleteFunc(named, func(digest record.Digest, _ bool) bool { return still[digest] || digest == "" })
	f.order.Texts = slices.Sorted(maps.Keys(named))
	f.write.Dropped = f.order.Texts
}

// isNew reports whether there is more to erase than an earlier order names.
func (f *forgetter) isNew() bool {
	known := f.earlierObjects()
	return len(f.write.Changed) > 0 || slices.ContainsFunc(f.order.Objects, func(id string) bool { return !known[id] })
}

func (f *forgetter) threadKeys() []ledger.Key {
	var under []ledger.Key
	for _, r := range f.write.Changed {
		switch r := r.(type) {
		case *record.Candidate:
			under = append(under, keys.Thread(r.Thread))
		case *record.Review:
			under = append(under, keys.Thread(r.Thread))
		}
	}
	return under
}

// sharers joins what each order found, since the lines are gone after the first.
// It leaves out those that were forgotten since.
func (f *forgetter) sharers() []record.Sharer {
	joined := []record.Sharer{}
	for _, c := range f.candidates {
		if c.Forgotten != nil || slices.ContainsFunc(joined, func(s record.Sharer) bool { return s.Candidate == c.ID }) {
			continue
		}
		sum := record.Sharer{Candidate: c.ID}
		for _, order := range append(slices.Clip(f.earlier), f.order) {
			for _, s := range order.Sharers {
				if s.Candidate == c.ID {
					sum.Lines = max(sum.Lines, s.Lines)
					sum.Quoted = sum.Quoted || s.Quoted
					sum.Commits = sum.Commits || s.Commits
				}
			}
		}
		if sum.Lines > 0 || sum.Commits {
			joined = append(joined, sum)
		}
	}
	return joined
}
