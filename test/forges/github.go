package forges

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"seconder/internal/sys/config"
	"seconder/internal/sys/forge"
)

// GitHub is a fake of the private repository acme/shop, with its API under a path as on Enterprise Server.
// It takes its time from time.Now. It answers in process, and so inside a synctest bubble, until Listen is called.
type GitHub struct {
	bare
	cache string
	api   *http.ServeMux

	mu       sync.Mutex
	entry    config.Forge
	token    string
	tokens   map[string]grant
	appKey   *rsa.PublicKey
	users    map[string]int64
	lastID   int64
	pulls    []*pull
	comments []*comment
	statuses map[string][]status
	runs     map[string][]CheckRun
	required []string
	queue    bool
	lag      time.Duration
	faults   []*Fault
	meter    meter
}

var _ Repo = (*GitHub)(nil)

type pull struct {
	NewPull
	number                        int
	author, ref, head             string
	labels                        []string
	events                        []event
	closed, merged, stacked, lost bool
	created, updated              time.Time
}

type event struct {
	id               int64
	kind, by, label  string
	at, visibleAfter time.Time
}

type comment struct {
	id               int64
	number           int
	by, body         string
	created, updated time.Time
}

type status struct{ Context, State, Description, URL string }

// CheckRun is an App's check. Status defaults to completed.
type CheckRun struct {
	App                      int64
	Name, Status, Conclusion string
	id                       int64
}

// NewGitHub makes the repository, with a README.md on main.
func NewGitHub(t testing.TB) *GitHub {
	b := newBare(t, filepath.Join(t.TempDir(), "acme", "shop.git"))
	b.commit("refs/heads/main", "", "owner", Files{"README.md": "# Shop\n"})
	return NewGitHubOn(t, b.dir)
}

// NewGitHubOn serves a bare repository that exists. It notices pushes to a pull request's branch when it is next asked.
func NewGitHubOn(t testing.TB, dir string) *GitHub {
	g := &GitHub{bare: bare{t, dir}, cache: t.TempDir(), users: map[string]int64{"ghost": 10137}, tokens: map[string]grant{}, lastID: 1 << 33,
		statuses: map[string][]status{}, runs: map[string][]CheckRun{}, meter: meter{hourly: 5000},
		entry: config.Forge{Repository: "acme/shop", Kind: config.GitHub, URL: "https://github.test" + prefix, TokenEnv: TokenEnv}}
	g.api = g.routes()
	g.DriveAs(DriveUser)
	return g
}

// Listen serves on loopback too, for another process, and points Entry there.
func (g *GitHub) Listen() *GitHub {
	server := httptest.NewServer(g)
	g.t.Cleanup(server.Close)
	defer g.lock()()
	g.entry.URL = server.URL + prefix
	return g
}

