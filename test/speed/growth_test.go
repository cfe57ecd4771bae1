package speed

import (
	"fmt"
	"testing"
	"time"

	"seconder/test/fill"
)

// load is what one command takes at one size.
type load struct {
	cost
	megabytes float64
}

func (s *scene) load(command string) load {
	return load{s.measure(runs/4, func() time.Duration { return s.time("seconder", command) }), s.megabytes("seconder", command)}
}

// sized holds each row's figures at the usual size, and then at ten times that.
type sized struct {
	names []string
	loads map[string][]load
}

func (t *sized) add(name string, l load) {
	if t.loads[name] == nil {
		t.names = append(t.names, name)
	}
	t.loads[name] = append(t.loads[name], l)
}

// BenchmarkGrowth prints how time and memory grow when the patch, the ledger or the open threads are ten times as large.
func BenchmarkGrowth(b *testing.B) {
	install(b)
	var table sized
	for b.Loop() {
		table = sized{loads: map[string][]load{}}
		for _, times := range []int{1, 10} {
			s := small(b, spread(10*times))
			table.add("10 files: `review`", load{cost: s.measure(runs/4, func() time.Duration { s.land(); return s.review() })})
			table.add("10 files: `status`", s.load("status"))
			s.rebase()
			table.add("10 files: `status` after a rebase", s.load("status"))

			s = large(b, fill.Options{Reviews: 10_000 * times, Open: 50})
			s.review()
			table.add("10,000 reviews: `status`", s.load("status"))
			s.paths = []string{fill.Path(0)}
			s.review()
			table.add("10,000 reviews: `status` of the busiest file", s.load("status"))

			s = large(b, fill.Options{Reviews: 10_000, Open: 50 * times})
			s.review()
			table.add("50 open threads: `status`", s.load("status"))
			table.add("50 open threads: `inbox`", s.load("inbox"))
		}
	}
	fmt.Println("\n| Usual size | Units | At ten times | MB | At ten times |\n|---|---|---|---|---|")
	for _, name := range table.names {
		usual, tenfold, memory := table.loads[name][0], table.loads[name][1], " | "
		if usual.megabytes > 0 {
			memory = fmt.Sprintf("%.1f | %.1f", usual.megabytes, tenfold.megabytes)
		}
		fmt.Printf("| %s | %.1f | %.1f | %s |\n", name, usual.units(), tenfold.units(), memory)
	}
}
