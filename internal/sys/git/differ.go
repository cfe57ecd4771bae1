package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
)

// differ is one git process that writes many patches.
type differ struct{ dialogue }

// ExpectPatches starts a process that answers Patch from here on, for a caller that will ask for hundreds.
func (s *Store) ExpectPatches(ctx context.Context) error {
	// The process must see the trees that merges will write.
	_, err := s.scratchObjects()
	if err == nil {
		s.WarmPatches(ctx)
	}
	return err
}

// WarmPatches lets git start up while the caller works out which trees to compare.
func (s *Store) WarmPatches(ctx context.Context) {
	s.stopDiffer()
	// If it cannot start, diff names the cause.
	if git, err := s.at().converse(ctx, slices.Concat([]string{"diff-tree", "--stdin"}, diffFlags())...); err == nil {
		s.differ = &differ{git}
	}
}

func (s *Store) stopDiffer() {
	if s.differ != nil {
		_ = s.differ.cmd.Process.Kill() // It may be in the middle of a patch that is too large.
		go s.differ.cmd.Wait()          //nolint:errcheck // It was killed.
		s.differ = nil
	}
}

// treePatch asks the differ, if there is one. After any trouble diff takes over, which can fetch
// what a partial clone lacks and can name the cause.
func (s *Store) treePatch(ctx context.Context, from, to string) (string, error) {
	if s.differ != nil {
		if text, ok := s.differ.patch(from, to); ok {
			return text, nil
		}
		s.stopDiffer()
	}
	return s.diff(ctx, from, to)
}

func (d *differ) patch(from, to string) (string, bool) {
	// Git repeats the question before its answer, and echoes a line that names no object. No line of a patch is a lone dot.
	const end = ".\n"
	question := from + " " + to + "\n"
	if _, err := io.WriteString(d.in, question+end); err != nil {
		return "", false
	}
	var text bytes.Buffer
	for text.Len() <= MaxPatch {
		// A long line comes in pieces, so that it cannot outgrow the limit.
		piece, err := d.out.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
		text.Write(piece)
		patch, ended := bytes.CutSuffix(text.Bytes(), []byte(end))
		if ended && (len(patch) == 0 || patch[len(patch)-1] == '\n') {
			return strings.CutPrefix(string(patch), question)
		}
	}
	return "", false
}
