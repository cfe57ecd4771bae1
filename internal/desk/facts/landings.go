package facts

import (
	"context"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// Outline is the few fields of a stored candidate that mostly tell whether it has landed. A
// candidate's JSON decodes into it.
type Outline struct {
	ID       string `json:"id"`
	Thread   string `json:"thread"`
	Proposal struct {
		Target       string          `json:"target"`
		Tip          string          `json:"tip"`
		PolicyCommit string          `json:"trunk"`
		Rewrite      *record.Rewrite `json:"rewrite,omitempty"`
	} `json:"proposal"`
	Head     string `json:"head"`
	BaseTree string `json:"base_tree"`
	Tree     string `json:"tree"`
}

// Whereabouts is what Landings can tell of a candidate.
type Whereabouts int

const (
	// InDoubt means that something could not be read. HasLanded then gives the answer or the error.
	InDoubt Whereabouts = iota
	// InTarget means that the candidate has landed.
	InTarget
	// NotInTarget means that the history up to the tip surely lacks the candidate.
	NotInTarget
)

// Landings gives HasLanded's answer for many of one target's candidates, from one walk of its history.
type Landings struct {
	Store  *git.Store
	Ledger *ledger.Ledger
	// Tip is where the target stands. From, if set, is an earlier tip whose history is left out of the walk.
	Tip, From string
	// Searches counts the candidates that needed git processes of their own.
	Searches int

	line *mainline
}

// mainline is a stretch of a branch's history.
type mainline struct {
	commits map[string]git.Commit
	// first is the tip and its first parents, and depth has the index of each.
	first []string
	depth map[string]int
	// made has the place, counted from 1, of the newest of them that takes a step and is no merge.
	made map[treeStep]int
}

// treeStep turns one tree into another.
type treeStep struct{ from, to string }

func (l *Landings) walk(ctx context.Context) *mainline {
	m := &mainline{depth: map[string]int{}, made: map[treeStep]int{}}
	if l.Tip != l.From {
		m.commits, _ = l.Store.Lineage(ctx, l.Tip, l.From) // Without it, each candidate is searched for.
	}
	for id := l.Tip; id != ""; {
		m.depth[id] = len(m.first)
		m.first = append(m.first, id)
		at := m.commits[id]
		if len(at.Parents) == 0 {
			break
		}
		id = at.Parents[0]
		step := treeStep{from: m.commits[id].Tree, to: at.Tree}
		if len(at.Parents) == 1 && step.from != step.to && m.made[step] == 0 {
			m.made[step] = len(m.first)
		}
	}
	return m
}

// Find looks for the candidate that the ledger has at a sequence number. unlanded, if set, is an
// earlier tip whose history is known to lack it.
func (l *Landings) Find(ctx context.Context, seq int64, o Outline, unlanded string) Whereabouts {
	p := o.Proposal
	if l.Tip == "" {
		return InDoubt
	}
	if l.Tip == unlanded || l.Tip == p.Tip {
		return NotInTarget
	}
	if l.line == nil {
		l.line = l.walk(ctx)
	}
	if _, merged := l.line.commits[o.Head]; merged {
		return InTarget
	}
	submitted, onLine := l.line.depth[p.Tip]
	made := l.line.made[treeStep{from: o.BaseTree, to: o.Tree}]
	if made > 0 && made <= submitted && p.Tip == p.PolicyCommit {
		return InTarget
	}
	found, err := l.Ledger.Newest(ctx, seq, 1, ledger.IDKey(o.ID))
	if err != nil {
		return InDoubt
	}
	c := record.Last[*record.Candidate](found)
	if c == nil {
		return InDoubt
	}
	if onLine && p.Tip == p.PolicyCommit && l.rebased(ctx, c, submitted) {
		return InTarget
	}
	l.Searches++
	landed, err := l.search(ctx, c, unlanded)
	switch {
	case err != nil:
		return InDoubt
	case landed:
		return InTarget
	}
	return NotInTarget
}

// search looks at the commits that change the candidate's files, less those up to a tip that lacked it.
func (l *Landings) search(ctx context.Context, c *record.Candidate, unlanded string) (bool, error) {
	p := c.Proposal
	if unlanded != "" && unlanded == l.From && p.Tip == p.PolicyCommit && len(l.line.commits) > 0 {
		since := *c
		since.Proposal.Tip = unlanded
		return Landed(ctx, l.Store, &since, l.Tip)
	}
	// Most work lands soon, and a search costs as much as the history that it covers.
	submitted := l.line.depth[p.Tip]
	for ahead := 64; 4*ahead < submitted; ahead *= 16 {
		landed, err := Landed(ctx, l.Store, c, l.line.first[submitted-ahead])
		if err != nil {
			return false, err
		}
		if landed {
			return true, nil
		}
	}
	return HasLanded(ctx, l.Store, c, l.Tip, nil)
}

// rebased reports whether one of the next few commits after a place makes exactly the candidate's edits.
func (l *Landings) rebased(ctx context.Context, c *record.Candidate, after int) bool {
	const few = 32
	for _, id := range slices.Backward(l.line.first[max(0, after-few):after]) {
		at := l.line.commits[id]
		if len(at.Parents) != 1 {
			continue
		}
		before := l.line.commits[at.Parents[0]].Tree
		if before == "" {
			continue
		}
		files, _ := l.Store.Files(ctx, before, at.Tree) // The search that follows meets the error again.
		if len(files) > 0 && slices.Equal(files, c.Files) {
			return true
		}
	}
	return false
}
