package speed

import (
	"fmt"
	"testing"
	"time"

	"seconder/test/fill"
)

const runs = 41

// column is one repository's figures.
type column struct {
	status, rebased, hooks, review, first, beforeTool cost
	memory, rebasedMemory, linkedMemory               float64
}

func (s *scene) column(p program) (c column) {
	c.first = s.measure(1, s.review)
	c.status, c.memory = s.measure(runs, s.status), s.megabytes(p.installed, "status")
	c.linkedMemory = s.megabytes(p.linked, "status")
	s.rebase()
	c.rebased, c.rebasedMemory = s.measure(runs, s.status), s.megabytes(p.installed, "status")
	c.review = s.measure(runs/2, func() time.Duration {
		s.land()
		return s.review()
	})
	c.hooks = s.measure(runs, s.hooks)
	c.beforeTool = s.measure(runs, s.beforeTool)
	return c
}

// BenchmarkTable prints what the commands cost in a small and in a large repository.
func BenchmarkTable(b *testing.B) {
	p := install(b)
	var s, l column
	for b.Loop() {
		s = small(b, spread(10)).column(p)
		l = large(b, fill.Options{Reviews: 100_000, Open: 50}).column(p)
	}
	fmt.Println("\n| Units | small | large | Goal, small |\n|---|---|---|---|")
	row := func(name string, small, large cost, goal string) {
		fmt.Printf("| %s | %.1f | %.1f | %s |\n", name, small.units(), large.units(), goal)
	}
	row("`status`, approved", s.status, l.status, "14")
	row("`status` after a clean rebase", s.rebased, l.rebased, "25")
	row("All hooks of one commit, with the commit gate off", s.hooks, l.hooks, "22")
	row("`review`, with a pooled checkout", s.review, l.review, "70, and 150 with the scan for secrets")
	row("The first `review`, which makes the checkout", s.first, l.first, "")
	row("An agent's before-tool hook, on an unrelated command", s.beforeTool, l.beforeTool, "")
	fmt.Printf("| Memory of `status`, in MB | %.1f | %.1f | 25 |\n", s.memory, l.memory)
	fmt.Printf("| The same after the rebase | %.1f | %.1f | 25 |\n", s.rebasedMemory, l.rebasedMemory)
	fmt.Printf("| The same before it, with a program fresh from the linker | %.1f | %.1f | 25 |\n", s.linkedMemory, l.linkedMemory)
	fmt.Printf("| One unit | %v | %v | |\n", s.status.unit.Round(10*time.Microsecond), l.status.unit.Round(10*time.Microsecond))
}
