package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/facts"
)

// enterPath is where the link leads. The session's cookie is in sight there, so its browser can follow the link again.
const enterPath = "/ui/enter"

// clone is a ledger on this machine. Whoever first brings the link's key acts as the person who started the page.
type clone struct {
	dir, project, port string
	person             record.Caller
	key, session       string
	used               atomic.Bool
}

// ForClone returns the site of a workspace whose caller is a person, and the link that lets one browser
// in. The link leads to the candidate, if there is one.
func ForClone(w *workspace.Workspace, address, candidate string) (site *Site, link string, err error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, "", err
	}
	if err := desk.RequirePerson(w.Caller, "open the page"); err != nil {
		return nil, "", err
	}
	c := &clone{dir: w.Home(), project: w.Name(), port: u.Port(), person: w.Caller, key: rand.Text(), session: rand.Text()}
	query := url.Values{"key": {c.key}}
	if candidate != "" {
		query.Set("next", ChangePath(c.project, candidate))
	}
	site = &Site{backend: c, hosts: hostsOf(address), hostCure: "use the link that seconder ui printed", local: true}
	return site, address + enterPath + "?" + query.Encode(), nil
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (c *clone) letIn(_ context.Context, key string) (project, session string, err error) {
	if !same(key, c.key) {
		return "", "", stranger("this link is not the one that seconder ui printed")
	}
	if c.used.Swap(true) {
		return "", "", stranger("this link has been used, and it works once")
	}
	return c.project, c.session, nil
}

func (c *clone) cookie(string) string { return "seconder-" + c.port }

// knows reports whether a request comes from the browser that was let in.
func (c *clone) knows(r *http.Request) bool {
	cookie, err := r.Cookie(c.cookie(""))
	if err != nil {
		return false
	}
	return same(cookie.Value, c.session)
}

func (c *clone) open(ctx context.Context, project, session string, writes bool) (*access, error) {
	if !same(session, c.session) {
		return nil, stranger("this browser's session is from an earlier seconder ui")
	}
	if project != c.project {
		return nil, stranger("this address now shows another clone")
	}
	mode := desk.Read
	if writes {
		mode = desk.Write
	}
	w, err := workspace.Open(ctx, c.dir, mode)
	if err != nil {
		return nil, err
	}
	if w.Local == nil {
		err := errors.New("this clone has since logged in to a server; run seconder ui again for its address")
		return nil, errors.Join(err, w.Close())
	}
	if writes {
		if err := w.Writable(); err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	ready := func(ctx context.Context) (*record.Target, facts.Rules, error) {
		target, err := w.Target(ctx)
		if err != nil {
			return nil, facts.Rules{}, err
		}
		rules, err := w.Rules(ctx)
		return target, rules, err
	}
	return &access{desk: w.Local, reports: w.Reader(), caller: c.person, ready: ready, close: w.Close}, nil
}
