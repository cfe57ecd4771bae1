package facts

import (
	"context"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/keys"
)

// recall returns the patch between two trees if a candidate has it, so that git need not write it again.
// The ledger checks the text against its digest. In any doubt nothing is recalled, and git is asked.
func (g *gatherer) recall(ctx context.Context, from, to string) (text, id string) {
	found, err := g.ledger.Newest(ctx, g.Guard.After, 1, keys.Trees(from, to))
	c := record.Last[*record.Candidate](found)
	if err != nil || c == nil || c.BaseTree != from || c.Tree != to {
		return "", ""
	}
	if text, err = g.ledger.Text(ctx, c.Patch); err != nil || strings.Contains(text, review.Mask) {
		return "", ""
	}
	// A stored patch has the content of binary files, and the one that reviewers read does not.
	if files, err := patch.Split(text); err != nil || !namesJust(files, c.Files) || hasBinary(files) {
		return "", ""
	}
	return text, c.PatchID
}
