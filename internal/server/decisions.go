package server

import (
	"context"
	"encoding/json"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/ledger"
)

// A server remembers the facts on this many changes, unless they are large.
const (
	rememberedDecisions = 2048
	mostBytes           = 48 << 10
)

type decisionKey struct {
	project  string
	proposal record.Digest
}

// remembered is a snapshot that is known to hold up to a mark.
type remembered struct {
	facts.Snapshot
	keys ledger.KeySet
	upTo ledger.Position
}

// Decide decides on an aimed change. Facts that no record has touched since are used again, which
// needs one query and no git process; the decision itself is always made anew.
func (v *Session) Decide(ctx context.Context, p record.Proposal, pack []byte) (gate.Decision, error) {
	named, _ := json.Marshal(p) // Strings and bools always encode.
	key := decisionKey{v.project.id, record.DigestOf(named)}
	d, known, err := v.recall(ctx, key)
	if known || err != nil {
		return d, err
	}
	// Of many who ask at once, one gathers. The others take no answer from it, since a record may have come since it began.
	_, _, _ = v.team.gathering.Do(key.project+string(key.proposal), func() (any, error) {
		d, err = v.gather(ctx, key, p, pack)
		known = true
		return nil, nil
	})
	if !known {
		d, known, err = v.recall(ctx, key)
	}
	if known || err != nil {
		return d, err
	}
	return v.gather(ctx, key, p, pack)
}

func (v *Session) recall(ctx context.Context, key decisionKey) (d gate.Decision, known bool, err error) {
	facts, known := v.team.decisions.Get(key)
	if known {
		facts.upTo, known, err = v.project.book.UnchangedSince(ctx, facts.upTo, facts.keys)
	}
	if !known {
		return d, false, err
	}
	v.team.decisions.Add(key, facts)
	return facts.Decide(time.Now()), true, nil
}

func (v *Session) gather(ctx context.Context, key decisionKey, p record.Proposal, pack []byte) (gate.Decision, error) {
	if err := v.Receive(ctx, []*record.Proposal{&p}, pack); err != nil {
		return gate.Decision{}, err
	}
	c, mark, err := v.facts(ctx, key, p)
	if err != nil {
		return gate.Decision{}, err
	}
	facts := remembered{Snapshot: c.Snapshot(), upTo: mark}
	facts.keys, facts.Keys = v.project.book.Watch(facts.Keys...), nil
	if 8*len(facts.keys)+40*facts.Weighed()+sizeOf(c) <= mostBytes {
		v.team.decisions.Add(key, facts)
	}
	return c.Decide(), nil
}

// facts builds on what is remembered, unless the ledger has been restored to a time before that.
func (v *Session) facts(ctx context.Context, key decisionKey, p record.Proposal) (c *facts.Case, mark ledger.Position, err error) {
	book := v.project.book
	was, known := v.team.decisions.Get(key)
	if known {
		_, known, err = book.UnchangedSince(ctx, was.upTo, nil)
	}
	if err == nil {
		mark, err = book.Position(ctx)
	}
	if err == nil && known {
		c, err = was.GatherAgain(ctx, v.store, book, p, time.Now(), was.upTo.Seq, mark.Seq)
	} else if err == nil {
		c, err = facts.GatherAt(ctx, v.store, book, p, time.Now(), mark.Seq)
	}
	return c, mark, err
}

// sizeOf takes the facts' JSON for a measure of the memory that they hold.
func sizeOf(c *facts.Case) int {
	facts, _ := json.Marshal(c.Facts) // They came from JSON, or are strings and numbers.
	size := len(facts) + len(c.Rules.Text)
	for _, step := range c.Steps {
		size += sizeOf(step)
	}
	return size
}
