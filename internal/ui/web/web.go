// Package web is the page on which a person reads changes and decides on them. It is drawn on the
// server, loads nothing from elsewhere, and has no rule of its own.
package web

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/report"
)

//go:embed templates static
var files embed.FS

const (
	contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	formLimit      = 1 << 20
	requestTimeout = 2 * time.Minute
)

// backend is where the records are: in one clone, or on a server.
type backend interface {
	// letIn trades a secret for a session in one project.
	letIn(ctx context.Context, secret string) (project, session string, err error)
	// cookie names the cookie that holds a project's session.
	cookie(project string) string
	// open opens a project for a session. An error that wraps errStranger asks for a sign-in.
	open(ctx context.Context, project, session string, writes bool) (*access, error)
}

// access is what one request has of a project.
type access struct {
	desk    *desk.Desk
	reports report.Reader
	caller  record.Caller
	// ready must be called before any work that starts git. It returns the target and the policy there.
	ready func(context.Context) (*record.Target, facts.Rules, error)
	close func() error
}

// Site answers the page's requests.
type Site struct {
	backend backend
	// hosts are the names that it answers to, and hostCure says how to add one.
	hosts    []string
	hostCure string
	// local is set where a link, and not a token, lets a person in.
	local  bool
	secure bool
	queues sync.Map
}

// ChangePath is where a site shows a candidate, or with none the queue.
func ChangePath(project, candidate string) string {
	if candidate == "" {
		return homeOf(project)
	}
	return report.ChangePath(project, candidate)
}

func homeOf(project string) string { return "/ui/" + url.PathEscape(project) + "/" }

// Mount adds the page's routes.
func (s *Site) Mount(mux *http.ServeMux) {
	handle := func(pattern string, h http.HandlerFunc) { mux.Handle(pattern, s.guard(h)) }
	handle("GET /{$}", s.entrance)
	handle("GET /ui/{$}", s.entrance)
	handle("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
	})
	if s.local {
		handle("GET "+enterPath, s.signIn)
	} else {
		handle("POST /sign-in", s.signIn)
	}
	const project, change = "/ui/{project}/", "/ui/{project}/changes/{candidate}"
	handle("GET "+project+"pulse", s.signedIn(pulse))
	for pattern, do := range map[string]func(*request) error{
		"GET " + project + "{$}":             s.queuePage,
		"GET " + project + "history":         historyPage,
		"GET " + project + "stats":           statsPage,
		"GET " + project + "settings":        settingsPage,
		"GET " + project:                     noSuchPage,
		"POST " + project + "sign-out":       s.signOut,
		"GET " + change:                      changePage,
		"POST " + change:                     act,
		"GET " + change + "/stamp":           stamp,
		"GET " + change + "/files/{file}":    filePage,
		"GET " + change + "/since/{earlier}": sincePage,
		"GET " + change + "/runs/{review}":   runPage,
	} {
		handle(pattern, s.signedIn(framed(do)))
	}
}

// framed first reads what the frame of every page shows: the target, the policy and the pause.
func framed(page func(*request) error) func(*request) error {
	return func(r *request) error {
		var err error
		r.Target, r.Rules, err = r.ready(r.ctx)
		if err != nil {
			return err
		}
		r.Pause, err = r.desk.Paused(r.ctx)
		if err != nil {
			return err
		}
		return page(r)
	}
}

func noSuchPage(*request) error {
	return failure{http.StatusNotFound, errors.New("there is no such page")}
}

// guard refuses a foreign Host, which is how a page elsewhere would reach loopback under its own
// name, and any write that another origin asks for.
func (s *Site) guard(next http.HandlerFunc) http.Handler {
	var crossSite http.CrossOriginProtection
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		host := (&url.URL{Host: r.Host}).Hostname()
		switch {
		case !slices.Contains(s.hosts, strings.ToLower(host)):
			why := fmt.Sprintf("seconder does not answer to the name %.100q; %s", r.Host, s.hostCure)
			http.Error(w, why, http.StatusMisdirectedRequest)
		case crossSite.Check(r) != nil:
			http.Error(w, "another site sent this request, so nothing was done; use seconder's own page", http.StatusForbidden)
		default:
			r.Body = http.MaxBytesReader(w, r.Body, formLimit)
			next(w, r)
		}
	})
}

// hostsOf returns the names of loopback, and the hosts of the URLs.
func hostsOf(urls ...string) []string {
	hosts := []string{"localhost", "127.0.0.1", net.IPv6loopback.String()}
	for _, text := range urls {
		u, err := url.Parse(text)
		if err != nil {
			continue
		}
		if u.Host != "" {
			hosts = append(hosts, strings.ToLower(u.Hostname()))
		}
	}
	return hosts
}
