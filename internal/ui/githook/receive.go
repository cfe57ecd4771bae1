package githook

import (
	"context"
	"fmt"
	"io"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/ui/view"
)

// PreReceive reports whether every gated ref of a push to this repository is admitted. Input is what git
// gives the hook. Any error refuses the push, whatever the policy's mode.
func PreReceive(ctx context.Context, dir string, input io.Reader, page *view.Printer) (bool, error) {
	updates, err := parseReceived(input)
	if err != nil {
		return false, fmt.Errorf("push refused: %w", err)
	}
	w, err := workspace.OpenReceiving(ctx, dir)
	if err != nil {
		return false, fmt.Errorf("push refused: %w", err)
	}
	defer w.Close()
	// A ref that cannot be judged stops the push before a review is spent on another.
	landings, err := w.ProposeReceived(ctx, updates)
	if err != nil {
		return false, fmt.Errorf("push refused: %w", err)
	}
	if w.Local != nil {
		page.Receiver = w.Command()
	}
	clean, err := screenTags(ctx, w, updates, page)
	if err != nil {
		return false, err
	}
	if !clean {
		return false, nil
	}
	admitted := true
	for _, l := range landings {
		ok, err := decideUpdate(ctx, w, l, page)
		if err != nil {
			return false, fmt.Errorf("push to %s refused: %w", record.ShortRef(l.Ref), err)
		}
		admitted = admitted && ok
		if !ok && l.Crowded {
			break
		}
	}
	switch {
	case admitted:
		return true, nil
	case w.Server != nil:
		page.Line("seconder: a push starts no review here; run seconder's commands in your clone, after: seconder login %s",
			w.Server.URL)
	default:
		page.Line("seconder: the record is in the repository that you push to, so seconder's commands are run on its machine")
	}
	if len(updates) > 1 {
		page.Line("seconder: nothing was pushed, since one refused ref stops them all")
	}
	return false, nil
}
