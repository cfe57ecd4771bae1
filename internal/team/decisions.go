package team

import (
	"context"
	"encoding/json"
	"time"

	"seconder/internal/coverage"
	"seconder/internal/gate"
	"seconder/internal/record"
)

// A server remembers the facts on this many changes, unless they are large.
const (
	rememberedDecisions = 2048
	mostFiles           = 200
	mostRecords         = 200
)

type decisionKey struct {
	project  string
	proposal record.Digest
}

// remembered is a snapshot that is known to hold up to a sequence number.
type remembered struct {
	coverage.Snapshot
	upTo int64
}

// Decide decides on an aimed change. Facts that no record has touched since are used again, which
// needs no git process; the decision itself is always made anew.
func (v *Visit) Decide(ctx context.Context, p record.Proposal, pack []byte) (gate.Decision, error) {
	named, _ := json.Marshal(p) // Strings and bools always encode.
	key, book := decisionKey{v.project.id, record.DigestOf(named)}, v.project.book
	if known, ok := v.team.decisions.Get(key); ok {
		head, err := book.Head(ctx)
		var since record.Set
		if err == nil && head > known.upTo {
			since, err = book.After(ctx, known.upTo, 1, known.Keys...)
		}
		if err != nil {
			return gate.Decision{}, err
		} else if len(since) == 0 && head >= known.upTo {
			v.team.decisions.Add(key, remembered{known.Snapshot, head})
			return known.Decide(time.Now()), nil
		}
	}
	if err := v.Receive(ctx, []*record.Proposal{&p}, pack); err != nil {
		return gate.Decision{}, err
	}
	c, err := coverage.Gather(ctx, v.store, book, p, time.Now())
	if err != nil {
		return gate.Decision{}, err
	}
	if len(c.Facts.Change.Files) <= mostFiles && len(c.Facts.Records)+len(c.Steps) <= mostRecords {
		v.team.decisions.Add(key, remembered{c.Snapshot(), c.Guard.After})
	}
	return c.Decide(), nil
}
