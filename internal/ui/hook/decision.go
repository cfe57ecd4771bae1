package hook

import (
	"context"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/ui/view"
)

// announce says what becomes of a commit or a push, and why.
func announce(ctx context.Context, w *workspace.Workspace, what string, d gate.Decision, page *view.Printer) {
	page.Line("seconder: %s %s", what, map[bool]string{true: "admitted", false: "refused"}[d.Admitted])
	page.Decision(d, w.Code(ctx))
}

// describe writes a decision as the commands do.
func describe(ctx context.Context, w *workspace.Workspace, d gate.Decision) string {
	var text strings.Builder
	view.New(&text).Decision(d, w.Code(ctx))
	return text.String()
}
