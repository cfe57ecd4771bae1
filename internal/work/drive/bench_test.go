package drive_test

import (
	"context"
	"fmt"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/forge"
	"seconder/test/forges"
)

// unpaced writes straight to the fake. The adapter's second between writes would only slow the set-up.
type unpaced struct {
	forge.Forge
	fake *forges.GitHub
}

func (unpaced) EditComment(context.Context, int64, string) error { return nil }

func (unpaced) SetStatus(context.Context, string, forge.Check) error { return nil }

func (u unpaced) AddLabel(_ context.Context, n int, name string) error {
	u.fake.Label(forges.DriveUser, n, name)
	return nil
}

func (u unpaced) RemoveLabel(_ context.Context, n int, name string) error {
	u.fake.Unlabel(forges.DriveUser, n, name)
	return nil
}

func (u unpaced) AddComment(_ context.Context, n int, body string) (int64, error) {
	return u.fake.Comment(forges.DriveUser, n, body), nil
}

// Half of the pull requests wait for their checks, and half for a person. Each poll is a new drive's.
func BenchmarkAPollOf200UnchangedPullRequests(b *testing.B) {
	r := newRig(b, "drive: {merge: squash, checks: [test]}\n")
	direct := r.wrap
	r.wrap = func(f forge.Forge) forge.Forge { return unpaced{f, r.GitHub} }
	poll := func() {
		outcomes, err := r.try(false)
		r.check(err)
		for _, o := range outcomes {
			r.expect(o.Error == "" && o.State == "held", "%+v", o)
		}
	}
	for half, risk := range []record.Risk{record.Low, record.High} {
		for i := range 100 {
			r.OpenPull("author", forges.NewPull{Files: forges.Files{fmt.Sprintf("f%d-%d.go", half, i): fmt.Sprintln("package f", half, i)}})
		}
		poll()
		r.answer(record.Approve, risk)
	}
	poll()
	poll()
	r.wrap = direct
	spent, sent := r.Spent(), len(r.Requests())
	for b.Loop() {
		poll()
	}
	b.ReportMetric(float64(r.Spent()-spent)/float64(b.N), "of-rate-limit/op")
	b.ReportMetric(float64(len(r.Requests())-sent)/float64(b.N), "requests/op")
	r.expect(r.Spent()-spent <= 10*b.N, "a poll spent more than 10 requests")
}
