package team

import (
	"context"
	"encoding/json"
	"time"

	"seconder/internal/coverage"
	"seconder/internal/gate"
	"seconder/internal/ledger"
	"seconder/internal/record"
)

// A server remembers the facts on this many changes, unless they are large.
const (
	rememberedDecisions = 2048
	mostBytes           = 32 << 10
)

type decisionKey struct {
	project  string
	proposal record.Digest
}

// remembered is a snapshot that is known to hold up to a mark.
type remembered struct {
	coverage.Snapshot
	keys ledger.Watch
	upTo ledger.Mark
}

// Decide decides on an aimed change. Facts that no record has touched since are used again, which
// needs one query and no git process; the decision itself is always made anew.
func (v *Visit) Decide(ctx context.Context, p record.Proposal, pack []byte) (gate.Decision, error) {
	named, _ := json.Marshal(p) // Strings and bools always encode.
	key, book := decisionKey{v.project.id, record.DigestOf(named)}, v.project.book
	if known, ok := v.team.decisions.Get(key); ok {
		if now, quiet, err := book.Quiet(ctx, known.upTo, known.keys); err != nil {
			return gate.Decision{}, err
		} else if quiet {
			v.team.decisions.Add(key, remembered{known.Snapshot, known.keys, now})
			return known.Decide(time.Now()), nil
		}
	}
	if err := v.Receive(ctx, []*record.Proposal{&p}, pack); err != nil {
		return gate.Decision{}, err
	}
	mark, err := book.Mark(ctx)
	if err != nil {
		return gate.Decision{}, err
	}
	c, err := coverage.GatherAt(ctx, v.store, book, p, time.Now(), mark.Seq)
	if err != nil {
		return gate.Decision{}, err
	}
	facts := remembered{Snapshot: c.Snapshot(), upTo: mark}
	facts.keys, facts.Keys = book.Watch(facts.Keys...), nil
	if 8*len(facts.keys)+sizeOf(c) <= mostBytes {
		v.team.decisions.Add(key, facts)
	}
	return c.Decide(), nil
}

// sizeOf takes the facts' JSON for a measure of the memory that they hold.
func sizeOf(c *coverage.Case) int {
	facts, _ := json.Marshal(c.Facts) // They came from JSON, or are strings and numbers.
	size := len(facts) + len(c.Rules.Text)
	for _, step := range c.Steps {
		size += sizeOf(step)
	}
	return size
}
