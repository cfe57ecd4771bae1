package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// folder is a folder of hooks directly inside the repository's common git folder.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// kept holds the hooks whose place seconder took. It is as deep as f and has links to f's other
// files, so a hook there still finds its own name, its neighbours and the target of a relative link.
func (f folder) kept() folder { return f + ".before-seconder" }

// slot returns where seconder's script belongs. pre-commit runs NAME.legacy with git's input,
// and leaves it there when it installs again.
func (f folder) slot(name string) string {
	if isPreCommits(f.path(name)) {
		return f.path(name + ".legacy")
	}
	return f.path(name)
}

// names lists the folder. A missing one is empty.
func (f folder) names() ([]string, error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func (f folder) install(list []hook, program string, report *Report) error {
	if err := os.MkdirAll(string(f), 0o755); err != nil {
		return err
	}
	for _, h := range list {
		if err := f.put(h, program, report); err != nil {
			return err
		}
	}
	return f.linkNeighbours()
}

func (f folder) put(h hook, program string, report *Report) error {
	slot, script := f.slot(h.name), h.script(program)
	if stale := f.path(h.name + ".old"); isOurs(stale) {
		if err := os.Remove(stale); err != nil {
			return err
		}
	}
	if f.isNeighbourLink(h.name) {
		if err := os.Remove(f.kept().path(h.name)); err != nil {
			return err
		}
	}
	switch {
	case isOurs(slot) && peek(slot) == script && runnable(slot):
		return nil
	case exists(slot) && !isOurs(slot):
		if err := f.keep(h.name, report); err != nil {
			return err
		}
	}
	if err := renameio.WriteFile(slot, []byte(script), 0o755); err != nil {
		return err
	}
	if h.role != forward {
		report.did("installed the %s hook as %s", h.name, slot)
	}
	// WriteFile keeps the mode of the file that it replaces.
	return os.Chmod(slot, 0o755)
}

// keep moves the user's hook to where seconder's script runs it.
func (f folder) keep(name string, report *Report) error {
	to := f.kept().path(name)
	if exists(to) {
		if err := f.setAside(name, report); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(string(f.kept()), 0o755); err != nil {
		return err
	}
	if err := os.Rename(f.slot(name), to); err != nil {
		return err
	}
	report.did("moved the existing %s hook to %s, where it runs as before", name, to)
	return nil
}

// setAside moves a kept hook out of the way. A tool that wrote over seconder's script meant to replace that hook too.
func (f folder) setAside(name string, report *Report) error {
	from, to := f.kept().path(name), f.path(name+".old")
	if isLefthooks(from) {
		return os.Remove(from) // generated, and a spare NAME.old would stop lefthook's next install
	}
	for n := 2; exists(to); n++ {
		to = f.path(fmt.Sprintf("%s.old%d", name, n))
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	report.did("saved an earlier %s hook, which another had replaced, as %s", name, to)
	return nil
}

func (f folder) neighbour(name string) string {
	return filepath.Join("..", filepath.Base(string(f)), name)
}

func (f folder) isNeighbourLink(name string) bool {
	target, _ := os.Readlink(f.kept().path(name))
	return target == f.neighbour(name)
}

func (f folder) linkNeighbours() error {
	if !exists(string(f.kept())) {
		return nil
	}
	names, err := f.names()
	if err != nil {
		return err
	}
	for _, name := range names {
		link := f.kept().path(name)
		if exists(link) || callsSeconder(name) || isOurs(f.path(name)) || strings.HasSuffix(name, ".sample") {
			continue
		}
		if err := os.Symlink(f.neighbour(name), link); err != nil {
			return err
		}
	}
	return nil
}

// uninstall removes seconder's scripts and puts back what was kept.
func (f folder) uninstall(report *Report) error {
	names, err := f.names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if !isOurs(f.path(name)) {
			continue
		}
		if err := os.Remove(f.path(name)); err != nil {
			return err
		}
		if hook, _, _ := strings.Cut(name, "."); named(allHooks(), hook) {
			report.did("removed %s", f.path(name))
		}
	}
	kept, err := f.kept().names()
	if err != nil {
		return err
	}
	for _, name := range kept {
		if err := f.restore(name, report); err != nil {
			return err
		}
	}
	return removeIfThere(string(f.kept()))
}

func (f folder) restore(name string, report *Report) error {
	from, to := f.kept().path(name), f.slot(name)
	switch {
	case f.isNeighbourLink(name):
		return os.Remove(from)
	case exists(to):
		return f.setAside(name, report)
	}
	if err := os.MkdirAll(string(f), 0o755); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	report.did("put back %s", to)
	return nil
}

// exists is also true of a link that leads nowhere.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
