package server_test

import (
	"errors"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/server"
)

// rig is a server on SQLite, with no worker. Its one project is "shop".
type rig struct {
	*server.Server
	t        *testing.T
	upstream string
}

func newRig(t *testing.T) rig {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := rig{t: t, upstream: filepath.Join(dir, "upstream")}
	r.check(os.Mkdir(r.upstream, 0o755))
	r.git("init", "-qb", "main")
	r.commit()
	options := server.Options{Database: filepath.Join(dir, "db"), Cache: filepath.Join(dir, "cache"), Log: slog.New(slog.DiscardHandler)}
	s, err := server.Open(t.Context(), options)
	r.check(err)
	t.Cleanup(func() { r.check(s.Close()) })
	r.Server = s
	_, err = s.AddProject(t.Context(), ops.Project{Name: "Shop", Upstream: r.upstream})
	r.check(err)
	return r
}

func (r rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Dir = r.upstream
	out, err := cmd.Output()
	r.check(err)
	return strings.TrimSpace(string(out))
}

// commit moves the upstream's main on, and returns its new tip.
func (r rig) commit() string {
	r.git("commit", "-q", "--allow-empty", "-m", "change")
	return r.git("rev-parse", "HEAD")
}

func (r rig) session(scope record.Scope) *server.Session {
	session, err := r.Open(r.t.Context(), ops.Token{Holder: "holder", Scope: scope, Project: "shop"}, "shop")
	r.check(err)
	r.t.Cleanup(func() { r.check(session.Close()) })
	return session
}

func TestARevokedTokenIsRefusedWithItsCause(t *testing.T) {
	r := newRig(t)
	made, err := r.CreateToken(t.Context(), ops.Token{Holder: "Builder", Scope: "Author", Project: "SHOP"})
	r.check(err)
	found, err := r.Identify(t.Context(), made.Secret)
	r.check(err)
	if found.Holder != "builder" || found.Scope != record.ScopeAuthor || found.Project != "shop" || found.Secret != "" {
		t.Errorf("got %+v", found)
	}

	_, err = r.RevokeToken(t.Context(), made.ID)
	r.check(err)
	_, err = r.Identify(t.Context(), made.Secret)
	refusal, ok := errors.AsType[*ops.Problem](err)
	if !ok || refusal.Status != http.StatusUnauthorized || refusal.Cause != "this token was revoked" {
		t.Errorf("got %#v", err)
	}
}

func TestAWriteIsJudgedByTheTipThatTheUpstreamHasNow(t *testing.T) {
	r := newRig(t)
	old, err := r.session(record.ScopeAuthor).PolicyCommit(t.Context())
	r.check(err)
	now := r.commit()
	stale := record.Proposal{Target: "refs/heads/main", Head: old, Tip: old, PolicyCommit: old, Owner: "another"}

	// The callers come at once, so that they share a fetch.
	var callers sync.WaitGroup
	for range 4 {
		session, p := r.session(record.ScopeAuthor), stale
		callers.Go(func() {
			if err := session.SetTips(t.Context(), []*record.Proposal{&p}, true); err != nil {
				t.Error(err)
				return
			}
			if p.Tip != now || p.PolicyCommit != now || p.Owner != "holder" {
				t.Errorf("wanted the tip %s and the token's holder, got %+v", now, p)
			}
		})
	}
	callers.Wait()

	if err := r.session(record.ScopeHook).SetTips(t.Context(), []*record.Proposal{&stale}, false); err == nil {
		t.Error("a hook was answered about another push than its own")
	}
}
