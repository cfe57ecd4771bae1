package api

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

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

// guard refuses a request before its body is read, unless its token may use the route. It logs and counts every request.
func (s *Server) guard(route ops.Route, limit int64) func(huma.Context, func(huma.Context)) {
	seconds := metrics.GetOrCreatePrometheusHistogram(fmt.Sprintf("seconder_request_seconds{route=%q}", route.Name))
	return func(hc huma.Context, next func(huma.Context)) {
		began := time.Now()
		n := &note{}
		status := s.pass(context.WithValue(hc.Context(), noteKey{}, n), route, limit, hc, next)
		r, _ := humago.Unwrap(hc)
		seconds.UpdateDuration(began)
		metrics.GetOrCreateCounter(fmt.Sprintf(`seconder_requests_total{route=%q,status="%d"}`, route.Name, status)).Inc()
		level := slog.LevelInfo
		if status >= http.StatusInternalServerError {
			level = slog.LevelError
		}
		s.backend.Log.Log(r.Context(), level, "request", "route", route.Name, "project", r.PathValue("project"),
			"token", n.token.ID, "holder", n.token.Holder, "status", status, "ms", time.Since(began).Milliseconds(), "error", n.cause)
	}
}

// pass hands a request that is admitted on to next, and returns the status of the answer.
func (s *Server) pass(ctx context.Context, route ops.Route, limit int64, hc huma.Context, next func(huma.Context)) int {
	r, w := humago.Unwrap(hc)
	leave, err := s.admit(ctx, route, r, limit)
	if err != nil {
		return answerWith(ctx, w, r, err)
	}
	defer leave()
	if !route.Streams {
		if err := readAhead(w, r, limit); err != nil {
			return answerWith(ctx, w, r, err)
		}
	}
	hc = huma.WithContext(hc, ctx)
	next(hc)
	return cmp.Or(noteOf(ctx).status, hc.Status())
}

// admit checks the token of a request, and counts the request against the token's quota until leave is called.
func (s *Server) admit(ctx context.Context, route ops.Route, r *http.Request, limit int64) (leave func(), err error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		secret = ""
	}
	token, err := s.backend.Identify(ctx, strings.TrimSpace(secret))
	if err != nil {
		return nil, err
	}
	noteOf(ctx).token = token
	large := r.ContentLength < 0 || r.ContentLength > smallBody
	leave, err = s.quotas.enter(token.ID, large)
	if err != nil {
		return nil, err
	}
	if err := permit(route, token, r, limit); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// permit refuses a token of the wrong scope or of another project, and a body that is declared to be too large.
func permit(route ops.Route, token ops.Token, r *http.Request, limit int64) error {
	if !slices.Contains(route.May.Scopes(), token.Scope) {
		return forbidden(route, token)
	}
	if r.ContentLength > limit {
		return tooLarge(limit)
	}
	if route.Global {
		return nil
	}
	return server.Reaches(token, r.PathValue("project"))
}
