package test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/git"
	"seconder/test/world"
)

const goHeader = "package shop\n\nimport (\n\t\"context\"\n\t\"fmt\"\n)\n"

// goFunction returns a function that shares its error checks with every other, and no other line.
func goFunction(name string) string {
	return strings.ReplaceAll(`
// NAME applies its regional rate to an order.
func NAME(ctx context.Context, order Order) error {
	ctx, span := tracer.Start(ctx, "NAME")
	defer finishNAME(span)
	attemptsAtNAME.Add(1)
	rate, err := rates.ForNAME(ctx, order.Region)
	if err != nil {
		return err
	}
	order.AfterNAME = order.Total / rate
	order.History = append(order.History, stepNAME)
	if err := journal.Record(ctx, eventNAME, order.ID); err != nil {
		return err
	}
	notifyAfterNAME(order.Customer)
	fmt.Println("finished NAME for", order.ID)
	return nil
}
`, "NAME", name)
}

// branchShape is a way in which a branch grows.
type branchShape struct {
	name string
	// ownFiles gives each commit a new file. Otherwise all append to one.
	ownFiles bool
	// rebased moves the target by an edit to the top of that one file, after the reviews.
	rebased bool
}

var branchShapes = []branchShape{{name: "one file"}, {name: "own files", ownFiles: true}, {name: "rebased", rebased: true}}

// build returns the author of a branch whose commits were each reviewed, and none pushed.
func (shape branchShape) build(t testing.TB, commits int) *world.Actor {
	w := world.New(t)
	start := goHeader + goFunction("Start")
	author := w.Start(world.Options{Files: world.Files{"order.go": start}})
	text := start
	for i := range commits {
		function := goFunction(fmt.Sprint("Step", i))
		text += function
		if shape.ownFiles {
			author.Commit(world.Files{fmt.Sprintf("step%d.go", i): goHeader + function})
		} else {
			author.Commit(world.Files{"order.go": text})
		}
		author.Review().Admitted("approved")
	}
	if shape.rebased {
		w.Upstream(world.Files{"order.go": "// Package shop sells things.\n" + start})
		author.Rebase()
	}
	author.Status().Admitted("approved")
	return author
}

func TestGitProcessesGrowNoFasterThanAReviewedBranch(t *testing.T) {
	t.Parallel()
	for _, shape := range branchShapes {
		t.Run(shape.name, func(t *testing.T) {
			t.Parallel()
			const few, many = 4, 16
			short := gitProcesses(t, shape.build(t, few), "seconder", "status")
			long := gitProcesses(t, shape.build(t, many), "seconder", "status")
			// The first commit can cost less than the others, so the growth is that of the commits after it.
			if most := short * (many - 1) / (few - 1); long > most {
				t.Errorf("status starts %d git processes at %d commits and %d at %d, where linear growth allows %d", short, few, long, many, most)
			}
		})
	}
}

// compareStatus reports the median time and the git processes of status in two clones, and the ratio of the times.
// The clones take turns, so that a busy machine slows both.
func compareStatus(b *testing.B, small, large *world.Actor) {
	lesser, greater := meter{b: b, author: small}, meter{b: b, author: large}
	for b.Loop() {
		lesser.run("status")
		greater.run("status")
	}
	milliseconds := func(m meter) float64 {
		return float64(slices.Sorted(slices.Values(m.costs))[len(m.costs)/2]) / float64(time.Millisecond)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(lesser), "ms/small")
	b.ReportMetric(milliseconds(greater), "ms/large")
	b.ReportMetric(milliseconds(greater)/milliseconds(lesser), "ratio")
	b.ReportMetric(float64(gitProcesses(b, small, "seconder", "status")), "gits/small")
	b.ReportMetric(float64(gitProcesses(b, large, "seconder", "status")), "gits/large")
}

// BenchmarkReviewedBranch compares status at 5 reviewed commits and at 50. The goal is a ratio of at most 12.
func BenchmarkReviewedBranch(b *testing.B) {
	for _, shape := range branchShapes {
		b.Run(shape.name, func(b *testing.B) { compareStatus(b, shape.build(b, 5), shape.build(b, 50)) })
	}
}

// BenchmarkObjectionsElsewhere compares status with no open objection and with 1,000 to other files. The goal is a ratio of at most 2.
func BenchmarkObjectionsElsewhere(b *testing.B) {
	compareStatus(b, approvedAmongObjections(b, 0), approvedAmongObjections(b, 1000))
}

