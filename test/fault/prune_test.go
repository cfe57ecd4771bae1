//go:build linux

package fault

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"seconder/internal/clone/workspace"
	"seconder/internal/desk"
	"seconder/test/world"
)

const day = 24 * time.Hour

// pruneIn prunes as if some time had passed. The test's own HOME becomes the world's, so it cannot be parallel.
func (s *site) pruneIn(later time.Duration) {
	s.t.Helper()
	s.t.Setenv("HOME", s.Home)
	s.t.Setenv("XDG_CACHE_HOME", "")
	s.quiet()
	w, err := workspace.Open(context.Background(), s.Repo, desk.Write)
	s.must(err)
	defer w.Close()
	s.must(w.Prune(context.Background(), time.Now().Add(later)))
}

func (s *site) stores(commit string) bool {
	return s.Process().In(filepath.Join(s.state, "store.git")).Run("git", "cat-file", "-e", commit).Code == 0
}

func (s *site) glob(pattern string) []string {
	found, err := filepath.Glob(s.Path(pattern))
	s.must(err)
	return found
}

// collect has git drop all that the remote's main does not hold.
func (s *site) collect() {
	s.Process().Sh(`git fetch -q && git switch -q --detach origin/main && git for-each-ref --format='delete %(refname)' refs/heads | git update-ref --stdin &&
		git reflog expire --expire=now --all && git gc -q --prune=now`).Exits(0)
}

func TestPruningChangesNoDecision(t *testing.T) {
	s := newSite(t, world.New(t))
	me := s.Process()
	// The changes edit one file, so that a rebased one is only known by a replay of its objects.
	lines := make([]string, 60)
	for n := range lines {
		lines[n] = fmt.Sprintln("-line", n)
	}
	s.Upstream(world.Files{"shared.txt": strings.Join(lines, "")})
	me.Rebase()
	start := s.Tip()
	heads, ids, patches := map[string]string{}, map[string]string{}, map[string]string{}
	again := func(name string) {
		me.Git("switch", "-q", "-C", name+"-again", "origin/main")
		apply := me.With()
		apply.Stdin = patches[name]
		apply.Git("am", "-q")
	}
	for n, name := range []string{"landed", "waived", "rebased", "rejected", "open"} {
		me.Git("switch", "-q", "-c", name, "origin/main")
		me.Sh(fmt.Sprintf("sed -i '%ds/line/%s/' shared.txt && git commit -qam %[2]s", 10*n+5, name)).Exits(0)
		if s.Reviewer("rev").Will(); name == "waived" || name == "rejected" {
			s.Reviewer("rev").Will(world.Rejection("shared.txt", name))
		}
		ids[name], heads[name] = me.Review().Decision().Candidate, me.Git("rev-parse", "HEAD")
		patches[name] = me.Git("format-patch", "-1", "--stdout") + "\n"
		switch name {
		case "waived":
			s.Person().Run("seconder", "waive", "--reason", "urgent").Exits(0)
		case "rebased":
			s.Upstream(world.Files{"shared.txt": me.Git("show", "HEAD~:shared.txt") + "\n  the end\n"})
			me.Rebase()
		}
		if n < 3 {
			me.Push().Exits(0)
		}
	}
	s.Upstream(world.Files{"shared.txt": me.Git("show", "HEAD~:shared.txt") + "\n  more\n"})
	s.collect()
	answers := func() string {
		all := me.Run("seconder", "audit", "--json").Exits(3).Stdout
		for _, name := range []string{"landed", "waived", "rebased", "rejected", "open"} {
			all += me.Run("seconder", "show", ids[name], "--patch", "--json").Exits(0).Stdout
		}
		return all
	}
	before := answers()
	s.verify()

	if s.pruneIn(29 * day); !s.stores(heads["landed"]) {
		t.Fatal("history was dropped before it had settled")
	}
	s.pruneIn(31 * day)
	for name, head := range heads {
		if s.stores(head) != (name != "landed") {
			t.Fatalf("the store has the %s change: %v", name, s.stores(head))
		}
	}
	if packs := s.glob("shop/.git/seconder/store.git/objects/pack/*.pack"); len(packs) != 1 {
		t.Fatalf("the store has the packs %v", packs)
	}
	if after := answers(); after != before {
		t.Fatalf("before pruning:\n%s\nafter it:\n%s", before, after)
	}
	s.verify()
	again("rejected")
	me.Status().Held("changes-requested")
	again("open")
	me.Status().Admitted("approved")

	// Only a rewrite of settled history takes objects away. The record stays, and so does a finding on a base that is gone.
	me.In(s.Remote).Git("update-ref", "refs/heads/main", start)
	s.Upstream(world.Files{"shared.txt": strings.Join(lines, "") + "  another end\n"})
	s.collect()
	me.Run("seconder", "show", ids["landed"]).Exits(0).Says("the git objects of " + ids["landed"] + " are no longer in this clone").Says("approve")
	me.Run("seconder", "show", ids["landed"], "--patch").Exits(0).Says("+-landed 4")
	me.Run("seconder", "evidence", ids["landed"], "--json").Exits(0).Says(`"objects_gone": true`).Says("Review this change")
	for _, command := range []string{"inbox", "log", "stats"} {
		s.Person().Run("seconder", command).Exits(0)
	}
	again("rejected")
	me.Status().Held("finding-stands")
	again("landed")
	me.Status().Held("no-review")
	me.Review().Admitted("approved")
}

