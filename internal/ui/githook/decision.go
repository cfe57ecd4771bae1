package githook

import (
	"context"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/ui/view"
)

// announce says what becomes of a commit or a push, and why.
func announce(ctx context.Context, w *workspace.Workspace, what string, d gate.Decision, page *view.Printer) {
	outcome := "refused"
	if d.Admitted {
		outcome = "admitted"
	}
	page.Line("seconder: %s %s", what, outcome)
	page.Decision(d, w.Code(ctx))
}
