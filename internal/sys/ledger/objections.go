package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"seconder/internal/core/objection"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// ObjectionEntry returns the entry that stores an objection record.
func ObjectionEntry(o *record.Objection) Entry {
	o.Meta = NewMeta("j")
	entry := Entry{Record: o}
	for _, key := range objection.Keys(o) {
		entry.Keys = append(entry.Keys, Key(key))
	}
	return entry
}

// fileObjections is the migration to format 2. It is one transaction, so a process that is killed leaves format 1 as it was.
func fileObjections(ctx context.Context, tx *sql.Tx, postgres bool, name string) error {
	var project string
	var batches []*Batch
	var head int64
	err := scan(ctx, tx, "SELECT project, MAX(seq) FROM records GROUP BY project", nil, []any{&project, &head}, func() error {
		l := &Ledger{postgres: postgres, path: name, project: project, access: Write}
		batches = append(batches, &Batch{l: l, tx: tx, seq: head})
		return nil
	})
	if err != nil {
		return err
	}
	for _, b := range batches {
		if err := b.FileObjections(ctx); err != nil {
			return err
		}
	}
	return nil
}

// FileObjections adds the objection records that format 1 did not have, from the patches that it stored.
// It leaves out each candidate that has one, so it can be run twice.
func (b *Batch) FileObjections(ctx context.Context) error {
	missing, err := b.missingObjections(ctx)
	if err != nil {
		return err
	}
	for _, o := range missing {
		o.Edits, err = b.editsOf(ctx, o.Candidate)
		if err != nil {
			return err
		}
		if err := b.Add(ctx, ObjectionEntry(o)); err != nil {
			return err
		}
	}
	return nil
}

// missingObjections returns a record, without its edits, for each candidate that has been objected to and has none.
func (b *Batch) missingObjections(ctx context.Context) ([]*record.Objection, error) {
	var missing []*record.Objection
	byCandidate, filed := map[string]*record.Objection{}, map[string]bool{}
	note := func(candidate string, findings []record.Finding) {
		if byCandidate[candidate] == nil {
			byCandidate[candidate] = &record.Objection{Candidate: candidate}
			missing = append(missing, byCandidate[candidate])
		}
		byCandidate[candidate].Findings = append(byCandidate[candidate].Findings, findings...)
	}
	// The policy is in git, which is out of reach here, so any risk that a policy is likely to name counts.
	callsPerson := func(risk record.Risk) bool { return risk.Rank() >= record.Med.Rank() }
	err := b.each(ctx, "kind IN ('review', 'exception', 'objection')", nil, func(r record.Record) {
		switch r := r.(type) {
		case *record.Objection:
			filed[r.Candidate] = true
		case *record.Review:
			if objection.Raises(r, callsPerson) {
				note(r.Candidate, objection.Blocking(r))
			}
		case *record.Exception:
			if r.Kind == record.Hold {
				for _, id := range r.Candidates() {
					note(id, nil)
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	var left []*record.Objection
	for _, o := range missing {
		if !filed[o.Candidate] {
			left = append(left, o)
		}
	}
	return left, nil
}

// editsOf returns nil for a candidate that is not stored, whose reviews no decision has ever read.
func (b *Batch) editsOf(ctx context.Context, candidate string) (*record.Edits, error) {
	var c *record.Candidate
	err := b.each(ctx, "kind = 'candidate' AND id = $2", []any{candidate}, func(r record.Record) { c, _ = r.(*record.Candidate) })
	if err != nil {
		return nil, err
	}
	if c == nil {
		return nil, nil
	}
	text, err := b.l.text(ctx, b.tx, c.Patch)
	if err != nil {
		return nil, err
	}
	files, err := patch.Split(text)
	if err != nil {
		return nil, fmt.Errorf("read the patch of %s: %w", candidate, err)
	}
	edits := objection.Fingerprint(files, nil)
	return &edits, nil
}

// each hands over the project's records that meet a condition, oldest first. The condition's arguments start at $2.
func (b *Batch) each(ctx context.Context, condition string, args []any, visit func(record.Record)) error {
	var seq, sum int64
	var row record.Row
	query := "SELECT seq, kind, body, checksum FROM records WHERE project = $1 AND " + condition + " ORDER BY seq"
	err := scan(ctx, b.tx, query, append([]any{b.l.project}, args...), []any{&seq, &row.Kind, &row.Body, &sum}, func() error {
		if checksum(seq, row.Kind, row.Body) != sum {
			return altered(seq)
		}
		r := record.New(row.Kind)
		if err := json.Unmarshal(row.Body, r); err != nil {
			return fmt.Errorf("record %d: %w", seq, err)
		}
		visit(r)
		return nil
	})
	return b.l.fault(ctx, err)
}
