package test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/test/world"
)

// BenchmarkVerdict times from the start of a seat's verdict command to the exit of the author's waiting review.
func BenchmarkVerdict(b *testing.B) {
	w := world.New(b)
	author, seat := w.Start(world.Options{Policy: `review: {by: ["role:reviewer"]}`}), w.Agent("codex", "reviewer")
	if out, err := seat.Command("seconder", "seat", "join", "--role", "reviewer").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	var costs []time.Duration
	for b.Loop() {
		edit(author, len(costs))
		var said bytes.Buffer
		waiting := author.Command("seconder", "review")
		waiting.Stdout, waiting.Stderr = &said, &said
		if err := waiting.Start(); err != nil {
			b.Fatal(err)
		}
		var inbox struct {
			Items []struct {
				Candidate string
				PatchID   string `json:"patch_id"`
			}
		}
		seat.Run("seconder", "inbox", "--wait", "--json").JSON(&inbox)
		verdict := seat.Command("seconder", "verdict", inbox.Items[0].Candidate, "--patch-id", inbox.Items[0].PatchID, "--reply", "-")
		verdict.Stdin = strings.NewReader("approve\nRisk: low")
		began := time.Now()
		if out, err := verdict.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		if err := waiting.Wait(); err != nil {
			b.Fatalf("%v\n%s", err, &said)
		}
		costs = append(costs, time.Since(began))
	}
	slices.Sort(costs)
	b.ReportMetric(float64(costs[len(costs)/2]), "ns/op")
	b.ReportMetric(float64(costs[len(costs)-1]), "ns/worst")
}
