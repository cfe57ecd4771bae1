package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"seconder/internal/core/review"
	"seconder/internal/sys/caller"
	"seconder/internal/ui/view"
)

func (a *app) atKeyboard() bool {
	in, ok := a.stdin.(*os.File)
	return ok && term.IsTerminal(int(in.Fd()))
}

func (a *app) fileAt(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.dir, name)
}

// readFile reads a file that the user named, or stdin for "-". It refuses one that is larger than a reply may be.
func (a *app) readFile(name string) (string, error) {
	text, err := a.readUpTo(name, review.MaxReply+1)
	if len(text) > review.MaxReply {
		return "", fmt.Errorf("it is past the limit of %d MiB", review.MaxReply>>20)
	}
	return string(text), err
}

func (a *app) readUpTo(name string, limit int64) ([]byte, error) {
	source := a.stdin
	if name != "-" {
		file, err := os.Open(a.fileAt(name))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	return io.ReadAll(io.LimitReader(source, limit))
}

// confirm shows on the terminal itself what will be done, where no redirection hides it.
func confirm(ctx context.Context, question string, describe func(*view.Printer)) error {
	var text strings.Builder
	describe(view.New(&text))
	answered := make(chan error, 1)
	go func() {
		yes, err := caller.Confirm(text.String() + question)
		switch {
		case err != nil:
			answered <- err
		case !yes:
			answered <- errors.New("the answer was not y, so nothing was done")
		default:
			answered <- nil
		}
	}()
	select {
	case err := <-answered:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
