package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"seconder/internal/desk/stats"
	"seconder/test/fill"
	"seconder/test/world"
)

func statsOf(t testing.TB, w *world.World, since string) (s stats.Stats) {
	if err := json.Unmarshal([]byte(w.Process().Run("seconder", "stats", "--json", "--since", since).Exits(0).Stdout), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestStatsOfALongPast(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.Start(world.Options{})
	past := fill.Clone(t, w, fill.Options{Reviews: 1500, Open: 12})
	all := statsOf(t, w, "all")
	if all.Landed.Total != past.Landed || all.NotLanded != len(past.Open) || all.Rounds+all.Failures.Total != past.Reviews ||
		all.Landed.Unapproved != 0 || all.Landed.Waived != all.Exceptions.PersonWaivers {
		all.Series = nil
		t.Errorf("got %+v for %+v", all, past)
	}
	// A scan that stops early must find for its weeks what the whole one does.
	weeks := all.Series[len(all.Series)-20:]
	late := statsOf(t, w, weeks[0].Start.Format("2006-01-02"))
	if len(late.Series) != len(weeks) {
		t.Fatalf("got %d weeks", len(late.Series))
	}
	for i, week := range weeks {
		if late.Series[i] != week {
			t.Errorf("got %+v, want %+v", late.Series[i], week)
		}
	}
}

// BenchmarkStats runs the command over 100,000 reviews. Its first run also finds out which threads have landed.
func BenchmarkStats(b *testing.B) {
	w := world.New(b)
	w.Start(world.Options{})
	fill.Clone(b, w, fill.Options{Reviews: 100_000, Open: 50})
	b.Run("first ever", func(b *testing.B) { statsOf(b, w, "30d") })
	for _, since := range []string{"30d", "all"} {
		b.Run(since, func(b *testing.B) {
			for b.Loop() {
				cmd := w.Process().Command("seconder", "stats", "--since", since)
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestTheMemoChangesNoFigure(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	fill.Clone(t, w, fill.Options{Reviews: 60})
	author.Git("sparse-checkout", "set")
	author.Git("switch", "-qc", "fee", "origin/main")
	author.Commit(world.Files{"fee.go": "package fee\n"})
	author.Review().Admitted("approved")
	before := statsOf(t, w, "all")

	// It lands inside a larger commit, and is reverted before anyone looks again.
	author.Git("switch", "-q", "--detach", "origin/main")
	author.Commit(world.Files{"fee.go": "package fee\n", "tax.go": "package tax\n"})
	author.Git("revert", "--no-edit", "HEAD")
	author.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	remembered := statsOf(t, w, "all")
	if err := os.Remove(filepath.Join(w.Repo, ".git/seconder/store.git/backlog.memo")); err != nil {
		t.Fatal(err)
	}
	if fresh := statsOf(t, w, "all"); remembered.Landed != fresh.Landed || fresh.Landed.Total != before.Landed.Total+1 {
		t.Errorf("landed were %+v, and are %+v with the memo and %+v without", before.Landed, remembered.Landed, fresh.Landed)
	}
}