func TestAReviewOrAPushSetsOffPruningOnceADay(t *testing.T) {
	t.Parallel()
	s := newSite(t, world.New(t))
	c := s.newChange(approves, false)
	s.ends(c, c.author.Review())
	s.quiet()
	const state, objects = "shop/.git/seconder/", "shop/.git/seconder/store.git/objects/"
	old := []string{state + "probe123", objects + "tmp_incoming-1", objects + "pack/tmp_pack_1", objects + "pack/pack-1.pack", "home/.cache/seconder/checkouts/other/0"}
	age := func(names ...string) {
		for _, name := range names {
			s.must(os.Chtimes(s.Path(name), time.Time{}, time.Now().Add(-15*day)))
		}
	}
	fresh := objects + "tmp_incoming-2"
	for _, name := range append(old, fresh) {
		s.Write(s.Root, world.Files{name: ""})
	}
	age(old...)
	left := func() (n int) {
		s.quiet()
		for _, name := range old {
			n += len(s.glob(name))
		}
		return n
	}
	if c.author.Review(); left() != len(old) {
		t.Fatal("a review pruned within a day of the last time")
	}
	age(state + "pruned")
	c.author.Git("commit", "-q", "--amend", "-m", "reworded")
	if c.author.Status(); left() != len(old) {
		t.Fatal("a commit or status pruned")
	}
	if s.ends(c, c.author.Review()); left() != 0 || len(s.glob(fresh)) != 1 || len(s.glob("home/.cache/seconder/checkouts/*/0")) != 1 {
		t.Fatalf("left: %v %v", s.glob(objects+"*"), s.glob("home/.cache/seconder/checkouts/*/*"))
	}
	s.Write(s.Root, world.Files{old[0]: ""})
	age(old[0], state+"pruned")
	if c.author.Push().Exits(0); left() != 0 {
		t.Fatal("a push of what was admitted did not prune")
	}
	s.finish()
}

func TestKillsInPruning(t *testing.T) {
	t.Parallel()
	s, landed := newSite(t, world.New(t)), newTally(t)
	for range 9 {
		c := s.newChange(approves, false)
		s.start(c, "waive").Wait().Exits(0)
	}
	s.quiet()
	s.collect()
	s.verify()
	const packs = "shop/.git/seconder/store.git/objects/pack"
	s.must(os.CopyFS(s.Path("packs"), os.DirFS(s.Path(packs))))
	// Pruning makes some twenty events: a folder, the new pack, and the removal of each old one.
	for n, times := 0, count(3, 50); n < times; n++ {
		s.must(errors.Join(os.RemoveAll(s.Path(packs)), os.CopyFS(s.Path(packs), os.DirFS(s.Path("packs")))))
		w, job := s.watch(), s.Process().Start("seconder", "prune")
		for w.events <= 2+n*22/times && !job.Ended() {
			w.read(time.Millisecond)
		}
		job.Signal(syscall.SIGKILL)
		w.close()
		landed.add("exit %3d with %2d packs left", job.Wait().Exits(0, 128+int(syscall.SIGKILL)).Code, len(s.glob(packs+"/*.idx")))
		s.storeIsWhole()
		s.Process().Run("seconder", "prune").Exits(0)
		if s.storeIsWhole(); len(s.glob(packs+"/*.idx")) > 8 {
			t.Fatalf("the next pruning left %v", s.glob(packs+"/*"))
		}
	}
}
