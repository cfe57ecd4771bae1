package test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/audit"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
	"seconder/test/world"
)

// longHistory writes landings for git fast-import, a third each merged, squashed and rebased.
// Each is two commits that edit rates.go and add a file, reviewed three landings before it lands.
type longHistory struct {
	script strings.Builder
	marks  int
	// tips holds main's marks, and rates the content of rates.go there.
	tips  []string
	rates [][]int
}

func ratesFile(rates []int) string {
	var text strings.Builder
	for i, rate := range rates {
		fmt.Fprintf(&text, "func Rate%d() int {\n\tcheck()\n\tlock()\n\tdefer unlock()\n\treturn %d\n}\n\n", i, rate)
	}
	return text.String()
}

func (h *longHistory) commit(ref, message string, files world.Files, parents ...string) string {
	h.marks++
	fmt.Fprintf(&h.script, "commit %s\nmark :%d\ncommitter T <t@example.invalid> %d +0000\ndata %d\n%s\nfrom %s\n",
		ref, h.marks, time.Now().Unix()+int64(h.marks), len(message), message, parents[0])
	for _, parent := range parents[1:] {
		fmt.Fprintf(&h.script, "merge %s\n", parent)
	}
	for name, text := range files {
		fmt.Fprintf(&h.script, "M 644 inline %s\ndata %d\n%s\n", name, len(text), text)
	}
	return fmt.Sprint(":", h.marks)
}

func (h *longHistory) land(n int) {
	edited := func(at int) []int {
		rates := slices.Clone(h.rates[at])
		rates[n%len(rates)] = n + 1
		return rates
	}
	name, text := fmt.Sprintf("fees/%d/fee%d.go", n/50, n), fmt.Sprintf("package fees\n\nconst fee%d = %d\n", n, n)
	work := func(ref string, at int) string {
		first := h.commit(ref, fmt.Sprint("Add fee ", n), world.Files{name: text}, h.tips[at])
		return h.commit(ref, fmt.Sprint("Set rate ", n), world.Files{"rates.go": ratesFile(edited(at))}, first)
	}
	fork := max(0, n-3)
	fmt.Fprintf(&h.script, "reset refs/forks/%05d\nfrom %s\n", n, h.tips[fork])
	head, both := work(fmt.Sprintf("refs/works/%05d", n), fork), world.Files{name: text, "rates.go": ratesFile(edited(n))}
	switch n % 3 {
	case 0:
		head = h.commit("refs/heads/long", fmt.Sprint("Merge ", n), both, h.tips[n], head)
	case 1:
		head = h.commit("refs/heads/long", fmt.Sprint("Squash ", n), both, h.tips[n])
	default:
		head = work("refs/heads/long", n)
	}
	h.tips, h.rates = append(h.tips, head), append(h.rates, edited(n))
}

// landMany publishes such a history, with an approval in the ledger for each landing but the skipped ones.
func landMany(t testing.TB, count int, skipped ...int) *world.Actor {
	w, rates := world.New(t), make([]int, 40)
	w.Start(world.Options{Files: world.Files{"rates.go": ratesFile(rates)}})
	h := &longHistory{tips: []string{w.Tip()}, rates: [][]int{rates}}
	for n := range count {
		h.land(n)
	}
	importer := w.Process()
	importer.Stdin = h.script.String()
	importer.Git("fast-import", "--quiet")
	list := func(refs string) []string {
		return strings.Fields(w.Process().Git("for-each-ref", "--format=%(objectname)", refs))
	}
	forks, heads := list("refs/forks"), list("refs/works")

	ctx, state := context.Background(), filepath.Join(w.Repo, ".git", "seconder")
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	repo, err := git.Open(ctx, w.Repo)
	check(err)
	store, err := repo.OpenStore(filepath.Join(state, "store.git"), false)
	check(err)
	defer store.Close()
	book, err := ledger.Open(ctx, filepath.Join(state, "ledger.db"), ledger.Write)
	check(err)
	defer book.Close()
	for n := range count {
		if slices.Contains(skipped, n) {
			continue
		}
		p := record.Proposal{Target: "refs/heads/main", Tip: forks[n], PolicyCommit: forks[n], Head: heads[n]}
		change, err := facts.Resolve(ctx, store, p)
		check(err)
		lines, err := change.Lines(ctx, false)
		check(err)
		meta := func(kind string) record.Meta { return record.Meta{ID: fmt.Sprint(kind, n), At: time.Now()} }
		c := &record.Candidate{Meta: meta("c"), Thread: fmt.Sprint("w", n), Proposal: p, Span: change.Span, Message: change.Message(), Sketch: lines.Sketch()}
		r := &record.Review{Meta: meta("r"), Thread: c.Thread, Candidate: c.ID, Round: c.ID, Parts: 1, Reviewer: "rev", Outcome: record.Approve, Risk: record.Low}
		check(book.Append(ctx, ledger.Guard{}, ledger.Entry{Record: c, Keys: keys.OfCandidate(c)},
			ledger.Entry{Record: r, Keys: []ledger.Key{keys.Thread(c.Thread)}}))
	}
	w.Process().In(w.Remote).Git("fetch", "-q", w.Repo, "long:main")
	return w.Process()
}

func TestAuditFindsEachLanding(t *testing.T) {
	t.Parallel()
	var report audit.Report
	landMany(t, 30, 9, 19).Run("seconder", "audit", "--json").Exits(3).JSON(&report)
	if len(report.Landings) != 30 || report.Skipped != 2 {
		t.Fatalf("want 30 landings of which 2 skipped, got %d and %d", len(report.Landings), report.Skipped)
	}
	for n, l := range report.Landings {
		state, candidate := gate.Approved, fmt.Sprint("c", n)
		if n == 9 || n == 19 {
			state, candidate = audit.Unreviewed, ""
		}
		if l.State != state || l.Candidate != candidate || len(l.Commits) != []int{3, 1, 2}[n%3] {
			t.Errorf("landing %d should be %s as %q, and is %+v", n, state, candidate, l)
		}
	}
}

// BenchmarkAudit times the audit of histories in which every landing edits one shared file.
func BenchmarkAudit(b *testing.B) {
	for _, count := range []int{250, 500, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			auditor := landMany(b, count)
			auditor.Git("fetch", "-q")
			m := &meter{b: b, author: auditor}
			for b.Loop() {
				if want := fmt.Sprintf(": %d approved.", count); !strings.Contains(m.run("audit"), want) {
					b.Fatalf("want %q", want)
				}
			}
			m.report("audit")
		})
	}
}
