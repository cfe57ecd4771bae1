package web

import (
	"context"
	"errors"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
)

// frame is what every page has around its body.
type frame struct {
	Title string
	// Tab is the part of the site that the page is in.
	Tab           string
	Project, Home string
	Person        string
	Local         bool
	FormKey       string
	Target        *record.Target
	Rules         facts.Rules
	Pause         *record.Exception
	Body          any
}

// request is an HTTP request from a person with a session.
type request struct {
	*access
	frame
	ctx context.Context
	in  *http.Request
	out http.ResponseWriter
}

// failure is an error with the status to answer it by.
type failure struct {
	status int
	error
}

func (r *request) show(page, title string, body any) error {
	return r.showAs(http.StatusOK, page, title, body)
}

func (r *request) showAs(status int, page, title string, body any) error {
	r.Title, r.Body = title, body
	render(r.out, status, page, r.frame)
	return nil
}

type failureView struct {
	Heading string
	Cause   error
}

func (r *request) fail(err error) {
	view, status := failureView{"This cannot be read", err}, http.StatusInternalServerError
	if f, ok := errors.AsType[failure](err); ok {
		view.Heading, status = "Refused", f.status
	}
	if status == http.StatusNotFound {
		view.Heading = "Not found"
	}
	_ = r.showAs(status, "failure", view.Heading, view)
}

// pages are parsed on first use, since every hook runs this program's start-up. A file whose name
// starts with "part" is shared by all.
var pages = sync.OnceValue(func() map[string]*template.Template {
	parts := template.Must(template.New("").Funcs(helpers()).ParseFS(files, "templates/part*.html"))
	names, _ := fs.Glob(files, "templates/*.html") // The pattern is valid.
	parsed := map[string]*template.Template{}
	for _, name := range names {
		page := template.Must(parts.Clone())
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(page.ParseFS(files, name))
	}
	return parsed
})

// render sends a whole page or none. The templates keep markup in text from working, and the last
// step spells out each character that could hide or reorder text, wherever it came from.
func render(w http.ResponseWriter, status int, page string, f frame) {
	var html strings.Builder
	if err := pages()[page].ExecuteTemplate(&html, "frame", f); err != nil {
		http.Error(w, "seconder cannot draw this page: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, patch.Escape(html.String()))
}
