package git

import (
	"context"
	"io"
	"slices"
	"strings"
)

// differ is one git process that writes many patches.
type differ struct{ dialogue }

// ExpectPatches starts a process that answers Patch from here on, for a caller that will ask for hundreds.
func (s *Store) ExpectPatches(ctx context.Context) error {
	// The process must see the trees that merges will write.
	if _, err := s.scratchObjects(); err != nil {
		return err
	}
	git, err := s.at().converse(ctx, slices.Concat([]string{"diff-tree", "--stdin"}, diffFlags())...)
	if err == nil {
		s.stopDiffer()
		s.differ = &differ{git}
	}
	return err
}

func (s *Store) stopDiffer() {
	if s.differ != nil {
		_ = s.differ.cmd.Process.Kill() // It may be in the middle of a patch that is too large.
		_ = s.differ.cmd.Wait()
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
	var text strings.Builder
	for text.Len() <= MaxPatch {
		line, err := d.out.ReadString('\n')
		if err != nil {
			break
		} else if line == end {
			return strings.CutPrefix(text.String(), question)
		}
		text.WriteString(line)
	}
	return "", false
}
