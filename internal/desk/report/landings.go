package report

import (
	"context"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// landings tells of many candidates whether they have landed, from one walk of each target's history.
// In doubt one has not, so that it is read in full and any error is its own.
type landings struct {
	Reader
	// now is the tip of each target that was asked for. The history up to from is left out.
	now, from map[string]string
	lines     map[string]*mainline
	// searches counts the candidates that needed git processes of their own.
	searches int
}

// mainline is a stretch of a branch's history.
type mainline struct {
	commits map[string]git.Commit
	// first is the tip and its first parents, and depth each one's place there.
	first []string
	depth map[string]int
	// made has the place, counted from 1, of the newest of them that turns one tree into another and is no merge.
	made map[[2]string]int
}

func (l *landings) of(ctx context.Context, target string) string {
	if _, known := l.now[target]; !known {
		p, err := l.Current(ctx, &record.Candidate{Proposal: record.Proposal{Target: target}})
		if l.now[target] = p.Tip; err != nil {
			l.now[target] = ""
		}
	}
	return l.now[target]
}

func (l *landings) line(ctx context.Context, target string) *mainline {
	if known := l.lines[target]; known != nil {
		return known
	}
	m := &mainline{depth: map[string]int{}, made: map[[2]string]int{}}
	if tip := l.now[target]; tip != l.from[target] {
		m.commits, _ = l.Store.Lineage(ctx, tip, l.from[target])
	}
	for id := l.now[target]; id != ""; {
		m.depth[id], m.first = len(m.first), append(m.first, id)
		at := m.commits[id]
		if id = ""; len(at.Parents) > 0 {
			id = at.Parents[0]
		}
		if trees := [2]string{m.commits[id].Tree, at.Tree}; len(at.Parents) == 1 && trees[0] != trees[1] && m.made[trees] == 0 {
			m.made[trees] = len(m.first)
		}
	}
	l.lines[target] = m
	return m
}

// have reports whether the target's history holds the candidate, as Reader.landed would. It notes
// the tip in w once it is sure that it does not.
func (l *landings) have(ctx context.Context, w *waiting) bool {
	p := w.Proposal
	// A rewrite comes back when the tip that it would replace does.
	if w.Thread == "" || p.Rewrite != nil || ctx.Err() != nil {
		return false
	}
	tip := l.of(ctx, p.Target)
	switch tip {
	case "", w.Unlanded:
		return false
	case p.Tip:
		w.Unlanded = tip
		return false
	}
	m := l.line(ctx, p.Target)
	submitted, onLine := m.depth[p.Tip]
	if _, merged := m.commits[w.Head]; merged {
		return true
	} else if made := m.made[[2]string{w.BaseTree, w.Tree}]; made > 0 && made <= submitted && p.Tip == p.Trunk {
		return true
	}
	found, _ := l.Ledger.Newest(ctx, w.Seq, 1, ledger.IDKey(w.ID))
	c := record.Last[*record.Candidate](found)
	if c == nil {
		return false
	} else if onLine && p.Tip == p.Trunk && l.rebased(ctx, m, c, submitted) {
		return true
	}
	l.searches++
	landed, err := l.search(ctx, m, c, w.Unlanded)
	if !landed && err == nil {
		w.Unlanded = tip
	}
	return landed
}

// search looks at the commits that change the candidate's files, less those up to a tip that lacked it.
func (l *landings) search(ctx context.Context, m *mainline, c *record.Candidate, unlanded string) (bool, error) {
	p, tip := c.Proposal, m.first[0]
	if unlanded != "" && unlanded == l.from[p.Target] && p.Tip == p.PolicyCommit && len(m.commits) > 0 {
		since := *c
		since.Proposal.Tip = unlanded
		return facts.Landed(ctx, l.Store, &since, tip)
	}
	// Most work lands soon, and a search costs as much as the history that it covers.
	for ahead := 64; 4*ahead < m.depth[p.Tip]; ahead *= 16 {
		if landed, err := facts.Landed(ctx, l.Store, c, m.first[m.depth[p.Tip]-ahead]); landed || err != nil {
			return landed, err
		}
	}
	return l.landed(ctx, c, record.Proposal{Tip: tip}, nil)
}

// rebased reports whether one of the next commits after a place makes exactly the candidate's edits.
func (l *landings) rebased(ctx context.Context, m *mainline, c *record.Candidate, after int) bool {
	for _, id := range slices.Backward(m.first[max(0, after-32):after]) {
		at := m.commits[id]
		if len(at.Parents) != 1 || m.commits[at.Parents[0]].Tree == "" {
			continue
		}
		if files, _ := l.Store.Files(ctx, m.commits[at.Parents[0]].Tree, at.Tree); len(files) > 0 && slices.Equal(files, c.Files) {
			return true
		}
	}
	return false
}
