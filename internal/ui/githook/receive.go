package githook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/ui/view"
)

// PreReceive reports whether every gated ref of a push to this repository is admitted. Input is what git
// gives the hook. Any error refuses the push, whatever the policy's mode.
func PreReceive(ctx context.Context, dir string, input io.Reader, page *view.Printer) (admitted bool, err error) {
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
	if clean, err := screenTags(ctx, w, updates, page); !clean {
		return false, err
	}
	admitted = true
	for _, l := range landings {
		ok, err := land(ctx, w, l, page)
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
		page.Line("seconder: a push starts no review here; run seconder's commands in your clone, after: seconder login %s", w.Server.URL)
	default:
		page.Line("seconder: the record is in the repository that you push to, so seconder's commands are run on its machine")
	}
	if len(updates) > 1 {
		page.Line("seconder: nothing was pushed, since one refused ref stops them all")
	}
	return false, nil
}

func parseReceived(input io.Reader) ([]workspace.Update, error) {
	text, err := io.ReadAll(input)
	if err != nil {
		return nil, err
	}
	var updates []workspace.Update
	for line := range strings.Lines(string(text)) {
		// A ref's name can hold any white space that is not ASCII.
		words := strings.Split(strings.TrimRight(line, "\r\n"), " ")
		if len(words) != 3 || !git.IsID(words[0]) || !git.IsID(words[1]) || !strings.HasPrefix(words[2], "refs/") {
			return nil, fmt.Errorf("%.200q is not a line that git gives a pre-receive hook; the hook must pass its input on unchanged", line)
		}
		updates = append(updates, workspace.Update{Old: present(words[0]), New: present(words[1]), Ref: words[2]})
	}
	if len(updates) == 0 {
		return nil, errors.New("the pre-receive hook got no input, though git always gives some; a script that reads it first must pass it on")
	}
	return updates, nil
}
