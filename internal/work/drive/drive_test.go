package drive_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/forge"
	"seconder/internal/sys/git"
	"seconder/test/forges"
)

var flaw = record.Finding{File: "fee.go", Line: 1, Quote: "total / n", Problem: "n can be zero", Require: "guard it", Severity: record.Blocking}

func TestAnApprovedPullRequestMergesOnceItsChecksPass(t *testing.T) {
	story(t, "checks: [test]", func(r *rig) {
		r.Protect("seconder")
		n := r.open()
		r.labelled(n, true)
		r.status(n, forge.Pending)
		r.answer(record.Changes, record.Low, flaw)
		r.poll("held", gate.ChangesRequested)
		r.status(n, forge.Failed)
		r.said(n, "n can be zero")
		r.said(n, "````text\nchanges-requested")

		head := r.Push(n, forges.Files{"fee.go": "return share(total)\n"})
		r.poll("held", gate.NoReview)
		r.answer(record.Approve, record.Med)
		r.poll("held", gate.ChecksPending)
		r.labelled(n, false)
		r.status(n, forge.Passed)
		r.SetCheck(head, "test", forge.Failed)
		r.poll("held", gate.ChecksFailed)
		r.SetCheck(head, "Test", forge.Passed)
		r.Commit("main", forges.Files{"other.go": "package other\n"})
		r.poll("merged")
		r.said(n, "approved, and merged")
		r.expect(len(r.Comments(n)) == 1 && len(r.paged) == 0, "%d comments, %d pages", len(r.Comments(n)), len(r.paged))
	})
}

func TestALaterPushIsJudgedByItsContent(t *testing.T) {
	story(t, "checks: [test]", func(r *rig) {
		n := r.open()
		r.answer(record.Approve, record.Low)
		r.poll("held", gate.ChecksPending)
		r.SetCheck(r.Push(n, forges.Files{"fee.go": "return 0\n"}), "test", forge.Passed)
		r.poll("held", gate.NoReview)
		r.labelled(n, true)
		r.Close(n)

		// The same change, offered anew on another base, has its approval.
		r.Commit("main", forges.Files{"other.go": "package other\n"})
		n = r.OpenPull("author", forges.NewPull{Files: forges.Files{"fee.go": "return total / n\n"}})
		r.SetCheck(r.Head(n), "test", forge.Passed)
		r.poll("merged")
	})
}

func TestWhatIsLeftAlone(t *testing.T) {
	story(t, "", func(r *rig) {
		n := r.OpenPull("author", forges.NewPull{Draft: true, Files: forges.Files{"a.go": "a\n"}})
		r.poll("draft")
		r.Commit("side", nil)
		r.Retarget(n, "side")
		r.Ready(n)
		r.poll("ungated")
		r.Retarget(n, "main")
		outcomes, err := r.try(true)
		r.check(err)
		r.expect(slices.Contains(outcomes[0].Actions, "submit") && slices.Contains(outcomes[0].Actions, "add the label "+label), "dry run: %+v", outcomes)
		writes := slices.DeleteFunc(r.Requests(), func(request string) bool { return strings.HasPrefix(request, "GET") })
		r.expect(len(writes) == 0 && len(r.owed) == 0, "it wrote %q, and asked for %q", writes, r.owed)
	})
}

func TestOnlyAListedPersonsFreshWordOnTheHeadLiftsAHold(t *testing.T) {
	story(t, "", func(r *rig) {
		n := r.open()
		clearIt := "/seconder clear " + r.Head(n)
		r.Comment("owner", n, clearIt)
		time.Sleep(2 * time.Second)
		r.answer(record.Approve, record.High)
		r.poll("held", gate.RiskHigh)
		r.said(n, "came after your comment")
		r.expect(len(r.paged) == 1 && strings.Contains(r.Comments(n)[0].Body, clearIt), "pages: %d, comment: %s", len(r.paged), r.Comments(n)[0].Body)
		for _, ignored := range [][3]string{{"stranger", clearIt, "does not list"}, {"author", clearIt, "pull request's author"},
			{"owner", clearIt[:23], "does not name the head"}, {"owner", "/seconder waive " + r.Head(n), "a reason goes on the record"}} {
			r.Comment(ignored[0], n, ignored[1])
			r.poll("held", gate.RiskHigh)
			r.said(n, ignored[2])
		}
		id := r.Comment("owner", n, "looks fine")
		time.Sleep(2 * time.Second)
		r.EditComment(id, clearIt)
		r.poll("held", gate.RiskHigh)
		r.said(n, "was edited")

		r.Comment("author", n, "/seconder hold 0000 not today")
		r.Comment("owner", n, "\ufeff/Seconder CLEAR "+strings.ToUpper(r.Head(n)[:12])+"\r\nThanks.")
		r.poll("held", gate.PersonHold)
		before := len(r.Comments(n))
		r.poll("held", gate.PersonHold)
		r.expect(len(r.Comments(n)) == before, "an answer was repeated")
		r.Comment("owner", n, "/seconder release "+r.Head(n))
		r.poll("merged")
	})
}

func TestAForkNeedsAPerson(t *testing.T) {
	story(t, "", func(r *rig) {
		n := r.OpenPull("stranger", forges.NewPull{Fork: true, Files: forges.Files{"a.go": "a\n"}})
		r.poll("held", gate.NoReview, gate.Fork)
		r.answer(record.Approve, record.Low)
		r.poll("held", gate.Fork)
		r.Comment("owner", n, "/seconder clear "+r.Head(n))
		r.Push(n, forges.Files{"b.go": "b\n"})
		r.poll("held", gate.NoReview, gate.Fork)
		r.answer(record.Approve, record.Low)
		r.Comment("owner", n, "/seconder clear "+r.Head(n))
		r.poll("merged")
	})
}

