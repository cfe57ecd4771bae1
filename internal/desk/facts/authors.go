package facts

import (
	"context"
	"slices"
	"strings"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Makers returns the callers that made the change's commits, also before a rebase or a squash.
func (c *Change) Makers(ctx context.Context, l *ledger.Ledger, upTo int64) ([]record.Caller, error) {
	lines, err := c.Lines(ctx, true)
	if err != nil {
		return nil, err
	}
	// Most of a small commit can be an error check, which shows nothing of who wrote this change.
	own, err := c.hashLines(ctx, true, func(path, line string) bool { return !objection.IsRoutine(path, line) })
	if err != nil {
		return nil, err
	}
	under := keys.CommitLines(lines)
	ids := map[string]bool{}
	for _, commit := range c.Commits {
		under = append(under, keys.Commit(commit.ID))
		ids[commit.ID] = true
	}
	makers := []record.Caller{}
	notes, err := l.Find(ctx, upTo, under...)
	if err != nil {
		return makers, err
	}
	for _, note := range record.All[*record.Commit](notes) {
		rewritten := lines.HasMostOf(note.Sketch) && (len(own) == 0 || own.shared(note.Sketch) > 0)
		if (ids[note.Commit] || rewritten) && !slices.ContainsFunc(makers, note.By.Same) {
			makers = append(makers, note.By)
		}
	}
	return makers, nil
}

// AllNoted reports whether the ledger says who made each of the change's commits.
func (c *Change) AllNoted(ctx context.Context, l *ledger.Ledger, upTo int64) (bool, error) {
	for _, commit := range c.Commits {
		notes, err := l.Find(ctx, upTo, keys.Commit(commit.ID))
		if err != nil {
			return false, err
		}
		if len(notes) == 0 {
			return false, nil
		}
	}
	return true, nil
}

// CoAuthors returns the vendors that the Co-authored-by trailers name.
func (c *Change) CoAuthors() []string {
	signs := [][2]string{{"@anthropic.com", "anthropic"}, {"claude", "anthropic"}, {"@openai.com", "openai"}, {"codex", "openai"},
		{"chatgpt", "openai"}, {"gemini", "google"}}
	var vendors []string
	for line := range strings.Lines(strings.ToLower(c.Message())) {
		who, ok := strings.CutPrefix(strings.TrimSpace(line), "co-authored-by:")
		for _, sign := range signs {
			if ok && strings.Contains(who, sign[0]) && !slices.Contains(vendors, sign[1]) {
				vendors = append(vendors, sign[1])
			}
		}
	}
	return vendors
}
