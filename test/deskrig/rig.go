// Package deskrig gives a test a desk in its own process, on a real git repository and a real SQLite
// ledger. The test plays the author and the reviewer. Any step that fails ends the test.
//
//	r := deskrig.New(t, "")
//	r.Branch("fee")
//	r.Commit("Add the fee", deskrig.Files{"fee.go": "return total / n\n"})
//	r.Review(r.Propose(), deskrig.Approve)
//	r.Expect(r.Propose(), gate.Approved)
package deskrig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/report"
	"seconder/internal/sys/git"
)

// Target is the branch that changes land on.
const Target = "refs/heads/main"

// Agent returns an agent's session as a caller.
func Agent(name, vendor, session string) record.Caller {
	return record.Caller{Kind: record.CallerAgent, User: "dev", Agent: name, Vendor: vendor, Session: session, Seen: "the test says so"}
}

// Person returns a person at a terminal as a caller.
func Person(name string) record.Caller { return record.Caller{Kind: record.CallerPerson, User: name} }

// Files has files' contents by their paths. An empty content deletes the file.
type Files map[string]string

// Rig is one repository with its desk. It is for one goroutine.
type Rig struct {
	T testing.TB
	// Dir is the repository's working tree.
	Dir   string
	Store *git.Store
	Desk  *desk.Desk
	// Author is who submits, and Reviewer is who gives verdicts. A test may replace either.
	Author   record.Caller
	Reviewer record.Reviewer

	home string
}

// New returns a rig whose main branch is checked out and is the recorded target. It has one commit,
// with a README and, unless rules is empty, the policy file.
func New(t testing.TB, rules string) *Rig {
	t.Helper()
	home := t.TempDir()
	r := &Rig{
		T: t, Dir: filepath.Join(home, "work"), home: home,
		Author:   Agent("claude", "anthropic", "author"),
		Reviewer: record.Reviewer{Name: "rev", Vendor: "acme"},
	}
	r.Check(os.Mkdir(r.Dir, 0o700))
	r.Git("init", "--quiet", "--initial-branch=main", "--template=")
	first := r.Commit("Start", Files{"README.md": "# Shop\n", policy.File: rules})

	repo, err := git.Open(t.Context(), r.Dir)
	r.Check(err)
	r.Store, err = repo.OpenStore(filepath.Join(home, "store.git"), true)
	r.Check(err)
	t.Cleanup(func() { r.Check(r.Store.Close()) })
	r.Desk, err = desk.Open(t.Context(), filepath.Join(home, "ledger.db"), r.Store, desk.Create)
	r.Check(err)
	t.Cleanup(func() { r.Check(r.Desk.Close()) })

	target := record.Target{Remote: "origin", Branch: Target, Baseline: first, Published: true}
	_, err = r.Desk.SetTarget(t.Context(), Person("owner"), target)
	r.Check(err)
	return r
}

// Check ends the test if there is an error.
func (r *Rig) Check(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Git runs git in the working tree, with none of the user's configuration, and returns its trimmed output.
func (r *Rig) Git(args ...string) string {
	r.T.Helper()
	cmd := exec.CommandContext(r.T.Context(), "git", append([]string{"-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.T.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Branch starts a branch at the target's tip, and checks it out.
func (r *Rig) Branch(name string) {
	r.T.Helper()
	r.Git("switch", "--quiet", "--create", name, Target)
}

// Commit commits files on the branch that is checked out, and returns the commit's id.
func (r *Rig) Commit(message string, files Files) string {
	r.T.Helper()
	for name, content := range files {
		path := filepath.Join(r.Dir, name)
		if content == "" {
			r.Check(os.RemoveAll(path))
			continue
		}
		r.Check(os.MkdirAll(filepath.Dir(path), 0o700))
		r.Check(os.WriteFile(path, []byte(content), 0o600))
	}
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// CommitOnTarget moves the target on by someone else's commit, and returns to the branch that was checked out.
func (r *Rig) CommitOnTarget(message string, files Files) string {
	r.T.Helper()
	branch := r.Git("branch", "--show-current")
	r.Git("switch", "--quiet", "main")
	id := r.Commit(message, files)
	r.Git("switch", "--quiet", branch)
	return id
}

// Land moves the target up to HEAD, without asking the gate.
func (r *Rig) Land() {
	r.T.Helper()
	r.Git("update-ref", Target, "HEAD")
}

// Tip returns where the target stands.
func (r *Rig) Tip() string {
	r.T.Helper()
	return r.Git("rev-parse", Target)
}

// Propose names the commits that the checked-out branch has and the target lacks.
func (r *Rig) Propose() record.Proposal {
	r.T.Helper()
	named := strings.Fields(r.Git("rev-parse", Target, "HEAD", "--symbolic-full-name", "HEAD"))
	return record.Proposal{Target: Target, Tip: named[0], PolicyCommit: named[0], Head: named[1], Branch: named[2]}
}

// Decide returns the decision on a change, and records nothing.
func (r *Rig) Decide(p record.Proposal) gate.Decision {
	r.T.Helper()
	d, err := r.Desk.Decide(r.T.Context(), p)
	r.Check(err)
	return d
}

// Expect checks a change's state and that exactly these rules hold it, and returns the decision.
func (r *Rig) Expect(p record.Proposal, state gate.State, rules ...gate.Rule) gate.Decision {
	r.T.Helper()
	d := r.Decide(p)
	var held []gate.Rule
	for _, reason := range d.Reasons {
		held = append(held, reason.Rule)
	}
	if d.State != state || !slices.Equal(slices.Compact(held), rules) {
		r.T.Fatalf("the change is %s for %+v; want %s for %v", d.State, d.Reasons, state, rules)
	}
	return d
}

// Candidate returns a stored candidate.
func (r *Rig) Candidate(id string) *record.Candidate {
	r.T.Helper()
	c, err := r.Desk.Candidate(r.T.Context(), id)
	r.Check(err)
	return c
}

// Reports returns a reader of the ledger, which finds the target's tip in the repository.
func (r *Rig) Reports() report.Reader {
	aim := func(p *record.Proposal) error {
		p.Tip = r.Tip()
		p.PolicyCommit = p.Tip
		return nil
	}
	current := func(_ context.Context, c *record.Candidate) (record.Proposal, error) { return report.Reaim(c, aim) }
	return report.Reader{Store: r.Store, Ledger: r.Desk.Ledger(), Current: current}
}
