package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/git"
)

const (
	// longestLanding is the most commits in a row that are tried as one landing.
	longestLanding = 500
	// longestPush is the most that are judged together only because they were pushed together.
	longestPush = 20
)

// walk divides a history into landings.
type walk struct {
	*history
	store  *git.Store
	stored *stored
	past   *facts.Past
}

// along returns the landings on a line. policyCommit is where the target stood for all of them, when the
// line is a part of one merge or push.
func (w *walk) along(ctx context.Context, line []step, policyCommit string) ([]Landing, error) {
	var landings []Landing
	for len(line) > 0 {
		// No landing reaches across a commit at which the target was seen.
		ahead := line[:min(len(line), longestLanding)]
		if i := slices.IndexFunc(ahead, func(s step) bool { return w.stood[s.ID] }); i >= 0 {
			ahead = ahead[:i+1]
		}
		l, length, err := w.next(ctx, ahead, policyCommit)
		if err != nil {
			return nil, err
		}
		landings = append(landings, l)
		line = line[length:]
	}
	return landings, nil
}

// next returns the first landing of a line, and how many of its steps that takes.
func (w *walk) next(ctx context.Context, line []step, policyCommit string) (Landing, int, error) {
	base := line[0].parent
	rules, err := facts.RulesAt(ctx, w.store, cmp.Or(policyCommit, base))
	if err != nil {
		return Landing{}, 0, err
	}
	lengths, err := w.options(ctx, line, policyCommit, rules.Gate.Commit)
	if err != nil {
		return Landing{}, 0, err
	}
	// The first that is admitted wins, or else the first that was submitted, or else the shortest.
	var best *ruling
	var length int
	for _, n := range lengths {
		r, err := w.judge(ctx, cmp.Or(policyCommit, base), base, line[n-1].ID)
		if err != nil {
			return Landing{}, 0, err
		}
		// Where each commit has its own review, only a pause or a waiver joins them.
		if rules.Gate.Commit && n > 1 && r.State != gate.Paused && r.State != gate.Waived {
			continue
		}
		if best == nil || r.admitted() || (best.Candidate == "" && (r.Candidate != "" || n < length)) {
			best, length = r, n
		}
		if r.admitted() {
			break
		}
	}
	parts, err := w.parts(ctx, best, line[:length], cmp.Or(policyCommit, base))
	if err != nil {
		return Landing{}, 0, err
	}
	if len(parts) == 0 {
		return best.Landing, length, w.past.Spend(ctx, best.facts)
	}
	if slices.ContainsFunc(parts, func(l Landing) bool { return l.Candidate != "" || len(l.Parts) > 0 }) {
		best.consistOf(parts)
	}
	return best.Landing, length, nil
}

// options returns the lengths to try for a line's first landing, in order.
func (w *walk) options(ctx context.Context, line []step, policyCommit string, byCommit bool) ([]int, error) {
	from, pushed := w.pushed[line[len(line)-1].ID]
	pushed = pushed && from == line[0].parent && policyCommit == "" && len(line) <= longestPush
	switch {
	case len(line) == 1:
		return []int{1}, nil
	case pushed && byCommit:
		return []int{len(line), 1}, nil
	case pushed:
		return []int{len(line)}, nil
	}
	return w.likely(ctx, line)
}

// likely returns the lengths at which the line's start may be a candidate, the likeliest first. 1 is among them.
func (w *walk) likely(ctx context.Context, line []step) ([]int, error) {
	base, err := w.store.Commit(ctx, line[0].parent)
	if err != nil {
		return nil, err
	}
	var sum facts.Sum
	var lengths []int
	matched := map[facts.Sum]bool{}
	tree := base.Tree
	// undone is set once the line has come back to the base's tree.
	undone := false
	for i, s := range line {
		added, err := w.past.Sum(ctx, tree, s.Tree)
		if err != nil {
			return nil, err
		}
		sum += added
		for _, c := range w.past.Matching(sum, w.cut[s.ID]) {
			// A change with its revert and its return has the sum of the change alone.
			if (!matched[sum] && !undone) || tells(c.Message, line[:i+1]) {
				lengths = append(lengths, i+1)
				matched[sum] = true
			}
		}
		undone = undone || (s.Tree == base.Tree && tree != base.Tree)
		tree = s.Tree
	}
	slices.Reverse(lengths)
	if len(lengths) == 0 {
		lengths = w.retold(ctx, line, base.Tree)
	}
	return slices.Compact(append(lengths, 1)), nil
}

// retold finds a candidate by its messages. Its sum differs when the target already held some of it.
func (w *walk) retold(ctx context.Context, line []step, base string) []int {
	files, _ := w.store.Files(ctx, base, line[0].Tree) // Judging the commit reports the cause.
	if len(files) == 0 {
		return nil
	}
	var lengths []int
	for _, c := range w.past.Open(string(files[0].Path), w.cut[line[0].ID]) {
		_, rest, found := strings.Cut(c.Message, line[0].Message)
		n := 1
		for ; found && n < len(line); n++ {
			_, rest, found = strings.Cut(rest, "\n\n"+line[n].Message)
			if !found {
				break
			}
		}
		if n > 1 {
			lengths = append(lengths, n)
		}
	}
	slices.SortFunc(lengths, func(a, b int) int { return b - a })
	return lengths
}

// tells reports whether the steps have exactly a candidate's messages.
func tells(message string, steps []step) bool {
	message = "\n\n" + message
	for _, s := range steps {
		rest, ok := strings.CutPrefix(message, "\n\n"+s.Message)
		if !ok {
			return false
		}
		message = rest
	}
	return message == ""
}

// parts looks into a push or a merge that no candidate covers.
func (w *walk) parts(ctx context.Context, whole *ruling, steps []step, policyCommit string) ([]Landing, error) {
	merge := steps[0]
	switch {
	case whole.State != Unreviewed || (whole.Candidate != "" && len(whole.facts.Steps) == 0):
		return nil, nil
	case len(steps) > 1:
		return w.along(ctx, steps, policyCommit)
	case len(merge.Parents) < 2:
		return nil, nil
	}
	var parts []Landing
	side := byID(whole.commits)
	delete(side, merge.ID)
	for _, parent := range merge.Parents {
		line := w.line(parent, side)
		found, err := w.along(ctx, line, policyCommit)
		if err != nil {
			return nil, err
		}
		parts = append(parts, found...)
		for _, l := range found {
			for _, c := range l.Commits {
				delete(side, c.ID)
			}
		}
	}
	// What follows all of the parents is the merge's own work, against git's automatic merge of them.
	sides, err := w.store.MakeCommit(merge.Tree, "Both sides", merge.Parents...)
	if err != nil {
		return nil, err
	}
	own, err := w.judge(ctx, policyCommit, sides, merge.ID)
	if err != nil {
		return nil, err
	}
	if own.State == gate.Empty {
		return parts, nil
	}
	own.Base = merge.parent
	own.Resolution = true
	return append(parts, own.Landing), w.past.Spend(ctx, own.facts)
}
