// Package load measures a real server and worker on PostgreSQL:
//
//	go test ./test/load -run '^$' -bench . -benchtime 1x -timeout 1h
package load

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"seconder/internal/clone/client"
	"seconder/internal/core/gate"
	"seconder/internal/desk/ops"
	"seconder/test/world"
)

// The clients ask for this many decisions a second in all, and meanwhile make this many submissions.
const clients, decisions, submissions = 200, 500, 1

var (
	stored = flag.Int("stored", 100_000, "how many reviews the ledger holds at the start")
	period = flag.Duration("period", 30*time.Second, "how long the load lasts")
)

func TestMain(m *testing.M) { world.Main(m) }

// BenchmarkServer runs its parts in order, since each needs the state that the last one left.
func BenchmarkServer(b *testing.B) {
	http.DefaultTransport.(*http.Transport).MaxIdleConns = 2 * clients
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 2 * clients
	f := newFleet(b)
	part := func(name string, run func(*testing.B)) {
		if !b.Run(name, func(b *testing.B) {
			if b.N > 1 {
				b.Fatal("give -benchtime 1x")
			}
			run(b)
		}) {
			b.FailNow()
		}
	}
	part("first-fetch", func(b *testing.B) {
		_, err := client.Call(b.Context(), f.first[0].client, ops.Target, ops.None{}, nil)
		check(b, err)
		b.ReportMetric(f.number("SELECT pg_database_size(current_database())")/float64(*stored), "stored-B/review")
	})
	assignments := make([]string, clients)
	part("submit", func(b *testing.B) {
		f.inTurn(b, clients, func(i int) (err error) {
			assignments[i], err = submit(b, f.first[i])
			f.first[i].pack = nil // The server has it now.
			return err
		})
	})
	part("new-worker", func(b *testing.B) {
		f.worker = f.server.Worker("--reviews", "1")
		check(b, await(b, f.first[0], assignments[0]))
	})
	part("review", func(b *testing.B) {
		before := cpu(b, f.worker)
		for i, assignment := range assignments {
			check(b, await(b, f.first[i], assignment))
		}
		b.ReportMetric((cpu(b, f.worker)-before)/(clients-1), "worker-cpu-ms/review")
		b.ReportMetric(f.number("SELECT avg(length(content)) FROM texts WHERE digest IN (SELECT body::json->>'content' FROM records WHERE kind = 'pack')"), "pack-B/review")
	})
	part("first-decision", func(b *testing.B) { f.inTurn(b, clients, func(i int) error { return decide(b, f.first[i]) }) })
	part("decisions-alone", func(b *testing.B) { f.load(b, 5*time.Second, nil) })
	part("decisions", func(b *testing.B) { f.load(b, *period, f.later) })
	part("inbox", func(b *testing.B) {
		f.inTurn(b, 20, func(i int) error {
			_, err := client.Call(b.Context(), f.first[i].client, ops.Inbox, ops.Look{}, nil)
			return err
		})
	})
	f.git("", "update-ref", "refs/heads/main", f.next)
	_, err := client.Call(b.Context(), f.first[0].client, ops.Target, ops.None{}, nil)
	check(b, err)
	part("rebased", func(b *testing.B) { f.inTurn(b, clients, func(i int) error { return decide(b, f.rebased[i]) }) })
}

func submit(b *testing.B, c change) (assignment string, err error) {
	receipt, err := client.Call(b.Context(), c.client, ops.Submit, c.proposal, c.pack)
	return receipt.Assignment, err
}

func await(b *testing.B, c change, assignment string) (err error) {
	for now := (ops.Waited{}); err == nil && !now.Done; {
		now, err = client.Call(b.Context(), c.client, ops.Progress, ops.Wait{Assignment: assignment, After: now.Seq}, nil)
	}
	return err
}

// decide expects an approval.
func decide(b *testing.B, c change) error {
	d, err := client.Call(b.Context(), c.client, ops.Decide, c.proposal, c.pack)
	if err == nil && d.State != gate.Approved {
		err = fmt.Errorf("an approved change is %s: %v", d.State, d.Reasons)
	}
	return err
}

// inTurn times calls that are made one after another.
func (f *fleet) inTurn(b *testing.B, count int, call func(int) error) {
	before, took := cpu(b, f.server.Job), make([]time.Duration, count)
	for i := range took {
		began := time.Now()
		check(b, call(i))
		took[i] = time.Since(began)
	}
	f.report(b, took, before)
}

// load sends each request when it is due, whatever came of the last, and counts its time from then.
func (f *fleet) load(b *testing.B, period time.Duration, writes []change) {
	before, began := cpu(b, f.server.Job), time.Now()
	var calls errgroup.Group
	var writing sync.WaitGroup
	writing.Go(func() {
		for i, c := range writes {
			time.Sleep(time.Until(began.Add(time.Duration(i) * time.Second / submissions)))
			calls.Go(func() error {
				assignment, err := submit(b, c)
				if err != nil {
					return err
				}
				return await(b, c, assignment)
			})
		}
	})
	took := make([]time.Duration, int(period.Seconds())*decisions)
	for i := range took {
		due := began.Add(time.Duration(i) * time.Second / decisions)
		time.Sleep(time.Until(due))
		calls.Go(func() error {
			err := decide(b, f.first[i%clients])
			took[i] = time.Since(due)
			return err
		})
	}
	writing.Wait()
	check(b, calls.Wait())
	f.report(b, took, before)
}

func (f *fleet) report(b *testing.B, took []time.Duration, cpuBefore float64) {
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric((cpu(b, f.server.Job)-cpuBefore)/float64(len(took)), "server-cpu-ms/call")
	_, peak, _ := strings.Cut(proc(b, f.server.Job, "status"), "VmHWM:")
	b.ReportMetric(sum(b, strings.Fields(peak)[:1])*1024/1e6, "peak-RSS-MB")
}

// cpu returns the milliseconds that a process and its ended children have used.
func cpu(b *testing.B, job *world.Job) float64 {
	_, fields, _ := strings.Cut(proc(b, job, "stat"), ") ")
	return 10 * sum(b, strings.Fields(fields)[11:15])
}

func proc(b *testing.B, job *world.Job, name string) string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", job.PID(), name))
	check(b, err)
	return string(text)
}

func sum(b *testing.B, numbers []string) (total float64) {
	for _, text := range numbers {
		n, err := strconv.ParseFloat(text, 64)
		check(b, err)
		total += n
	}
	return total
}
