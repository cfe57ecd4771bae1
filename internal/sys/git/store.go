package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"seconder/internal/core/record"
)

// Store is the gate's bare repository. It borrows the user's objects and nothing else of theirs.
// Only what it is told to keep is written to it; other new objects go to scratch space that Close removes.
// A Store is for one goroutine.
type Store struct {
	gitDir   string
	borrowed []string
	// lender is the user's repository, which in a partial clone can fetch what it lacks.
	lender  execEnv
	format  string
	shallow string
	scratch string
	// transient is set when gitDir is in scratch space.
	transient bool

	// Shared is set where other stores must come to have the same objects.
	Shared Sharer
	sought map[string]bool
	// Recall, if set, returns what Patch and PatchID once gave for two trees, or nothing.
	Recall func(ctx context.Context, from, to string) (text, id string)

	reader  *objectReader
	differ  *differ
	trees   map[string][]treeEntry
	commits map[string]Commit
	files   map[treePair][]record.File
	patches map[treePair]string
	replays map[replayKey]string
	// patchIDs are by the patch's text.
	patchIDs map[string]string
}

// treePair names the change from one tree to another.
type treePair struct{ from, to string }

// replayKey names a change, and the tree that it is replayed onto.
type replayKey struct{ from, to, onto string }

// OpenStore opens the store at dir. If there is none, it is made there when create is set, and
// otherwise in scratch space, so that reading works in a repository that cannot be written.
func (r *Repo) OpenStore(dir string, create bool) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// In a pre-receive hook the first is git's quarantine, which holds only what is being pushed.
	borrowed := slices.Compact([]string{r.objects, filepath.Join(r.CommonDir, "objects")})
	s := &Store{
		gitDir:   dir,
		borrowed: borrowed,
		lender:   r.execEnv,
		format:   r.format,
		sought:   map[string]bool{},
		trees:    map[string][]treeEntry{},
		commits:  map[string]Commit{},
		files:    map[treePair][]record.File{},
		patches:  map[treePair]string{},
		replays:  map[replayKey]string{},
		patchIDs: map[string]string{},
	}
	if r.shallow {
		s.shallow = filepath.Join(r.CommonDir, "shallow")
	}
	if _, err := os.Stat(filepath.Join(dir, "HEAD")); err == nil {
		return s, nil
	}
	if !create {
		if _, err := s.scratchObjects(); err != nil {
			return nil, err
		}
		s.gitDir, s.transient = filepath.Join(s.scratch, "store.git"), true
	}
	if err := initRepository(s.gitDir, s.format, "bare = true"); err != nil {
		return nil, errors.Join(fmt.Errorf("make the gate's store: %w", err), s.Close())
	}
	return s, nil
}

// initRepository lays out an empty repository. HEAD comes last, as the sign that it is whole.
func initRepository(dir, format, core string) error {
	// It is no more open than the folder that it is made in.
	mode := os.FileMode(0o755)
	if parent, err := os.Stat(filepath.Dir(dir)); err == nil {
		mode = parent.Mode().Perm() | 0o700
	}
	for _, folder := range []string{"objects/info", "objects/pack", "refs", "info"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), mode); err != nil {
			return err
		}
	}
	config := fmt.Sprintf("[core]\nrepositoryformatversion = 1\n%s\n[extensions]\nobjectformat = %s\n", core, format)
	if err := renameio.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o644); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/none\n"), 0o644)
}

// Close ends the store's processes and removes its scratch space.
func (s *Store) Close() error {
	s.stopReader()
	s.stopDiffer()
	if s.scratch == "" {
		return nil
	}
	return os.RemoveAll(s.scratch)
}

// Shallow reports whether the clone lacks part of its history.
func (s *Store) Shallow() bool { return s.shallow != "" }

// EmptyTree returns the id of the tree with nothing in it.
func (s *Store) EmptyTree() string {
	if s.format == "sha256" {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

func makeScratch() (string, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(temp, "seconder-")
}

// scratchObjects returns the folder for objects that need not last, and makes it on first use.
func (s *Store) scratchObjects() (string, error) {
	if s.scratch == "" {
		dir, err := makeScratch()
		if err != nil {
			return "", fmt.Errorf("make scratch space: %w; set TMPDIR to a folder that can be written", err)
		}
		s.scratch = dir
	}
	objects := filepath.Join(s.scratch, "objects")
	return objects, os.MkdirAll(objects, 0o700)
}

func (s *Store) kept() string { return filepath.Join(s.gitDir, "objects") }

// userObjects is the folder of objects in the user's repository itself, and never a quarantine.
func (s *Store) userObjects() string { return s.borrowed[len(s.borrowed)-1] }

// sources are the folders of objects that outlast scratch space.
func (s *Store) sources() []string { return append([]string{s.kept()}, s.borrowed...) }

// revisions writes commits for git's --stdin. Empty ids, which stand for no history, are left out.
func revisions(commits, excluded []string) string {
	var list strings.Builder
	for _, id := range commits {
		if id != "" {
			list.WriteString(id + "\n")
		}
	}
	for _, id := range excluded {
		if id != "" {
			list.WriteString("^" + id + "\n")
		}
	}
	return list.String()
}
