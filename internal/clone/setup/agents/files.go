package agents

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

const bom = "\uFEFF"

// unusableError says that a file cannot be read or edited until its user corrects it.
type unusableError struct {
	path  string
	cause error
}

const correctFile = "correct that file"

func (e *unusableError) what() string  { return fmt.Sprintf("cannot use %s: %v", e.path, e.cause) }
func (e *unusableError) Error() string { return e.what() + "; " + correctFile }
func (e *unusableError) Unwrap() error { return e.cause }

// file is one file's content, before and after the edits so far.
type file struct {
	// path is where its links lead, so that a link into a dotfiles folder stays one.
	path      string
	exists    bool
	mark      string
	was, text string
	remove    bool
}

// draft holds edits in memory, so that a file which cannot be edited leaves all of them as they were.
type draft struct{ files []*file }

// resolve follows links, also one whose target is still to be made.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	dir, err := resolve(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	target, err := os.Readlink(path)
	if err != nil {
		return filepath.Join(dir, filepath.Base(path)), nil
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return resolve(target)
}

func (d *draft) open(path string) (*file, error) {
	path, err := resolve(path)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(d.files, func(f *file) bool { return f.path == path }); i >= 0 {
		return d.files[i], nil
	}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &file{path: path, exists: err == nil, was: strings.TrimPrefix(string(content), bom)}
	if strings.Contains(f.was, "\x00") {
		return nil, errors.New("it is not text in UTF-8")
	}
	f.text = f.was
	f.mark = string(content[:len(content)-len(f.was)])
	d.files = append(d.files, f)
	return f, nil
}

// read returns a file's text as the draft has it.
func (d *draft) read(path string) (string, error) {
	f, err := d.open(path)
	if err != nil {
		return "", &unusableError{path: path, cause: err}
	}
	return f.text, nil
}

// try returns a file's text before and after a change, and keeps neither.
func (d *draft) try(path string, change func(string) (string, error)) (before, after string, err error) {
	before, err = d.read(path)
	if err != nil {
		return "", "", err
	}
	after, err = change(before)
	if err != nil {
		return "", "", &unusableError{path: path, cause: err}
	}
	return before, after, nil
}

// mentionsSeconder is false for a file that cannot be read.
func (d *draft) mentionsSeconder(p part) bool {
	text, _ := d.read(p.path)
	return strings.Contains(text, server)
}

// has reports whether a part is in its file, up to date or not.
func (d *draft) has(p part) (bool, error) {
	before, after, err := d.try(p.path, p.drop)
	return before != after, err
}

// apply reports whether the change did anything.
func (d *draft) apply(path string, change func(string) (string, error)) (bool, error) {
	before, after, err := d.try(path, change)
	if err != nil {
		return false, err
	}
	if before == after {
		return false, nil
	}
	f, err := d.open(path)
	if err != nil {
		return false, err
	}
	// Replacing a file would get past a mode that its owner set to keep it as it is.
	for _, place := range []string{f.path, existing(filepath.Dir(f.path))} {
		if err := unix.Access(place, unix.W_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, fmt.Errorf("cannot write to %s: %w; make it writable", place, err)
		}
	}
	f.text = after
	return true, nil
}

// existing returns the nearest folder that is there.
func existing(dir string) string {
	for {
		if _, err := os.Stat(dir); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

// toMake returns the files and folders that saving would make.
func (d *draft) toMake() (paths []string) {
	for _, f := range d.files {
		if !f.exists && f.text != "" {
			for path, top := f.path, existing(f.path); path != top; path = filepath.Dir(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// save writes each file whole, and if one fails puts the earlier ones back.
func (d *draft) save() error {
	for i, f := range d.files {
		err := f.store(f.text, !f.remove)
		if err == nil {
			continue
		}
		for _, earlier := range d.files[:i] {
			err = errors.Join(err, earlier.store(earlier.was, earlier.exists))
		}
		return fmt.Errorf("cannot write to %s: %w; mend that, and run the command again", f.path, err)
	}
	return nil
}

func (f *file) store(text string, keep bool) error {
	switch {
	case f.text == f.was:
		return nil
	case !keep:
		return os.Remove(f.path)
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	// The CLIs go on to keep tokens in some of these files.
	return renameio.WriteFile(f.path, []byte(f.mark+text), 0o600,
		renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(f.path)))
}
