package coverage

import (
	"context"

	"seconder/internal/patch"
	"seconder/internal/record"
)

// recall hands the store the patch between a span's trees, if a candidate has it, so that git need not write it
// again. The ledger checks the text against its digest. In any doubt nothing is recalled, and git is asked.
func (g *gatherer) recall(ctx context.Context, s record.Span) {
	if g.book == nil {
		return
	}
	found, err := g.book.Newest(ctx, g.Guard.After, 1, treesKey(s))
	c := record.Last[*record.Candidate](found)
	if err != nil || c == nil || c.BaseTree != s.BaseTree || c.Tree != s.Tree {
		return
	}
	text, err := g.book.Text(ctx, c.Patch)
	if err != nil || text == "" {
		return
	}
	// A stored patch has the content of binary files, and the one that reviewers read does not.
	if files, err := patch.Split(text); err == nil && namesJust(files, s.Files) && !hasBinary(files) {
		g.store.Recall(s.BaseTree, s.Tree, text, c.PatchID)
	}
}