func TestAMissingSectionHoldsQuietlyAndLiftsByItself(t *testing.T) {
	story(t, `sections: [{branches: "fix/*", heading: Root cause}]`, func(r *rig) {
		n := r.OpenPull("author", forges.NewPull{Branch: "fix/fee", Body: "## Root cause\n<!-- why -->", Files: forges.Files{"a.go": "a\n"}})
		r.poll("held", gate.MissingSection, gate.NoReview)
		time.Sleep(50 * time.Hour)
		r.poll("held", gate.MissingSection, gate.NoReview)
		r.labelled(n, false)
		r.said(n, "Root cause")
		r.expect(len(r.paged)+len(r.owed) == 0, "it paged or asked for a review")
		r.EditBody(n, "## Root cause\nA race.")
		r.poll("held", gate.NoReview)
		r.answer(record.Approve, record.Low)
		r.poll("merged")
	})
}

func TestNeitherAPauseNorAdviceMerges(t *testing.T) {
	story(t, "", func(r *rig) {
		n := r.open()
		r.atDesk(func(d *desk.Desk, _ *git.Store) {
			_, err := d.Pause(r.Context(), record.Caller{Kind: record.CallerPerson}, time.Hour, "outage")
			r.check(err)
		})
		r.poll("paused")
		r.status(n, forge.Passed)
		r.Commit("main", forges.Files{".seconder.yml": "mode: advise\ndrive: {merge: squash}\n"})
		r.answer(record.Approve, record.Low)
		r.poll("approved")
	})
}

func TestWhatTheForgeWouldMergeMustBeTheAdmittedChange(t *testing.T) {
	story(t, "", func(r *rig) {
		n := r.open()
		r.answer(record.Approve, record.Low)
		r.Stack(n)
		r.poll("held", gate.CannotMerge)
		r.Close(n)
		r.OpenPull("author", forges.NewPull{Files: forges.Files{"fee.go": "return total / n\n"}})
		r.Commit("main", forges.Files{"fee.go": "return 1\n"})
		o := r.poll("held", gate.CannotMerge)
		r.expect(strings.Contains(o.Reasons[0].Message, "conflicts"), "%+v", o)
	})
}

// meddler acts just before the drive's last look at a pull request.
type meddler struct {
	forge.Forge
	act func()
}

func (m meddler) Pull(ctx context.Context, number int) (forge.Pull, error) {
	m.act()
	return m.Forge.Pull(ctx, number)
}

func TestWhatHappensJustBeforeTheMergeWins(t *testing.T) {
	for name, act := range map[string]func(*rig, int){
		"a label": func(r *rig, n int) { r.Label("owner", n, label) },
		"a hold":  func(r *rig, n int) { r.Comment("owner", n, "/seconder hold") },
		"a push":  func(r *rig, n int) { r.Push(n, forges.Files{"b.go": "b\n"}) },
		"a base":  func(r *rig, n int) { r.Commit("side", nil); r.Retarget(n, "side") },
		"a policy": func(r *rig, _ int) {
			r.Commit("main", forges.Files{".seconder.yml": "drive: {merge: squash, checks: [test]}\n"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, "", func(r *rig) {
				n := r.open()
				r.answer(record.Approve, record.Low)
				r.wrap = func(f forge.Forge) forge.Forge { return meddler{f, func() { act(r, n) }} }
				outcomes, err := r.try(false)
				r.expect(err == nil && outcomes[0].Error == "" && !r.Merged(n), "%+v, %v", outcomes, err)
			})
		})
	}
}

// deaf makes each kind of write once without hearing that it did, like a drive that dies there.
type deaf struct {
	forge.Forge
	lost map[string]bool
}

func (d deaf) lose(kind string, err error) error {
	if err != nil || d.lost[kind] {
		return err
	}
	d.lost[kind] = true
	return errors.New("no answer")
}

func (d deaf) AddLabel(ctx context.Context, n int, name string) error {
	return d.lose("label", d.Forge.AddLabel(ctx, n, name))
}

func (d deaf) AddComment(ctx context.Context, n int, body string) (int64, error) {
	id, err := d.Forge.AddComment(ctx, n, body)
	if err = d.lose(body[:20], err); err != nil {
		return 0, err
	}
	return id, nil
}

func (d deaf) Merge(ctx context.Context, n int, head, method string) error {
	return d.lose("merge", d.Forge.Merge(ctx, n, head, method))
}

func TestARestartRepeatsNothing(t *testing.T) {
	story(t, "", func(r *rig) {
		lost := map[string]bool{}
		r.wrap = func(f forge.Forge) forge.Forge { return deaf{f, lost} }
		n := r.OpenPull("author", forges.NewPull{Files: forges.Files{"a.go": "a\n"}})
		for i := range 7 {
			if i == 3 {
				r.Comment("owner", n, "/seconder waive "+r.Head(n)+" urgent")
			}
			_, err := r.try(false)
			r.check(err)
			time.Sleep(time.Minute)
		}
		merges := slices.DeleteFunc(r.Requests(), func(request string) bool { return !strings.Contains(request, "/merge") })
		r.expect(r.Merged(n) && len(lost) == 4 && len(merges) == 1 && len(r.Comments(n)) == 3, "lost %v; %q; %+v", lost, merges, r.Comments(n))
	})
}
