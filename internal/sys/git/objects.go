package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"syscall"

	"seconder/internal/core/record"
)

// ErrMissing means that neither the store nor the user's repository has an object.
var ErrMissing = errors.New("is not in this repository")

// objectReader is one git process that answers all of a store's reads.
type objectReader struct {
	dialogue
	// scratch is the scratch space that the store had when the process began. The process cannot see a later one.
	scratch string
}

type object struct {
	kind    string
	size    int64
	content string
}

func (s *Store) startReader(ctx context.Context) error {
	// The process serves later calls too, so it must not end with this one's context.
	git, err := s.at().converse(context.WithoutCancel(ctx), "cat-file", "--batch")
	if err != nil {
		return err
	}
	s.reader = &objectReader{git, s.scratch}
	return nil
}

// Warm starts the process that reads objects, so that it is ready by the first read.
func (s *Store) Warm(ctx context.Context) {
	if s.reader == nil {
		_ = s.startReader(ctx) // The first read tries again, and reports the cause.
	}
}

func (s *Store) stopReader() {
	if s.reader != nil {
		_ = s.reader.in.Close()
		// Each answer was checked as it was read, so nothing waits for the exit.
		go s.reader.cmd.Wait() //nolint:errcheck // As above.
		s.reader = nil
	}
}

// read returns an object with at most limit bytes of its content.
func (s *Store) read(ctx context.Context, id string, limit int64) (object, error) {
	if !IsID(id) {
		return object{}, fmt.Errorf("%q is not an object id", id)
	}
	if s.reader == nil {
		if err := s.startReader(ctx); err != nil {
			return object{}, fmt.Errorf("start git cat-file: %w", err)
		}
	}
	found, err := s.reader.read(id, limit)
	// The signal that tells a worker to finish its reviews can reach its idle reader too, and end it.
	if errors.Is(err, syscall.EPIPE) {
		s.stopReader()
		if err := s.startReader(ctx); err != nil {
			return object{}, fmt.Errorf("start git cat-file: %w", err)
		}
		found, err = s.reader.read(id, limit)
	}
	if errors.Is(err, ErrMissing) && s.reader.scratch != s.scratch {
		s.stopReader()
		return s.read(ctx, id, limit)
	}
	if errors.Is(err, ErrMissing) && s.Shared != nil && !s.sought[id] {
		s.sought[id] = true
		arrived := func() bool {
			found, err = s.reader.read(id, limit)
			return !errors.Is(err, ErrMissing)
		}
		// A failure here must not read as a missing object, which can cost a rejection its hold.
		if err := s.Shared.Seek(ctx, arrived); err != nil {
			return object{}, err
		}
	}
	if err != nil && !errors.Is(err, ErrMissing) {
		return object{}, fmt.Errorf("read object %s: %w; check the repository with git fsck", id, err)
	}
	return found, err
}

func (r *objectReader) read(id string, limit int64) (object, error) {
	if _, err := io.WriteString(r.in, id+"\n"); err != nil {
		return object{}, err
	}
	return r.answer(id, limit)
}

// answer reads what git says of an object that was asked for.
func (r *objectReader) answer(id string, limit int64) (object, error) {
	header, err := r.out.ReadString('\n')
	if err != nil {
		return object{}, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return object{}, fmt.Errorf("object %s %w", id, ErrMissing)
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return object{}, err
	}
	content := make([]byte, min(size, limit))
	if _, err := io.ReadFull(r.out, content); err != nil {
		return object{}, err
	}
	_, err = r.out.Discard(int(size) - len(content) + 1)
	return object{kind: fields[1], size: size, content: string(content)}, err
}

// demand has a partial clone fetch those of the objects that it lacks. If it cannot, the next read says so.
func (s *Store) demand(ctx context.Context, ids ...string) {
	_, _ = s.lender.with("GIT_TERMINAL_PROMPT=0").feed(ctx, revisions(ids, nil), "cat-file", "--batch-check")
}

// demandFiles is demand for the files in which two trees differ.
func (s *Store) demandFiles(ctx context.Context, from, to string) {
	files, _ := s.Files(ctx, from, to)
	var ids []string
	for _, f := range files {
		for _, v := range []record.Version{f.Old, f.New} {
			if v.Mode != ModeSubmodule {
				ids = append(ids, v.ID)
			}
		}
	}
	s.demand(ctx, ids...)
}

// content reads a file or a folder, and fetches it if need be, since a partial clone leaves it on the remote until it is wanted.
func (s *Store) content(ctx context.Context, id string, limit int64) (object, error) {
	found, err := s.read(ctx, id, limit)
	if !errors.Is(err, ErrMissing) {
		return found, err
	}
	s.demand(ctx, id)
	found, err = s.read(ctx, id, limit)
	if errors.Is(err, ErrMissing) {
		return found, fmt.Errorf("%w; %s", err, missingCure)
	}
	return found, err
}

const missingCure = "in a partial clone, try again when git fetch works; otherwise run git fsck"

// IsID reports whether text is a full object id.
func IsID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Blob returns the first limit bytes of a file's content, and its whole size.
func (s *Store) Blob(ctx context.Context, id string, limit int64) (content string, size int64, err error) {
	found, err := s.content(ctx, id, limit)
	return found.content, found.size, err
}

// Commit is what the gate reads of a commit.
type Commit struct {
	ID      string
	Tree    string
	Parents []string
	Message string
	// Name and Email name the author. Anyone can claim them.
	Name, Email string
}

// Subject returns the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Commit reads a commit, or the one that a tag points to. The empty id is the start of history:
// it has the empty tree.
func (s *Store) Commit(ctx context.Context, id string) (Commit, error) {
	if id == "" {
		return Commit{Tree: s.EmptyTree()}, nil
	}
	if known, ok := s.commits[id]; ok {
		return known, nil
	}
	found, err := s.read(ctx, id, MaxPatch)
	if err != nil {
		return Commit{}, err
	}
	first, _, _ := strings.Cut(found.content, "\n")
	if tagged, ok := strings.CutPrefix(first, "object "); ok && found.kind == "tag" {
		return s.Commit(ctx, tagged)
	}
	if found.kind != "commit" {
		return Commit{}, fmt.Errorf("%s is a %s, not a commit", id, found.kind)
	}
	s.commits[id] = parseCommit(id, found.content)
	return s.commits[id], nil
}

func parseCommit(id, content string) Commit {
	header, message, _ := strings.Cut(content, "\n\n")
	lines := strings.Split(header, "\n")
	c := Commit{ID: id, Tree: strings.TrimPrefix(lines[0], "tree "), Message: strings.TrimRight(message, "\n")}
	for _, line := range lines[1:] {
		parent, ok := strings.CutPrefix(line, "parent ")
		if !ok {
			name, address, _ := strings.Cut(strings.TrimPrefix(line, "author "), "<")
			c.Name = strings.TrimSpace(name)
			c.Email, _, _ = strings.Cut(address, ">")
			break
		}
		c.Parents = append(c.Parents, parent)
	}
	return c
}

// Has reports whether the commit can be read.
func (s *Store) Has(ctx context.Context, commit string) (bool, error) {
	_, err := s.Commit(ctx, commit)
	if errors.Is(err, ErrMissing) {
		return false, nil
	}
	return err == nil, err
}
