// Package api serves a team's desk over HTTP. It checks tokens and limits, and has no rule of its own.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/server"
	"seconder/internal/sys/archive"
)

// callTimeout bounds the work of one request.
const callTimeout = 2 * time.Minute

// Server is the handler of every route.
type Server struct {
	*http.ServeMux
	team   *server.Server
	api    huma.API
	routes []ops.Route
	quotas quotas
	// stopping is closed when the server begins to shut down, which ends each wait.
	stopping <-chan struct{}
}

// New returns the handler. rate is how many requests one token may make in a second. When the context ends,
// the server reports that it is not ready.
func New(ctx context.Context, t *server.Server, rate float64) *Server {
	s := &Server{ServeMux: http.NewServeMux(), team: t, stopping: ctx.Done(), quotas: quotas{rate: rate, large: make(chan struct{}, largeAtOnce)}}
	config := huma.DefaultConfig("seconder", "1")
	// The page of documentation would load scripts from elsewhere.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Transformers = []huma.Transformer{unreadable}
	s.api = humago.New(s.ServeMux, config)
	s.projectRoutes()
	s.adminRoutes()
	s.exportRoutes()
	s.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	s.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		asking, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if ctx.Err() != nil || t.Ready(asking) != nil {
			http.Error(w, "not ready", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	s.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		metrics.WritePrometheus(w, true)
	})
	return s
}

// Routes lists those that need a token.
func (s *Server) Routes() []ops.Route { return s.routes }

// schemaName keeps the package, since two can each have a Review.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Name() == "" || strings.Contains(t.Name(), "[") {
		plain := strings.NewReplacer("seconder/internal/", "", "/", ".", "[]", "ListOf.", "[", ".", "]", "", "*", "Optional.")
		return plain.Replace(cmp.Or(t.Name(), hint))
	}
	return path.Base(t.PkgPath()) + "." + t.Name()
}

type globalRequest[In any] struct{ Body ops.Request[In] }

// serveGlobal adds a route that belongs to no project.
func serveGlobal[In, Out any](s *Server, op ops.Op[In, Out], work func(context.Context, In) (Out, error)) {
	huma.Register(s.api, s.Describe(op.Route, false), func(ctx context.Context, r *globalRequest[In]) (*ops.Reply[Out], error) {
		out, err := work(ctx, r.Body.Input)
		return &ops.Reply[Out]{Body: ops.Response[Out]{Output: out}}, problem(ctx, err)
	})
}

// Describe implements ops.Host.
func (s *Server) Describe(route ops.Route, takesPack bool) huma.Operation {
	s.routes = append(s.routes, route)
	limit := int64(smallBody)
	if takesPack {
		limit = packBody
	} else if route.Name == ops.Verdict.Name {
		limit = replyBody
	} else if route.Streams {
		limit = archive.MaxSize
	}
	// The desk checks what it is given, and ignores fields that a later client adds.
	return huma.Operation{OperationID: route.Name, Method: http.MethodPost, Path: route.Path("{project}"), Summary: route.Summary,
		Description: fmt.Sprintf("Scopes: %v.", route.May.Scopes()), Security: []map[string][]string{{"token": {}}},
		MaxBodyBytes: limit + 1, BodyReadTimeout: -1, SkipValidateBody: true, Middlewares: huma.Middlewares{s.guard(route, limit)}}
}

// problem gives an error its status. The desk's refusals are for the caller to act on.
func problem(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	p, typed := errors.AsType[*ops.Problem](err)
	switch {
	case typed:
	case desk.IsFault(err):
		noteOf(ctx).cause = err
		p = &ops.Problem{Status: http.StatusServiceUnavailable, Detail: "the server cannot use its database, so nothing is admitted; try again, and if this goes on tell its admin"}
	case errors.Is(err, context.DeadlineExceeded):
		p = &ops.Problem{Status: http.StatusServiceUnavailable, Detail: fmt.Sprintf("the server gave this up after %s; try again, with a smaller change if you can", callTimeout)}
	default:
		p = &ops.Problem{Status: http.StatusUnprocessableEntity, Detail: err.Error()}
	}
	if noteOf(ctx).cause == nil {
		noteOf(ctx).cause = p
	}
	return p
}

// unreadable rewords huma's refusal of a body, which would name no cause and would repeat all of it.
func unreadable(hc huma.Context, _ string, answer any) (any, error) {
	model, ok := answer.(*huma.ErrorModel)
	if !ok {
		return answer, nil
	}
	cause := model.Detail
	if len(model.Errors) > 0 {
		cause = model.Errors[0].Message
	}
	return problem(hc.Context(), refusal(model.Status, "the request cannot be read (%.200s), and nothing was stored; send JSON as /openapi.json describes it", cause)), nil
}
