package desk

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/secret"
)

// AddDefect records a known fault that a finding can be disposed to.
func (d *Desk) AddDefect(ctx context.Context, by record.Caller, title, detail string) (*record.Defect, error) {
	defect := &record.Defect{
		Title:  secret.Redact(strings.TrimSpace(title)),
		Detail: secret.Redact(strings.TrimSpace(detail)),
		By:     by,
	}
	if defect.Title == "" {
		return nil, errors.New(`a defect needs a title, as in seconder defect add "Fee divides by zero"`)
	}
	return defect, d.add(ctx, func() ledger.Entry {
		defect.Meta = ledger.Stamp(ledger.ShortID("d"))
		return ledger.Entry{Record: defect}
	})
}

// Defect returns a defect from the built-in list, or else from the user's tracker, which has no sequence number.
func (d *Desk) Defect(ctx context.Context, id string) (*record.Defect, error) {
	id = strings.TrimSpace(id)
	defect, notListed := byID[*record.Defect](ctx, d, id, "record it first with seconder defect add TITLE")
	if notListed == nil {
		return defect, nil
	}
	if d.Tracker == nil {
		return nil, notListed
	}
	title, err := d.Tracker(ctx, id)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, notListed
	}
	return &record.Defect{Meta: record.Meta{ID: id}, Title: cmp.Or(title, "(the tracker gave no title)")}, err
}
