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
	if err != nil {
		return "", ""
	}
	c := record.Last[*record.Candidate](found)
	if c == nil || c.BaseTree != from || c.Tree != to {
		return "", ""
	}
	stored, err := g.ledger.Text(ctx, c.Patch)
	if err != nil {
		return "", ""
	}
	// A patch whose secrets were masked is no longer the one that git would write.
	if strings.Contains(stored, review.Mask) {
		return "", ""
	}
	files, err := patch.Split(stored)
	if err != nil {
		return "", ""
	}
	// A stored patch has the content of binary files, and the patch that reviewers read does not.
	if !namesJust(files, c.Files) || hasBinary(files) {
		return "", ""
	}
	return stored, c.PatchID
}
