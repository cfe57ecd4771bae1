package facts

import (
	"context"
	"errors"
	"iter"
	"slices"

	"seconder/internal/core/objection"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// Object returns what to store beside a review or a hold that stands against a candidate, so that it is
// found from every change that it bears on. It returns nothing if the ledger has all that already.
func Object(
	ctx context.Context, store *git.Store, l *ledger.Ledger, c *record.Candidate, findings []record.Finding,
) ([]ledger.Entry, error) {
	earlier, err := l.Latest(ctx, everything, keys.Objections(c.ID))
	if err != nil {
		return nil, err
	}
	o := &record.Objection{Candidate: c.ID, Findings: findings}
	if filedEdits(earlier) == nil {
		o.Edits, err = editsToFile(ctx, store, l, c)
		if err != nil {
			return nil, err
		}
	}
	if o.Edits == nil && len(findings) == 0 {
		return nil, nil
	}
	return []ledger.Entry{ledger.ObjectionEntry(o)}, nil
}

func editsToFile(ctx context.Context, store *git.Store, l *ledger.Ledger, c *record.Candidate) (*record.Edits, error) {
	edits, err := comparedEdits(ctx, store, c)
	if err != nil {
		// A verdict must be stored although git has lost the candidate's objects meanwhile.
		return storedEdits(ctx, l, c)
	}
	return edits, nil
}

// everything is a count that leaves out no record, and a sequence number that none is past.
const everything = 1 << 62

// filedEdits returns the edits that some of one candidate's records hold, or nil.
func filedEdits(records record.Set) *record.Edits {
	for _, o := range record.All[*record.Objection](records) {
		if o.Edits != nil {
			return o.Edits
		}
	}
	return nil
}

// comparedEdits takes a candidate's fingerprint, and looks for its lines in the target. Those that are there are not
// filed, so that a line which is all over the repository leads no decision to this objection.
func comparedEdits(ctx context.Context, store *git.Store, c *record.Candidate) (*record.Edits, error) {
	text, err := storedText(ctx, store, c)
	if err != nil {
		return nil, err
	}
	edits := objection.Compare(objection.Fingerprint(text.Files, text.Transient), store.Nearby(ctx, c.BaseTree, c.Touched()))
	return &edits, nil
}

func storedText(ctx context.Context, store *git.Store, c *record.Candidate) (*Text, error) {
	change, err := Stored(ctx, store, c)
	if err != nil {
		return nil, err
	}
	return change.Text(ctx)
}

// storedEdits takes a candidate's fingerprint from its patch in the ledger, which needs no git.
func storedEdits(ctx context.Context, l *ledger.Ledger, c *record.Candidate) (*record.Edits, error) {
	text, err := l.Text(ctx, c.Patch)
	if err != nil {
		return nil, err
	}
	files, err := patch.Split(text)
	if err != nil {
		return nil, err
	}
	edits := objection.Fingerprint(files, nil)
	return &edits, nil
}

// baseTree lets package objection read the tree that a change is made on. It keeps its errors in failed,
// which must be looked at before anything that was matched is believed.
type baseTree struct {
	lookup func(path string) (record.Version, error)
	blob   func(id string) (string, error)
	nearby func(paths []string) iter.Seq[string]
	failed error
}

func newBaseTree(ctx context.Context, store *git.Store, tree string) *baseTree {
	return &baseTree{
		lookup: func(path string) (record.Version, error) { return store.Lookup(ctx, tree, path) },
		nearby: func(paths []string) iter.Seq[string] { return store.Nearby(ctx, tree, paths) },
		blob: func(id string) (string, error) {
			content, _, err := store.Blob(ctx, id, git.MaxPatch)
			return content, err
		},
	}
}

func (t *baseTree) file(path string) record.Version {
	at, err := t.lookup(path)
	t.failed = errors.Join(t.failed, err)
	return at
}

// Nearby implements objection.Target.
func (t *baseTree) Nearby(paths []string) iter.Seq[string] { return t.nearby(paths) }

// Has implements objection.Target.
func (t *baseTree) Has(path string) bool {
	at := t.file(path)
	return at.ID != "" && at.Mode != git.ModeFolder
}

// Read implements objection.Target. A submodule reads as a patch shows it.
func (t *baseTree) Read(path string) string {
	at := t.file(path)
	if at.Mode == git.ModeSubmodule {
		return "Subproject commit " + at.ID + "\n"
	}
	if !slices.Contains([]string{git.ModeFile, git.ModeExecutable, git.ModeLink}, at.Mode) {
		return ""
	}
	content, err := t.blob(at.ID)
	t.failed = errors.Join(t.failed, err)
	return content
}
