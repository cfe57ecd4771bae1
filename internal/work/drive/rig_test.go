package drive_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/forge"
	"seconder/internal/sys/git"
	"seconder/internal/work/drive"
	"seconder/test/forges"
)

const label = "hold-for-review"

// rig is a fake GitHub, a real ledger and real git. The test plays the reviewer.
type rig struct {
	testing.TB
	*forges.GitHub
	dir    string
	mirror *git.Repo
	// owed are the assignments that wait for answer, and paged the decisions that were put to the pager.
	owed  []string
	paged []gate.Decision
	// unaskable is what asking for a review fails with.
	unaskable error
	// wrap can come between the drive and the forge.
	wrap func(forge.Forge) forge.Forge
}

// story runs a test under a fake clock, with the given keys of the policy's drive.
func story(t *testing.T, keys string, test func(r *rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(newRig(t, "drive: {merge: squash, people: [owner, author], "+keys+"}\n")) })
}

func newRig(t testing.TB, policy string) *rig {
	r := &rig{TB: t, GitHub: forges.NewGitHub(t), dir: t.TempDir(), wrap: func(f forge.Forge) forge.Forge { return f }}
	r.Commit("main", forges.Files{".seconder.yml": policy})
	var err error
	r.mirror, err = git.OpenMirror(filepath.Join(r.dir, "mirror.git"), "sha1")
	r.check(err)
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) expect(ok bool, format string, args ...any) {
	r.Helper()
	if !ok {
		r.Fatalf(format, args...)
	}
}

func (r *rig) atDesk(work func(*desk.Desk, *git.Store)) {
	store, err := r.mirror.OpenStore(filepath.Join(r.dir, "store.git"), true)
	r.check(err)
	defer store.Close()
	d, err := desk.Open(r.Context(), filepath.Join(r.dir, "ledger.db"), store, desk.Create)
	r.check(err)
	defer d.Close()
	work(d, store)
}

func (r *rig) Tips(ctx context.Context, _ []string) (map[string]string, string, error) {
	tips, err := r.mirror.Mirror(ctx, r.CloneURL())
	return tips, "refs/heads/main", err
}

func (r *rig) FetchPull(ctx context.Context, number int) error {
	return r.mirror.FetchObjects(ctx, r.CloneURL(), drive.PullRef(number))
}

func (r *rig) Review(_ context.Context, assignment string) error {
	if !slices.Contains(r.owed, assignment) {
		r.owed = append(r.owed, assignment)
	}
	return r.unaskable
}

func (r *rig) Page(_ context.Context, d gate.Decision) error {
	r.paged = append(r.paged, d)
	return nil
}

// try polls as a drive that has just been started, with nothing in memory.
func (r *rig) try(dryRun bool) (outcomes []drive.Outcome, err error) {
	r.atDesk(func(d *desk.Desk, store *git.Store) {
		outcomes, err = (&drive.Drive{Forge: r.wrap(r.Forge()), Site: r, Desk: d, Store: store, DryRun: dryRun}).Poll(r.Context())
	})
	return outcomes, err
}

// poll checks the first pull request's state, and that exactly these rules hold it.
func (r *rig) poll(state string, rules ...gate.Rule) drive.Outcome {
	r.Helper()
	outcomes, err := r.try(false)
	r.check(err)
	r.expect(len(outcomes) > 0, "no pull request is open")
	o := outcomes[0]
	var got []gate.Rule
	for _, reason := range o.Reasons {
		got = append(got, reason.Rule)
	}
	r.expect(o.Error == "" && o.State == state && slices.Equal(got, rules), "wanted %s %v, got %+v", state, rules, o)
	r.expect(r.Merged(o.Number) == (state == "merged"), "it is %s, and the forge disagrees", state)
	return o
}

// answer gives each review that is owed a verdict, or with none an empty reply.
func (r *rig) answer(verdict record.Outcome, risk record.Risk, findings ...record.Finding) {
	r.Helper()
	r.expect(len(r.owed) > 0, "no review is owed")
	r.atDesk(func(d *desk.Desk, _ *git.Store) {
		for _, assignment := range r.owed {
			offer := desk.ClaimRequest{Assignment: assignment, Reviewers: []record.Reviewer{{Name: "rev", Vendor: "acme"}}}
			for {
				round, err := d.Claim(r.Context(), offer)
				if r.check(err); round == nil {
					break
				}
				task := round.Tasks[0]
				reply, _ := json.Marshal(map[string]any{"token": task.Request.Token, "verdict": verdict, "risk": risk, "risk_reason": "as told",
					"summary": "Ask @everyone ``` <!-- at https://example.com", "files_read": task.Request.Part.Paths(), "findings": append([]record.Finding{}, findings...)})
				if verdict == "" {
					reply = nil
				}
				_, err = d.Complete(r.Context(), task, record.Run{Reply: string(reply)})
				r.check(err)
			}
		}
	})
	r.owed = nil
}

// open makes a pull request and has the drive submit it.
func (r *rig) open() int {
	r.Helper()
	n := r.OpenPull("author", forges.NewPull{Files: forges.Files{"fee.go": "return total / n\n"}})
	r.poll("held", gate.NoReview)
	return n
}

func (r *rig) labelled(n int, want bool) {
	r.Helper()
	r.expect(slices.Contains(r.Labels(n), label) == want, "labels: %q", r.Labels(n))
}

func (r *rig) status(n int, want forge.Result) {
	r.Helper()
	got := r.Status(r.Head(n), drive.Context)
	r.expect(got.Result == want, "status: %+v", got)
}

// said checks the drive's newest comment.
func (r *rig) said(n int, text string) {
	r.Helper()
	comments := r.Comments(n)
	last := comments[len(comments)-1]
	r.expect(strings.HasPrefix(last.Body, "<!-- seconder") && strings.Contains(last.Body, text), "the last comment lacks %q:\n%s", text, last.Body)
}
