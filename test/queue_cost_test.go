package test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"seconder/internal/desk/report"
	"seconder/test/fill"
	"seconder/test/world"
)

// BenchmarkQueue times the queue's rows, the inbox and the history over 100,000 reviews with 50 open threads.
func BenchmarkQueue(b *testing.B) {
	w := world.New(b)
	author, began := w.Start(world.Options{}), time.Now()
	past := fill.Clone(b, w, fill.Options{Reviews: 100_000, Open: 50})
	b.Logf("filled %d reviews in %v", past.Reviews, time.Since(began))
	queue := new(report.Queue)
	bench := func(name string, before func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				before()
				b.StartTimer()
				if rows := rowsOf(b, w, queue); len(rows) != len(past.Open) || rows[0].Failure != "" {
					b.Fatalf("want %d rows, got %+v", len(past.Open), rows)
				}
			}
		})
	}
	bench("first ever", func() {
		queue = new(report.Queue)
		_ = os.Remove(filepath.Join(w.Repo, ".git/seconder/store.git/backlog.memo")) // There is none at first.
	})
	bench("new process", func() { queue = new(report.Queue) })
	bench("unchanged", func() {})
	bench("one new record", func() { w.Person().Run("seconder", "hold", past.Open[len(past.Open)-1], "--reason", "wait").Exits(0) })
	bench("moved tip", func() {
		author.Git("update-ref", "refs/remotes/origin/main", author.Git("commit-tree", "-p", "origin/main", "-m", "more", "origin/main^{tree}"))
	})
	b.Run("inbox of an agent", func(b *testing.B) {
		for b.Loop() {
			author.Run("seconder", "inbox").Exits(0)
		}
	})
	for name, query := range map[string]string{"newest": "", "common words": "refund currency", "one match": "(change 7)", "no match": "zebra"} {
		b.Run("history "+name, func(b *testing.B) {
			for b.Loop() {
				historyOf(b, w, query, 0, 50)
			}
		})
	}
}