// approvedAmongObjections returns the author of an approved change, in a clone where their other changes are held.
func approvedAmongObjections(b *testing.B, objections int) *world.Actor {
	w := world.New(b)
	author := w.Start(world.Options{})
	o := openObjector(b, w)
	for i, head := range commitElsewhere(w, objections) {
		o.object(i, head)
	}
	author.Commit(world.Files{"fee.go": goHeader + goFunction("Fee")})
	author.Review().Admitted("approved")
	return author
}

// commitElsewhere makes branches that each add a file to main, and returns their commits.
func commitElsewhere(w *world.World, count int) []string {
	var stream strings.Builder
	for i := range count {
		text := goHeader + goFunction(fmt.Sprint("Other", i))
		fmt.Fprintf(&stream, "commit refs/heads/other-%d\nmark :1\ncommitter Test <test@example.invalid> now\n", i)
		fmt.Fprintf(&stream, "data 7\nAdd it\nfrom refs/remotes/origin/main\n")
		fmt.Fprintf(&stream, "M 100644 inline other%d.go\ndata %d\n%s\nget-mark :1\n", i, len(text), text)
	}
	importer := w.Process()
	importer.Stdin = stream.String()
	return strings.Fields(importer.Git("fast-import", "--quiet", "--date-format=now"))
}

// objector has changes held at a clone's desk, in this process.
type objector struct {
	b    *testing.B
	desk *desk.Desk
	tip  string
}

func openObjector(b *testing.B, w *world.World) objector {
	o := objector{b: b, tip: w.Tip()}
	state := filepath.Join(w.Repo, ".git", "seconder")
	repo, err := git.Open(b.Context(), w.Repo)
	o.check(err)
	store, err := repo.OpenStore(filepath.Join(state, "store.git"), true)
	o.check(err)
	b.Cleanup(func() { store.Close() })
	o.desk, err = desk.Open(b.Context(), filepath.Join(state, "ledger.db"), store, desk.Write)
	o.check(err)
	b.Cleanup(func() { o.desk.Close() })
	return o
}

// object has the nth change rejected, rated high or held by a person, in turn.
func (o objector) object(n int, head string) {
	p := record.Proposal{Target: "refs/heads/main", Tip: o.tip, PolicyCommit: o.tip, Head: head, Branch: fmt.Sprint("refs/heads/other-", n)}
	file := fmt.Sprintf("other%d.go", n)
	var rule string
	switch n % 3 {
	case 0:
		rule = "changes-requested"
		finding := world.Finding(file, fmt.Sprintf("order.AfterOther%d = order.Total / rate", n))
		o.review(p, deskReply{Verdict: "changes", Risk: "low", FilesRead: []string{file}, Findings: []record.Finding{finding}})
	case 1:
		rule = "risk-high"
		o.review(p, deskReply{Verdict: "approve", Risk: "high", FilesRead: []string{file}})
	case 2:
		rule = "person-hold"
		o.hold(p)
	}
	decision, err := o.desk.Decide(o.b.Context(), p)
	o.check(err)
	for _, reason := range decision.Reasons {
		if string(reason.Rule) == rule {
			return
		}
	}
	o.b.Fatalf("%s is not held by %s, but by %v", p.Branch, rule, decision.Reasons)
}

// deskReply is what a reviewer prints.
type deskReply struct {
	Token     string           `json:"token"`
	Verdict   string           `json:"verdict"`
	Risk      string           `json:"risk"`
	FilesRead []string         `json:"files_read"`
	Findings  []record.Finding `json:"findings,omitempty"`
}

// review does a runner's work, with the reply at hand.
func (o objector) review(p record.Proposal, reply deskReply) {
	ctx := o.b.Context()
	author := record.Caller{Kind: record.CallerAgent, Agent: "claude", Vendor: "anthropic", Session: "author"}
	receipt, err := o.desk.Submit(ctx, author, p)
	o.check(err)
	offer := desk.ClaimRequest{Assignment: receipt.Assignment, Reviewers: []record.Reviewer{{Name: "rev", Vendor: "acme"}}}
	round, err := o.desk.Claim(ctx, offer)
	o.check(err)
	reply.Token = round.Tasks[0].Request.Token
	text, err := json.Marshal(reply)
	o.check(err)
	_, err = o.desk.Complete(ctx, round.Tasks[0], record.Run{Reply: string(text)})
	o.check(err)
	// A claim that finds nothing owed closes the assignment.
	_, err = o.desk.Claim(ctx, offer)
	o.check(err)
}

func (o objector) hold(p record.Proposal) {
	person := record.Caller{Kind: record.CallerPerson, User: "owner"}
	_, err := o.desk.Act(o.b.Context(), person, desk.Act{Kind: record.Hold, Proposal: p, Reason: "after the sale"})
	o.check(err)
}

func (o objector) check(err error) {
	o.b.Helper()
	if err != nil {
		o.b.Fatal(err)
	}
}
