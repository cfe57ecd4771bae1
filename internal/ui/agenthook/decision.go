package agenthook

import (
	"context"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/ui/view"
)

// describe writes a decision as the commands do.
func describe(ctx context.Context, w *workspace.Workspace, d gate.Decision) string {
	var text strings.Builder
	view.New(&text).Decision(d, w.Code(ctx))
	return text.String()
}
