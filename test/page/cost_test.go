package page_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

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
