package git

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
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
	if err != nil {
		return nil, err
	}
	if now <= count {
		return nil, nil
	}
	out, err := r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count="+strconv.Itoa(now-count),
		"--format=%H %gs", "HEAD", "--")
	var moves []Move
	for line := range strings.Lines(out) {
		commit, action, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		moves = append(moves, Move{commit, action})
	}
	slices.Reverse(moves)
	return moves, err
}

// HeadMoved returns when HEAD last moved, or the zero time where git keeps no log of that.
func (r *Repo) HeadMoved() time.Time {
	info, err := os.Stat(filepath.Join(r.GitDir, "logs", "HEAD"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// WorkingBranch is Branch, or the branch that is being rebased.
func (r *Repo) WorkingBranch() string {
	if r.Branch != "" {
		return r.Branch
	}
	for _, folder := range []string{"rebase-merge", "rebase-apply"} {
		name, _ := os.ReadFile(filepath.Join(r.GitDir, folder, "head-name")) // It is only there during a rebase.
		if strings.HasPrefix(string(name), "refs/heads/") {
			return strings.TrimSpace(string(name))
		}
	}
	return ""
}

// LastAction returns what the reflog says moved HEAD last, as in "rebase (pick): Add fees".
// Every commit asks, so git is only started where the log's file does not say.
func (r *Repo) LastAction(ctx context.Context) (string, error) {
	// The committer's name comes first, and can hold a tab.
	_, rest, _ := strings.Cut(lastLine(filepath.Join(r.GitDir, "logs", "HEAD")), "> ")
	if _, action, ok := strings.Cut(rest, "\t"); ok {
		return action, nil
	}
	return r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "-1", "--format=%gs", "HEAD", "--")
}

// lastLine is empty where the line is very long or cannot be read.
func lastLine(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	const longest = 4096
	_, err = file.Seek(-longest, io.SeekEnd)
	wholeFile := err != nil // The seek fails in a shorter file, which is then read from its start.
	tail, _ := io.ReadAll(file)
	text := strings.TrimSuffix(string(tail), "\n")
	if start := strings.LastIndexByte(text, '\n'); start >= 0 || wholeFile {
		return text[start+1:]
	}
	return ""
}
