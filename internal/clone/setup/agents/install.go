package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"seconder/internal/clone/setup"
)

// Request says what to set up.
type Request struct {
	Names   []string
	Program string
	// Stop adds or removes the stop hook. Unset, it leaves one that is there.
	Stop *bool
}

// wantsStop reports whether the stop hook is to be there, given whether it is now.
func (r Request) wantsStop(had bool) bool {
	if r.Stop == nil {
		return had
	}
	return *r.Stop
}

// state is what seconder remembers between init and uninstall. The settings serve every repository,
// so they stay until the last one is done with them.
type state struct {
	// Repositories holds common git folders.
	Repositories []string `json:"repositories"`
	// Made lists the files and folders that were not there before.
	Made []string `json:"made"`
}

func statePath() string {
	dir := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(os.Getenv("HOME"), ".local", "state")
	}
	return filepath.Join(dir, "seconder", "agents.json")
}

// everSetUp reports whether there is a state, which there is while any agent is set up.
func everSetUp() bool {
	_, err := os.Stat(statePath())
	return err == nil
}

// change is one edit of the settings and the state, which is saved whole or not at all.
type change struct {
	draft
	state
	done []string
}

func begin() (*change, error) {
	c := &change{done: []string{}}
	_, _, err := c.try(statePath(), func(text string) (string, error) {
		return text, json.Unmarshal([]byte(cmp.Or(text, "{}")), &c.state)
	})
	return c, err
}

// locked keeps two commands from losing each other's edits, where the home folder can be locked.
func locked(do func(*change) error) ([]string, error) {
	lock := flock.New(os.Getenv("HOME"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	_ = lock.Lock()
	c, err := begin()
	if err != nil {
		return nil, err
	}
	if err := do(c); err != nil {
		return nil, err
	}
	return c.done, nil
}

// Check returns the error that Install would, and changes nothing.
func Check(r Request) error {
	if err := rehearse(r); err != nil {
		return fmt.Errorf("%w, then run seconder init again (nothing was changed)", err)
	}
	return nil
}

func rehearse(r Request) error {
	c, err := begin()
	if err != nil {
		return err
	}
	return c.install(r, "")
}

// Install sets the agents up for all of the user's repositories, and notes this one among those that
// use them. With no names it only notes it, if any agent was ever set up. It returns what it changed.
func Install(r Request, commonDir string) ([]string, error) {
	if len(r.Names) == 0 && !everSetUp() {
		return nil, nil
	}
	return locked(func(c *change) error {
		if err := c.install(r, commonDir); err != nil {
			return err
		}
		return c.save()
	})
}

func (c *change) install(r Request, commonDir string) error {
	for _, name := range r.Names {
		parts, err := partsOf(name, r.Program)
		if err != nil {
			return err
		}
		for _, p := range parts {
			had, err := c.has(p)
			if err != nil {
				return err
			}
			do, verb := p.put, "added the %s to"
			switch {
			case p.what == stopHook && !r.wantsStop(had):
				do, verb = p.drop, "removed the %s from"
			case had:
				verb = "updated the %s in"
			}
			if err := c.edit(name, p, do, verb); err != nil {
				return err
			}
		}
	}
	c.tidy()
	remember := func(string) (string, error) { return encode(c.state, "", "  ") + "\n", nil }
	if !slices.Contains(c.Repositories, commonDir) {
		c.Repositories = append(c.Repositories, commonDir)
	}
	if _, err := c.apply(statePath(), remember); err != nil {
		return err
	}
	c.Made = slices.Compact(slices.Sorted(slices.Values(append(c.Made, c.toMake()...))))
	_, err := c.apply(statePath(), remember)
	return err
}

func (c *change) edit(name string, p part, do func(string) (string, error), verb string) error {
	changed, err := c.apply(p.path, do)
	if changed {
		c.done = append(c.done, fmt.Sprintf("%s: "+verb+" %s", name, p.what, p.path))
	}
	return err
}

// tidy marks for removal the files that seconder made, and in which nothing is left.
func (c *change) tidy() {
	for _, f := range c.files {
		left := strings.TrimSpace(f.text)
		ours := slices.Contains(c.Made, f.path) || strings.HasPrefix(filepath.Base(f.path), "seconder")
		f.remove = ours && (left == "" || left == "{}")
	}
}

// Uninstall takes seconder out of the named agents' settings, and returns what it changed.
func Uninstall(names []string) ([]string, error) {
	return locked(func(c *change) error { return c.uninstall(names) })
}

// Release is for a repository whose gate is gone. It takes seconder out of all agents' settings,
// unless it returns other repositories that still use them.
func Release(commonDir string) (done, others []string, err error) {
	if !everSetUp() {
		return nil, nil, nil
	}
	done, err = locked(func(c *change) error {
		others = slices.DeleteFunc(c.Repositories, func(dir string) bool { return dir == commonDir || !setup.Gated(dir) })
		c.Repositories = others
		if len(others) > 0 {
			return c.uninstall(nil)
		}
		return c.uninstall(Names())
	})
	return done, others, err
}

func (c *change) uninstall(names []string) error {
	inUse := false
	for _, name := range Names() {
		parts, err := partsOf(name, server)
		if err != nil {
			return err
		}
		for _, p := range parts {
			// A broken file that never mentions seconder must not stop the command.
			if !c.mentionsSeconder(p) {
				continue
			}
			if !slices.Contains(names, name) {
				had, err := c.has(p)
				// A file that cannot be edited may still hold the part.
				inUse = inUse || had || err != nil
				continue
			}
			if err := c.edit(name, p, p.drop, "removed the %s from"); err != nil {
				return err
			}
		}
	}
	_, err := c.apply(statePath(), func(text string) (string, error) {
		if !inUse || text == "" {
			return "", nil
		}
		return encode(c.state, "", "  ") + "\n", nil
	})
	if err != nil {
		return err
	}
	c.tidy()
	if !inUse {
		c.files[0].remove = true // The state is the first file that a change opens.
	}
	if err := c.save(); err != nil {
		return err
	}
	for _, dir := range slices.Backward(c.Made) {
		info, err := os.Lstat(dir)
		if err != nil {
			continue
		}
		if info.IsDir() {
			os.Remove(dir) // One that holds anything stays.
		}
	}
	return nil
}
