package agenthook

import (
	"context"
	"errors"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/shell"
	"seconder/internal/ui/view"
)

// describe writes a decision as the commands do.
func describe(ctx context.Context, w *workspace.Workspace, d gate.Decision) string {
	var text strings.Builder
	view.New(&text).Decision(d, w.Code(ctx))
	return text.String()
}

// printedError is a refusal as git's hook would have printed it, with the program's name in front.
type printedError string

func (e printedError) Error() string { return string(e) }

// refusalText words a refusal for the agent. It is never empty, since an empty refusal lets the tool run.
func refusalText(refusal error) string {
	words := "seconder: " + refusal.Error()
	printed, _ := errors.AsType[printedError](refusal)
	if printed != "" {
		words = string(printed)
	}
	var text strings.Builder
	view.New(&text).Block("", strings.ReplaceAll(words, shell.Unknown, "…"))
	return strings.TrimSpace(text.String())
}
