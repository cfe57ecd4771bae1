package facts

import (
	"context"
	"slices"
	"strings"

	"seconder/internal/core/agents"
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

// vendorSign is a word by which a trailer gives a vendor away.
type vendorSign struct{ word, vendor string }

// vendorSigns returns the vendors' own signs, and the name of each agent that runs only one vendor's models.
func vendorSigns() []vendorSign {
	signs := []vendorSign{{"@anthropic.com", "anthropic"}, {"@openai.com", "openai"}, {"chatgpt", "openai"}}
	for _, agent := range agents.All() {
		if agent.Vendor != "" {
			signs = append(signs, vendorSign{agent.Name, agent.Vendor})
		}
	}
	return signs
}

// CoAuthors returns the vendors that the Co-authored-by trailers name.
func (c *Change) CoAuthors() []string {
	var vendors []string
	for line := range strings.Lines(strings.ToLower(c.Message())) {
		who, isTrailer := strings.CutPrefix(strings.TrimSpace(line), "co-authored-by:")
		if !isTrailer {
			continue
		}
		for _, sign := range vendorSigns() {
			if strings.Contains(who, sign.word) && !slices.Contains(vendors, sign.vendor) {
				vendors = append(vendors, sign.vendor)
			}
		}
	}
	return vendors
}
