package checkout_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"seconder/internal/sys/checkout"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	return home
}

func sh(dir, script string) error {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GIT_CONFIG_NOSYSTEM=1", "GIT_OPTIONAL_LOCKS=0",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return errors.Join(err, errors.New(string(out)))
	}
	return nil
}

// open lends a small repository, and reports whether it came from the pool.
func open(t *testing.T, project string) (c *checkout.Checkout, reused bool) {
	t.Helper()
	c, err := checkout.Open(t.Context(), project, func(_ context.Context, dir string) error {
		entries, err := os.ReadDir(dir)
		if reused = len(entries) > 0; reused || err != nil {
			return err
		}
		return sh(dir, "git init -q --template=; mkdir sub .git/hooks; echo one >f; echo two >sub/g; chmod 644 f; "+
			"git add .; git -c maintenance.auto=false commit -qm first")
	})
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c, reused
}

func TestAnyChangeIsSeenAndTheCheckoutDiscarded(t *testing.T) {
	for script, want := range map[string]string{
		"echo ONE >f":                         `"f" was changed`,
		"echo x >sub/new":                     `"sub/new" was added`,
		"rm sub/g":                            `"sub/g" was removed`,
		"mv f h":                              `"h" was added, "f" was removed`,
		"mkdir empty":                         `"empty" was added`,
		"mkfifo pipe":                         `"pipe" was added`,
		"chmod 600 f":                         `"f" was changed`,
		"touch -t 200001010000 f":             `"f" was changed`,
		"rm f; ln -s sub/g f":                 `"f" was changed`,
		"ln f ~/outside":                      `"f" was changed`,
		"touch sub/x; rm sub/x":               `folder "sub" was changed`,
		"touch a b c d e":                     `"c" was added and 2 more`,
		`touch "$(printf '\033[2J')"`:         `"\x1b[2J" was added`,
		"git config core.fsmonitor x":         `".git/config" was changed`,
		"touch .git/hooks/pre-commit":         `".git/hooks/pre-commit" was added`,
		"git branch other":                    `refs/heads/other" was added`,
		"git reset -q --hard":                 `".git/`,
		"chmod 0 sub":                         `sub`,
		`rm -rf "$PWD"`:                       "removed",
		`mv "$PWD" ~/m; ln -s ~/m "$PWD"`:     "removed",
		"cp -p f ~/f; echo x >f; cp -p ~/f f": `"f" was changed`,
		"git update-index --assume-unchanged f; echo ONE >f": `"f" was changed`,
	} {
		t.Run(script, func(t *testing.T) {
			newHome(t)
			c, _ := open(t, "shop")
			must(t, sh(c.Dir(), script))
			if got, err := c.Changed(); err != nil || !strings.Contains(got, want) {
				t.Errorf("got %q, %v; want %s", got, err, want)
			}
			must(t, c.Close())
			if _, err := os.Lstat(c.Dir()); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("the touched checkout is still there: %v", err)
			}
			if _, reused := open(t, "shop"); reused {
				t.Error("the touched checkout was lent again")
			}
		})
	}
}

// File times move in ticks, so a write of the same size straight after Open is the hardest to see.
func TestAWriteStraightAfterOpenIsSeen(t *testing.T) {
	newHome(t)
	write := func(_ context.Context, dir string) error {
		return os.WriteFile(filepath.Join(dir, "f"), []byte("x"), 0o600)
	}
	for range 50 {
		c, err := checkout.Open(t.Context(), "shop", write)
		must(t, err)
		must(t, write(t.Context(), c.Dir()))
		if got, err := c.Changed(); got == "" || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
		must(t, c.Close())
	}
}

func TestACheckoutThatWasOnlyReadIsLentAgain(t *testing.T) {
	newHome(t)
	first, _ := open(t, "shop")
	must(t, sh(first.Dir(), "cat f; ls -lR; grep -r two .; git status; git log -p"))
	if got, err := first.Changed(); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	must(t, first.Close())
	if _, reused := open(t, "another project"); reused {
		t.Error("another project got the checkout")
	}
	if second, reused := open(t, "shop"); !reused || second.Dir() != first.Dir() {
		t.Errorf("got %s after %s", second.Dir(), first.Dir())
	}
}

func TestAChangeThatNobodyAskedAboutIsNotLentAgain(t *testing.T) {
	newHome(t)
	c, _ := open(t, "shop")
	must(t, sh(c.Dir(), "echo ONE >f"))
	must(t, c.Close())
	c, reused := open(t, "shop")
	if reused {
		t.Error("reused after a write while it was lent")
	}
	must(t, c.Close())
	must(t, sh(c.Dir(), "echo ONE >f"))
	if _, reused := open(t, "shop"); reused {
		t.Error("reused after a write while it lay in the pool")
	}
}

func TestReviewsAtTheSameTimeShareNothing(t *testing.T) {
	newHome(t)
	checkouts, errs := make([]*checkout.Checkout, 8), make([]error, 8)
	var all sync.WaitGroup
	for i := range checkouts {
		all.Go(func() {
			checkouts[i], errs[i] = checkout.Open(t.Context(), "shop", func(_ context.Context, dir string) error {
				return os.Mkdir(filepath.Join(dir, "mine"), 0o700)
			})
		})
	}
	all.Wait()
	must(t, errors.Join(errs...))
	for _, c := range checkouts {
		if got, err := c.Changed(); got != "" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
		must(t, c.Close())
	}
}

func TestAFailedFillLeavesNothingAndFreesTheSlot(t *testing.T) {
	newHome(t)
	full := errors.New("disk full")
	var half string
	_, err := checkout.Open(t.Context(), "shop", func(_ context.Context, dir string) error {
		half = dir
		return errors.Join(sh(dir, "touch half"), full)
	})
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	if c, reused := open(t, "shop"); reused || filepath.Dir(c.Dir()) != filepath.Dir(half) {
		t.Errorf("got %s (reused: %t) after %s", c.Dir(), reused, half)
	}
}

func TestRemoveWaitsForReviewsAndSparesOtherProjects(t *testing.T) {
	newHome(t)
	must(t, checkout.Remove("shop"))
	idle, _ := open(t, "shop")
	busy, _ := open(t, "shop")
	other, _ := open(t, "another project")
	must(t, errors.Join(idle.Close(), other.Close()))
	if err := checkout.Remove("shop"); err == nil || !strings.Contains(err.Error(), "still using") {
		t.Errorf("got %v", err)
	}
	must(t, errors.Join(sh(idle.Dir(), "cat f"), sh(busy.Dir(), "cat f"), busy.Close()))

	must(t, checkout.Remove("shop"))
	if _, err := os.Stat(busy.Dir()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the pool is still there: %v", err)
	}
	must(t, sh(other.Dir(), "cat f"))
}

func TestAnUnwritableCacheNamesTheCure(t *testing.T) {
	home := newHome(t)
	must(t, checkout.Writable())
	// A file in the folder's place stops root as well.
	must(t, errors.Join(os.RemoveAll(home), os.WriteFile(home, nil, 0o600)))
	_, opened := checkout.Open(t.Context(), "shop", func(context.Context, string) error { return nil })
	for _, err := range []error{checkout.Writable(), opened} {
		if err == nil || !strings.Contains(err.Error(), "make the cache folder writable") {
			t.Errorf("got %v", err)
		}
	}
}
