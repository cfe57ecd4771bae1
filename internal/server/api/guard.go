package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/server"
	"seconder/internal/sys/git"
)

// The limits on a request. A pack grows by a third in JSON, and a reply by more.
const (
	smallBody = 1 << 20
	replyBody = 16 << 20
	packBody  = git.MaxPack*4/3 + 2<<20
	// largeAtOnce bounds the bodies above smallBody that one server holds.
	largeAtOnce = 4
	// callsAtOnce bounds one token's open requests, waits included.
	callsAtOnce = 64
	// A body has bodyGrace, and then must have kept up slowestRate bytes a second.
	bodyGrace   = 5 * time.Second
	slowestRate = 64 << 10
)

// note is what a request's handlers tell its log line.
type note struct {
	token ops.Token
	cause error
	// status is set by a route that writes its own answer.
	status int
}

type noteKey struct{}

func noteOf(ctx context.Context) *note { return ctx.Value(noteKey{}).(*note) }

func tokenOf(ctx context.Context) ops.Token { return noteOf(ctx).token }

// guard refuses a request before its body is read, unless its token may use the route.
func (s *Server) guard(route ops.Route, limit int64) func(huma.Context, func(huma.Context)) {
	seconds := metrics.GetOrCreatePrometheusHistogram(fmt.Sprintf("seconder_request_seconds{route=%q}", route.Name))
	return func(hc huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(hc)
		began, n := time.Now(), &note{}
		ctx := context.WithValue(hc.Context(), noteKey{}, n)
		leave, err := s.admit(ctx, route, r, limit)
		if err == nil {
			defer leave()
		}
		if err == nil && !route.Streams {
			err = readAhead(w, r, limit)
		}
		status := 0
		if refusal, refused := errors.AsType[*ops.Problem](problem(ctx, err)); refused {
			status = refusal.Status
			refuse(w, r, refusal)
		} else {
			hc = huma.WithContext(hc, ctx)
			next(hc)
			status = cmp.Or(n.status, hc.Status())
		}
		seconds.UpdateDuration(began)
		metrics.GetOrCreateCounter(fmt.Sprintf(`seconder_requests_total{route=%q,status="%d"}`, route.Name, status)).Inc()
		level := map[bool]slog.Level{true: slog.LevelError, false: slog.LevelInfo}[status >= 500]
		s.team.Log.Log(r.Context(), level, "request", "route", route.Name, "project", r.PathValue("project"), "token", n.token.ID, "holder", n.token.Holder,
			"status", status, "ms", time.Since(began).Milliseconds(), "error", n.cause)
	}
}

func refuse(w http.ResponseWriter, r *http.Request, p *ops.Problem) {
	text, _ := json.Marshal(p) // Strings and a number always encode.
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.Header().Set("Connection", "close")
	if p.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(p.Status)
	// Closing on a caller who is still sending would take the refusal with it, so it gets a moment to read that.
	control := http.NewResponseController(w)
	if _, err := w.Write(text); errors.Join(err, control.Flush(), control.SetReadDeadline(time.Now().Add(time.Second))) == nil {
		_, _ = io.CopyN(io.Discard, r.Body, 4*smallBody)
	}
}

func refusal(status int, format string, args ...any) error {
	return &ops.Problem{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func tooLarge(limit int64) error {
	return refusal(http.StatusRequestEntityTooLarge, "the request is over this route's limit of %d MiB, and nothing was stored; send less at once", limit>>20)
}

// forbidden says what a route does in the words of its summary, up to the semicolon.
func forbidden(route ops.Route, token ops.Token) error {
	action, _, _ := strings.Cut(route.Summary, ";")
	scopes, cure := route.May.Scopes(), "ask the server's admin for one"
	if len(scopes) <= 2 && slices.Contains(scopes, record.ScopePerson) {
		cure = "have a person run it in a terminal of their own, and give their token when it is asked for"
	}
	return refusal(http.StatusForbidden, "this %s token cannot %s, which takes one with the scope %s; %s", token.Scope,
		strings.ToLower(action), strings.ReplaceAll(strings.Trim(fmt.Sprint(scopes), "[]"), " ", " or "), cure)
}

func (s *Server) admit(ctx context.Context, route ops.Route, r *http.Request, limit int64) (leave func(), err error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		secret = ""
	}
	token, err := s.team.Identify(ctx, strings.TrimSpace(secret))
	if err != nil {
		return nil, err
	}
	noteOf(ctx).token = token
	if leave, err = s.quotas.enter(token.ID, r.ContentLength < 0 || r.ContentLength > smallBody); err != nil {
		return nil, err
	}
	if !slices.Contains(route.May.Scopes(), token.Scope) {
		err = forbidden(route, token)
	} else if r.ContentLength > limit {
		err = tooLarge(limit)
	} else if !route.Global {
		err = server.Reaches(token, r.PathValue("project"))
	}
	if err != nil {
		leave()
	}
	return leave, err
}