func (g *GitHub) lock() func() {
	g.mu.Lock()
	return g.mu.Unlock
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (g *GitHub) id() int64 {
	g.lastID++
	return g.lastID
}

func (g *GitHub) account(login string) forge.Account {
	if g.users[login] == 0 {
		g.users[login] = g.id()
	}
	return forge.Account{ID: g.users[login], Login: login}
}

// DriveAs makes Token a new personal token of this user, as when the drive shares its owner's account.
func (g *GitHub) DriveAs(user string) {
	defer g.lock()()
	g.token = "ghp_" + rand.Text()
	g.tokens[g.token] = grant{user: user}
}

// Client reaches the fake in process.
func (g *GitHub) Client() *http.Client { return &http.Client{Transport: g} }

// Entry implements Repo.
func (g *GitHub) Entry() config.Forge { return g.entry }

// Token implements Repo.
func (g *GitHub) Token() string { return g.token }

// Forge implements Repo. All of its adapters share one cache on disk.
func (g *GitHub) Forge() forge.Forge { return open(g.t, g, g.Client(), g.cache) }

// CloneURL implements Repo with a path.
func (g *GitHub) CloneURL() string { return g.dir }

// Commit implements Repo.
func (g *GitHub) Commit(branch string, files Files) string {
	defer g.lock()()
	defer g.follow()
	return g.commit("refs/heads/"+branch, "refs/heads/main", "owner", files)
}

// OpenPull implements Repo.
func (g *GitHub) OpenPull(user string, n NewPull) int {
	defer g.lock()()
	p := &pull{NewPull: n.withDefaults(len(g.pulls) + 1), number: len(g.pulls) + 1, author: user, created: now(), updated: now()}
	if p.ref = "refs/heads/" + p.Branch; p.Fork {
		p.ref = p.pullRef()
	}
	g.pulls = append(g.pulls, p)
	g.moved(p, g.commit(p.ref, "refs/heads/"+p.Base, user, p.Files))
	return p.number
}

func (p *pull) pullRef() string { return fmt.Sprintf("refs/pull/%d/head", p.number) }

func (g *GitHub) moved(p *pull, head string) {
	if head != "" && head != p.head && !p.closed {
		g.git("update-ref", p.pullRef(), head)
		p.head, p.updated = head, now()
	}
}

// follow moves each pull request to where its branch has been pushed.
func (g *GitHub) follow() {
	refs := g.refs()
	for _, p := range g.pulls {
		g.moved(p, refs[p.ref])
	}
}

func (g *GitHub) pull(number int) *pull {
	if number < 1 || number > len(g.pulls) {
		g.t.Fatalf("there is no pull request %d", number)
	}
	return g.pulls[number-1]
}

func (g *GitHub) edit(number int, change func(*pull)) {
	defer g.lock()()
	change(g.pull(number))
	g.pull(number).updated = now()
}

// Push implements Repo.
func (g *GitHub) Push(number int, files Files) (head string) {
	g.edit(number, func(p *pull) {
		head = g.commit(p.ref, "", p.author, files)
		g.moved(p, head)
	})
	return head
}

// EditBody implements Repo.
func (g *GitHub) EditBody(number int, body string) { g.edit(number, func(p *pull) { p.Body = body }) }

// Ready implements Repo.
func (g *GitHub) Ready(number int) { g.edit(number, func(p *pull) { p.Draft = false }) }

// Close implements Repo.
func (g *GitHub) Close(number int) { g.edit(number, func(p *pull) { p.closed = true }) }

// Reset forces a pull request's branch to a commit.
func (g *GitHub) Reset(number int, commit string) {
	g.edit(number, func(p *pull) {
		g.git("update-ref", p.ref, commit)
		g.moved(p, commit)
	})
}

// Retarget changes the base, with no new head.
func (g *GitHub) Retarget(number int, base string) { g.edit(number, func(p *pull) { p.Base = base }) }

// Stack puts a pull request in a stack.
func (g *GitHub) Stack(number int) { g.edit(number, func(p *pull) { p.stacked = true }) }

// DeleteFork leaves a pull request with no head repository.
func (g *GitHub) DeleteFork(number int) { g.edit(number, func(p *pull) { p.lost = true }) }

// Label implements Repo. The user "" is a deleted account that shows as null, and "ghost" one that shows as that.
func (g *GitHub) Label(user string, number int, label string) {
	defer g.lock()()
	g.setLabel(user, g.pull(number), label, true)
}

// Unlabel implements Repo.
func (g *GitHub) Unlabel(user string, number int, label string) {
	defer g.lock()()
	g.setLabel(user, g.pull(number), label, false)
}

// setLabel makes no event when nothing changes.
func (g *GitHub) setLabel(user string, p *pull, label string, on bool) {
	i := slices.IndexFunc(p.labels, func(l string) bool { return strings.EqualFold(l, label) })
	if on == (i >= 0) {
		return
	}
	e := event{id: g.id(), kind: "labeled", by: user, label: label, at: now(), visibleAfter: time.Now().Add(g.lag)}
	if on {
		p.labels = append(p.labels, label)
	} else {
		e.kind, e.label = "unlabeled", p.labels[i]
		p.labels = slices.Delete(p.labels, i, i+1)
	}
	p.events, p.updated = append(p.events, e), now()
}

// Comment implements Repo.
func (g *GitHub) Comment(user string, number int, body string) int64 {
	defer g.lock()()
	return g.addComment(user, g.pull(number), body).id
}

func (g *GitHub) addComment(user string, p *pull, body string) *comment {
	c := &comment{id: g.id(), number: p.number, by: user, body: body, created: now(), updated: now()}
	g.comments, p.updated = append(g.comments, c), now()
	return c
}

func (g *GitHub) editComment(id int64, body string) *comment {
	for _, c := range g.comments {
		if c.id == id {
			c.body, c.updated, g.pull(c.number).updated = body, now(), now()
			return c
		}
	}
	return nil
}

// EditComment implements Repo. As on GitHub, an edit within the comment's first second leaves no trace.
func (g *GitHub) EditComment(id int64, body string) {
	defer g.lock()()
	if g.editComment(id, body) == nil {
		g.t.Fatalf("there is no comment %d", id)
	}
}

// DeleteComment implements Repo.
func (g *GitHub) DeleteComment(id int64) {
	defer g.lock()()
	g.comments = slices.DeleteFunc(g.comments, func(c *comment) bool { return c.id == id })
}

// SetCheck implements Repo with a status.
func (g *GitHub) SetCheck(commit, name string, result forge.Result) {
	defer g.lock()()
	g.statuses[commit] = append(g.statuses[commit], status{Context: name, State: string(result)})
}

// AddCheckRun adds one, beside any earlier one of its name.
func (g *GitHub) AddCheckRun(commit string, run CheckRun) {
	defer g.lock()()
	run.id, run.Status = g.id(), cmp.Or(run.Status, "completed")
	g.runs[commit] = append(g.runs[commit], run)
}

// Protect implements Repo.
func (g *GitHub) Protect(required ...string) {
	defer g.lock()()
	g.required = required
}
