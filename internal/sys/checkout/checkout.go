// Package checkout lends reviewers frozen checkouts, and tells whether one was touched.
//
// Checkouts are pooled in the user's cache folder, because bringing an old one to a new commit
// is about ten times cheaper than making one. A pool has numbered slots, each under a file lock.
package checkout

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Checkout is a folder that one review has to itself until Close.
type Checkout struct {
	slot   *slot
	dir    string
	frozen manifest
	dirty  bool
}

// Open lends a folder from the project's pool, after fill has brought it to the wanted commit.
// The folder that fill gets is empty, or exactly as an earlier fill left it.
func Open(ctx context.Context, project string, fill func(ctx context.Context, dir string) error) (*Checkout, error) {
	pool, err := poolOf(project)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(pool, 0o700); err != nil {
		return nil, unwritable(err)
	}
	s, err := freeSlot(pool)
	if err != nil {
		return nil, unwritable(err)
	}
	c := &Checkout{slot: s}
	if err := c.prepare(ctx, fill); err != nil {
		c.dirty = true
		return nil, errors.Join(fmt.Errorf("prepare a checkout in the cache folder: %w", err), c.Close())
	}
	return c, nil
}

func (c *Checkout) prepare(ctx context.Context, fill func(ctx context.Context, dir string) error) error {
	dir, err := c.slot.take()
	if err != nil {
		return err
	}
	c.dir = dir
	if err := fill(ctx, dir); err != nil {
		return err
	}
	c.frozen, err = scan(dir)
	if err != nil {
		return err
	}
	return c.slot.outwait(ctx, c.frozen.newest())
}

// Dir returns the checkout's absolute path.
func (c *Checkout) Dir() string { return c.dir }

// Changed says what differs since Open, or returns "" when nothing does. An edit that was undone counts.
func (c *Checkout) Changed() (string, error) {
	now, err := scan(c.dir)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission) {
		// All of it could be read when it was frozen.
		c.dirty = true
		return fmt.Sprintf("part of it was removed or made unreadable (%q)", err.Error()), nil
	}
	if err != nil {
		c.dirty = true
		return "", fmt.Errorf("inspect the reviewer's checkout: %w", err)
	}
	differences := c.frozen.compare(now)
	c.dirty = c.dirty || len(differences) > 0
	const named = 3
	if len(differences) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(differences[:named], ", "), len(differences)-named), nil
	}
	return strings.Join(differences, ", "), nil
}

// Close returns the folder to the pool, or discards it when it was touched. A second call does nothing.
func (c *Checkout) Close() error {
	s := c.slot
	if s == nil {
		return nil
	}
	c.slot = nil
	if c.dirty {
		return errors.Join(discard(s.dir), s.lock.Unlock())
	}
	return errors.Join(s.put(c.dir, c.frozen), s.lock.Unlock())
}

// Writable returns an error with the cure when no checkout could be made, as inside an agent's sandbox.
func Writable() error {
	root, err := root()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return unwritable(err)
	}
	probe, err := os.MkdirTemp(root, "probe-")
	if err != nil {
		return unwritable(err)
	}
	return os.Remove(probe)
}

// Remove deletes the project's pool. It deletes nothing while a review is using it.
func Remove(project string) error {
	pool, err := poolOf(project)
	if err != nil {
		return err
	}
	for n := 0; ; n++ {
		s := slotAt(pool, n)
		if _, err := os.Stat(s.lock.Path()); err != nil {
			return discard(pool)
		}
		free, err := s.lock.TryLock()
		if err != nil {
			return fmt.Errorf("lock the reviewers' checkouts: %w", err)
		}
		if !free {
			return fmt.Errorf("a review is still using a checkout in %s; try again when it has ended", pool)
		}
		defer func() { _ = s.lock.Unlock() }()
	}
}

func root() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", unwritable(err)
	}
	return filepath.Abs(filepath.Join(cache, "seconder", "checkouts"))
}

func poolOf(project string) (string, error) {
	root, err := root()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(project))
	return filepath.Join(root, fmt.Sprintf("%x", sum[:8])), nil
}

func unwritable(err error) error {
	return fmt.Errorf("cannot make a reviewer's checkout in the cache folder: %w; "+
		"run this outside the agent's sandbox, or make the cache folder writable", err)
}
