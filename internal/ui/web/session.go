package web

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"
	"time"
)

const sessionLasts = 12 * time.Hour

// errStranger marks a request that has no good session or secret.
var errStranger = errors.New("you are not signed in")

// stranger is errStranger in other words.
type stranger string

func (s stranger) Error() string      { return string(s) }
func (stranger) Is(target error) bool { return target == errStranger }

// formKey proves that a form came from a page which the session's holder was shown.
func formKey(session string) string {
	mac := hmac.New(sha256.New, []byte(session))
	mac.Write([]byte("form"))
	return hex.EncodeToString(mac.Sum(nil))
}

// signedIn runs work for the person whose session the request carries.
func (s *Site) signedIn(work func(*request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, in *http.Request) {
		ctx, cancel := context.WithTimeout(in.Context(), requestTimeout)
		defer cancel()
		project, writes := in.PathValue("project"), in.Method == http.MethodPost
		cookie, err := in.Cookie(s.backend.cookie(project))
		if err != nil {
			s.askToSignIn(w, in.URL.RequestURI(), nil)
			return
		}
		r := &request{ctx: ctx, in: in, out: w, frame: frame{Project: project, Home: homeOf(project), Local: s.local}}
		r.access, err = s.backend.open(ctx, project, cookie.Value, writes)
		if errors.Is(err, errStranger) {
			s.askToSignIn(w, in.URL.RequestURI(), err)
			return
		}
		if err != nil {
			r.fail(err)
			return
		}
		defer func() { _ = r.close() }() // The answer is sent by then.
		r.Person, r.FormKey = r.caller.User, formKey(cookie.Value)
		if writes {
			if err := r.checkForm(); err != nil {
				r.fail(err)
				return
			}
		}
		if err := work(r); err != nil {
			r.fail(err)
		}
	}
}

// checkForm refuses a form that did not come from one of this session's pages.
func (r *request) checkForm() error {
	if err := r.in.ParseForm(); err != nil {
		const why = "the form cannot be read or is over 1 MiB, so nothing was done; go back and shorten it"
		return failure{http.StatusBadRequest, errors.New(why)}
	}
	if !hmac.Equal([]byte(r.in.PostFormValue("key")), []byte(r.FormKey)) {
		const why = "this form is from another session, so nothing was done; load the page again"
		return failure{http.StatusForbidden, errors.New(why)}
	}
	return nil
}

type signInView struct {
	Next    string
	Refusal error
}

func (s *Site) askToSignIn(w http.ResponseWriter, next string, refusal error) {
	render(w, http.StatusUnauthorized, "signin", frame{Title: "Sign in", Local: s.local, Body: signInView{next, refusal}})
}

// entrance leads to a project in which the browser has a session.
func (s *Site) entrance(w http.ResponseWriter, r *http.Request) {
	if local, ok := s.backend.(*clone); ok {
		http.Redirect(w, r, homeOf(local.project), http.StatusSeeOther)
		return
	}
	for _, cookie := range r.Cookies() {
		if project, ours := strings.CutPrefix(cookie.Name, s.backend.cookie("")); ours && project != "" {
			http.Redirect(w, r, homeOf(project), http.StatusSeeOther)
			return
		}
	}
	if r.URL.Path == "/" {
		// Only from there are the cookies in sight.
		http.Redirect(w, r, "/ui/", http.StatusSeeOther)
		return
	}
	s.askToSignIn(w, "", nil)
}

func (s *Site) signIn(w http.ResponseWriter, r *http.Request) {
	secret, next := r.PostFormValue("token"), r.FormValue("next")
	if s.local {
		secret = r.FormValue("key")
	}
	if r.Method == http.MethodHead {
		return // A program that only checks the link must not spend it.
	}
	if local, ok := s.backend.(*clone); ok && local.knows(r) {
		goOn(w, r, local.project, next)
		return
	}
	project, session, err := s.backend.letIn(r.Context(), strings.TrimSpace(secret))
	if err != nil {
		s.askToSignIn(w, next, err)
		return
	}
	s.setSession(w, project, session, sessionLasts)
	goOn(w, r, project, next)
}

// goOn leads to the page that was asked for, if that page belongs to the project.
func goOn(w http.ResponseWriter, r *http.Request, project, next string) {
	home := homeOf(project)
	page, ours := strings.CutPrefix(next, home)
	if !ours || strings.Contains(page, "..") || page == "sign-out" {
		next = home
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func (s *Site) signOut(r *request) error {
	s.setSession(r.out, r.Project, "", -time.Second)
	http.Redirect(r.out, r.in, "/ui/", http.StatusSeeOther)
	return nil
}

// setSession keeps the cookie to one path, since a browser sends it to every port of the host. It is
// Lax so that a link from chat arrives signed in.
func (s *Site) setSession(w http.ResponseWriter, project, session string, lasts time.Duration) {
	cookie := http.Cookie{ //nolint:gosec // Loopback has no TLS.
		Name:     s.backend.cookie(project),
		Value:    session,
		Path:     "/ui/",
		HttpOnly: true,
		Secure:   s.secure,
		SameSite: http.SameSiteLaxMode,
	}
	if !s.local || lasts < 0 {
		cookie.MaxAge = int(lasts.Seconds())
	}
	http.SetCookie(w, &cookie)
}
