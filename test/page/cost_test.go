package page_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"seconder/test/fill"
	"seconder/test/world"
)

// BenchmarkChangePage loads a change of 5,000 lines in 20 files, which has ten findings and needs a person.
func BenchmarkChangePage(b *testing.B) {
	w := world.New(b)
	author := w.Start(world.Options{})
	files, answer := world.Files{}, world.Answer{Verdict: "changes", Risk: "high", If: "rate0_9 "}
	for f := range 20 {
		var text strings.Builder
		for line := range 250 {
			fmt.Fprintf(&text, "\trate%d_%d := lookup(\"<%d>\") & mask\n", f, line, line)
		}
		files[fmt.Sprintf("rates/%02d.go", f)] = text.String()
	}
	for line := range 10 {
		answer.Findings = append(answer.Findings, world.Finding("rates/00.go", fmt.Sprintf("rate0_%d :=", line)))
	}
	link, _ := w.Person().UI(next(w, author, "Add rates", files, answer).Candidate)
	v := w.Visitor()
	v.Get(link)
	for b.Loop() {
		if p := v.Get(v.At.Path); p.Status != http.StatusOK || strings.Count(p.HTML, `class="add"`) != 5000 || strings.Count(p.HTML, "<aside") != 10 {
			b.Fatalf("status %d:\n%.3000s", p.Status, p.HTML)
		}
	}
}

// BenchmarkQueuePage loads the first page of a running seconder ui, over 100,000 reviews with 50 open threads.
func BenchmarkQueuePage(b *testing.B) {
	w := world.New(b)
	w.Start(world.Options{})
	past := fill.Clone(b, w, fill.Options{Reviews: 100_000, Open: 50})
	link, _ := w.Person().UI("--no-open")
	v, began := w.Visitor(), time.Now()
	for !strings.Contains(v.Get(link).HTML, past.Open[0]) {
		if link = v.At.Path; time.Since(began) > 10*time.Minute {
			b.Fatal("the queue never showed its oldest change")
		}
	}
	b.Logf("the first load ever took %v", time.Since(began))
	get := func(b *testing.B) {
		if p := v.Get(v.At.Path); !strings.Contains(p.HTML, past.Open[0]) {
			b.Fatalf("status %d, without the oldest change:\n%.3000s", p.Status, p.HTML)
		}
	}
	b.Run("unchanged", func(b *testing.B) {
		for b.Loop() {
			get(b)
		}
	})
	b.Run("one new record", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			w.Person().Run("seconder", "hold", past.Open[len(past.Open)-1], "--reason", "wait").Exits(0)
			b.StartTimer()
			get(b)
		}
	})
}
