package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Refs returns the commits of those full ref names that exist. No other ref can stand in for one.
func (r *Repo) Refs(ctx context.Context, names ...string) (map[string]string, error) {
	out, err := r.run(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, names...)...)
	found := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		if id, name, _ := strings.Cut(line, " "); slices.Contains(names, name) {
			found[name] = id
		}
	}
	return found, err
}

// Ref returns the commit of a branch or a tracking ref, by its full name, or "" when there is none.
// Git's plain files are read in git's own order, which spares every command a process. Git is asked
// whenever they do not give an id, as with a symbolic ref or the reftable format.
func (r *Repo) Ref(ctx context.Context, name string) (string, error) {
	if id := r.refInFiles(name); IsID(id) {
		return id, nil
	}
	found, err := r.Refs(ctx, name)
	return found[name], err
}

func (r *Repo) refInFiles(name string) string {
	if strings.Contains(name, "..") || (!strings.HasPrefix(name, "refs/remotes/") && !strings.HasPrefix(name, "refs/heads/")) {
		return ""
	}
	loose, err := os.ReadFile(filepath.Join(r.CommonDir, name))
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSuffix(string(loose), "\n")
	}
	packed, err := os.Open(filepath.Join(r.CommonDir, "packed-refs"))
	if err != nil {
		return ""
	}
	defer packed.Close()
	// In a longer file git's own search is the quicker.
	text, _ := io.ReadAll(io.LimitReader(packed, 256<<10))
	before, _, found := bytes.Cut(text, []byte(" "+name+"\n"))
	if !found {
		return ""
	}
	return string(before[bytes.LastIndexByte(before, '\n')+1:])
}

// Resolve returns the commit that the user's revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	name := revision
	if !strings.HasPrefix(name, ":/") { // That form searches the messages for all that follows it.
		name += "^{commit}"
	}
	id, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
	if exitCode(err) > 0 || strings.HasPrefix(id, "^") {
		return "", fmt.Errorf("%q is not a commit here; see git log --oneline", revision)
	}
	return id, err
}

// BranchOf returns the full name of the local branch that a revision names, or "".
func (r *Repo) BranchOf(ctx context.Context, revision string) string {
	name, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision)
	if err != nil {
		return ""
	}
	if !strings.HasPrefix(name, "refs/heads/") {
		return ""
	}
	return name
}

// Referent returns the ref that an update of a full ref name moves: itself, unless it is symbolic.
func (r *Repo) Referent(ctx context.Context, name string) (string, error) {
	ref, err := r.run(ctx, "symbolic-ref", "-q", "--", name)
	if exitCode(err) == 1 {
		return name, nil
	}
	return ref, err
}

// Branches is ListRemote for this repository's own branches.
func (r *Repo) Branches(ctx context.Context) (Listing, error) {
	out, err := r.run(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads/")
	list := Listing{Default: r.Branch, Tips: map[string]string{}, Referents: map[string]string{}}
	for line := range strings.Lines(out) {
		id, names, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		name, referent, _ := strings.Cut(names, " ")
		list.Tips[name] = id
		if referent != "" {
			list.Referents[name] = referent
		}
	}
	return list, err
}

// ValidRef reports whether git accepts the full ref name.
func (r *Repo) ValidRef(ctx context.Context, name string) bool {
	_, err := r.run(ctx, "check-ref-format", name)
	return err == nil
}
