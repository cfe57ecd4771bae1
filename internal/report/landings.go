package report

import (
	"context"
	"slices"

	"seconder/internal/coverage"
	"seconder/internal/git"
	"seconder/internal/ledger"
	"seconder/internal/record"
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
	// changed has the paths that the commits changed, once asked for. With doubt it may lack some.
	changed map[record.Path]bool
	doubt   bool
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
		var err error
		m.commits, err = l.Store.Lineage(ctx, tip, l.from[target])
		m.doubt = err != nil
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

// hold reports whether the target's history holds the candidate, as Reader.landed would. known says
// that the history which is left out does not.
func (l *landings) hold(ctx context.Context, w waiting, known bool) bool {
	p := w.Proposal
	// A rewrite comes back when the tip that it would replace does.
	if w.Thread == "" || p.Rewrite != nil {
		return false
	}
	tip := l.of(ctx, p.Target)
	if tip == "" || tip == p.Tip {
		return false
	}
	m := l.line(ctx, p.Target)
	submitted, onLine := m.depth[p.Tip]
	if _, merged := m.commits[w.Head]; merged {
		return true
	} else if made := m.made[[2]string{w.BaseTree, w.Tree}]; made > 0 && made <= submitted && p.Tip == p.Trunk {
		return true
	}
	found, _ := l.Book.Newest(ctx, w.Seq, 1, ledger.IDKey(w.ID))
	c := record.Last[*record.Candidate](found)
	if c == nil {
		return false
	}
	if onLine && p.Tip == p.Trunk && l.rebased(ctx, m, c, submitted) {
		return true
	} else if known && !l.touched(ctx, m, c) {
		return false
	}
	l.searches++
	// Most work lands soon, and a search costs as much as the history that it covers.
	for ahead := 64; onLine && 4*ahead < submitted; ahead *= 16 {
		if landed, _ := coverage.Landed(ctx, l.Store, c, m.first[submitted-ahead]); landed {
			return true
		}
	}
	landed, _ := l.landed(ctx, c, record.Proposal{Tip: tip}, nil)
	return landed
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

// longStretch is the most commits that are cheaper to compare one by one than to search.
const longStretch = 256

// touched reports whether a commit of the stretch may have changed one of the candidate's files.
// Its two ends cannot tell, since a change can land and be reverted between them.
func (l *landings) touched(ctx context.Context, m *mainline, c *record.Candidate) bool {
	if m.changed == nil {
		m.changed = map[record.Path]bool{}
		m.doubt = m.doubt || len(m.commits) > longStretch || !l.noteChanges(ctx, m)
	}
	changed := func(f record.File) bool { return m.changed[f.Path] }
	return m.doubt || slices.ContainsFunc(c.Files, changed) || (c.Onto != nil && slices.ContainsFunc(c.Onto.Files, changed))
}

// noteChanges reports whether it could compare every commit with its first parent.
func (l *landings) noteChanges(ctx context.Context, m *mainline) bool {
	for _, at := range m.commits {
		if len(at.Parents) == 0 {
			return false
		}
		parent, err := l.Store.Commit(ctx, at.Parents[0])
		if err != nil {
			return false
		}
		files, err := l.Store.Files(ctx, parent.Tree, at.Tree)
		if err != nil {
			return false
		}
		for _, f := range files {
			m.changed[f.Path] = true
		}
	}
	return true
}
