package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Move is one entry of HEAD's reflog.
type Move struct {
	Commit string
	// Action reads as in "commit (amend): Add fees".
	Action string
}

// CountMoves returns how many entries HEAD's reflog has.
func (r *Repo) CountMoves(ctx context.Context) (int, error) {
	if r.Head == "" {
		return 0, nil
	}
	out, err := r.run(ctx, "rev-list", "--walk-reflogs", "--count", "HEAD", "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// MovesSince returns the entries that were added since the reflog had count of them, oldest first.
func (r *Repo) MovesSince(ctx context.Context, count int) ([]Move, error) {
	now, err := r.CountMoves(ctx)
	if err != nil || now <= count {
		return nil, err
	}
	out, err := r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count="+strconv.Itoa(now-count), "--format=%H %gs", "HEAD", "--")
	var moves []Move
	for line := range strings.Lines(out) {
		commit, action, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		moves = append(moves, Move{commit, action})
	}
	slices.Reverse(moves)
	return moves, err
}
