package githook

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/sys/git"
)

// parsePush reads from the right, since the source is whatever the user typed and can hold spaces.
func parsePush(input io.Reader) ([]workspace.Update, error) {
	text, err := io.ReadAll(input)
	if err != nil {
		return nil, err
	}
	var updates []workspace.Update
	for line := range strings.Lines(string(text)) {
		// A ref's name can hold any white space that is not ASCII.
		words := strings.Split(strings.TrimRight(line, "\r\n"), " ")
		n := len(words)
		if strings.TrimSpace(line) == "" {
			continue
		}
		if n < 4 || !git.IsID(words[n-1]) || !git.IsID(words[n-3]) {
			return nil, fmt.Errorf("push refused: %q is not a line that git gives a pre-push hook; run seconder doctor", line)
		}
		updates = append(updates, workspace.Update{
			Source: strings.Join(words[:n-3], " "),
			New:    present(words[n-3]),
			Ref:    words[n-2],
			Old:    present(words[n-1]),
		})
	}
	return updates, nil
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
			return nil, fmt.Errorf("%.200q is not a line that git gives a pre-receive hook; "+
				"the hook must pass its input on unchanged", line)
		}
		updates = append(updates, workspace.Update{Old: present(words[0]), New: present(words[1]), Ref: words[2]})
	}
	if len(updates) == 0 {
		return nil, errors.New("the pre-receive hook got no input, though git always gives some; " +
			"a script that reads it first must pass it on")
	}
	return updates, nil
}

// present is empty for the zeros by which git names no object.
func present(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}
