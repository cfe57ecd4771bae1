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

// remembered is a snapshot that is known to hold up to a position of the ledger.
type remembered struct {
	facts.Snapshot
	keys ledger.KeySet
	upTo ledger.Position
}

// Decide decides on a change whose tips have been set. Facts that no record has touched since are used again,
// which needs one query and no git process. The decision itself is always made anew.
func (s *Session) Decide(ctx context.Context, p record.Proposal, pack []byte) (gate.Decision, error) {
	named, _ := json.Marshal(p) // Strings and bools always encode.
	key := decisionKey{project: s.project.id, proposal: record.DigestOf(named)}
	decision, known, err := s.recall(ctx, key)
	if err != nil {
		return gate.Decision{}, err
	}
	if known {
		return decision, nil
	}

	// Of many who ask at once, one gathers. The others take no answer from it, since a record may have come since it began.
	gathered := false
	_, _, _ = s.server.gathering.Do(key.project+string(key.proposal), func() (any, error) {
		decision, err = s.gather(ctx, key, p, pack)
		gathered = true
		return nil, nil
	})
	if gathered {
		return decision, err
	}

	decision, known, err = s.recall(ctx, key)
	if err != nil {
		return gate.Decision{}, err
	}
	if known {
		return decision, nil
	}
	return s.gather(ctx, key, p, pack)
}

// recall decides on remembered facts. It reports false if there are none, or if a record has touched them since.
func (s *Session) recall(ctx context.Context, key decisionKey) (gate.Decision, bool, error) {
	kept, found := s.server.decisions.Get(key)
	if !found {
		return gate.Decision{}, false, nil
	}
	now, unchanged, err := s.project.ledger.UnchangedSince(ctx, kept.upTo, kept.keys)
	if err != nil {
		return gate.Decision{}, false, err
	}
	if !unchanged {
		return gate.Decision{}, false, nil
	}
	kept.upTo = now
	s.server.decisions.Add(key, kept)
	return kept.Decide(time.Now()), true, nil
}

// gather decides on facts that it reads now, and remembers them unless they are large.
func (s *Session) gather(ctx context.Context, key decisionKey, p record.Proposal, pack []byte) (gate.Decision, error) {
	if err := s.Receive(ctx, []*record.Proposal{&p}, pack); err != nil {
		return gate.Decision{}, err
	}
	c, upTo, err := s.facts(ctx, key, p)
	if err != nil {
		return gate.Decision{}, err
	}
	kept := remembered{Snapshot: c.Snapshot(), upTo: upTo}
	kept.keys = s.project.ledger.Watch(kept.Keys...)
	kept.Keys = nil // The set says the same in less memory.
	if 8*len(kept.keys)+40*kept.Weighed()+sizeOf(c) <= mostBytes {
		s.server.decisions.Add(key, kept)
	}
	return c.Decide(), nil
}

// facts builds on what is remembered, unless the ledger has been restored to a time before that.
func (s *Session) facts(ctx context.Context, key decisionKey, p record.Proposal) (*facts.Case, ledger.Position, error) {
	l := s.project.ledger
	was, usable := s.server.decisions.Get(key)
	if usable {
		_, stillThere, err := l.UnchangedSince(ctx, was.upTo, nil)
		if err != nil {
			return nil, ledger.Position{}, err
		}
		usable = stillThere
	}
	upTo, err := l.Position(ctx)
	if err != nil {
		return nil, ledger.Position{}, err
	}
	if usable {
		c, err := was.GatherAgain(ctx, s.store, l, p, time.Now(), was.upTo.Seq, upTo.Seq)
		return c, upTo, err
	}
	c, err := facts.GatherAt(ctx, s.store, l, p, time.Now(), upTo.Seq)
	return c, upTo, err
}

// sizeOf takes the facts' JSON for a measure of the memory that they hold.
func sizeOf(c *facts.Case) int {
	encoded, _ := json.Marshal(c.Facts) // They came from JSON, or are strings and numbers.
	size := len(encoded) + len(c.Rules.Text)
	for _, step := range c.Steps {
		size += sizeOf(step)
	}
	return size
}
