// Package api serves a server's desks over HTTP. It checks tokens and limits, and has no rule of its own.
package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"seconder/internal/desk/ops"
	"seconder/internal/server"
	"seconder/internal/sys/archive"
)

// callTimeout bounds the work of one request.
const callTimeout = 2 * time.Minute

// Server is the handler of every route.
type Server struct {
	*http.ServeMux
	backend *server.Server
	api     huma.API
	routes  []ops.Route
	quotas  quotas
	// stopping is closed when the server begins to shut down, which ends each wait.
	stopping <-chan struct{}
}

// New returns the handler. rate is how many requests one token may make in a second. When the context ends,
// the server reports that it is not ready.
func New(ctx context.Context, backend *server.Server, rate float64) *Server {
	s := &Server{
		ServeMux: http.NewServeMux(),
		backend:  backend,
		stopping: ctx.Done(),
		quotas:   quotas{rate: rate, large: make(chan struct{}, largeAtOnce), tokens: map[string]*quota{}},
	}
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
		if ctx.Err() != nil || backend.Ready(asking) != nil {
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

// Routes lists the routes that need a token.
func (s *Server) Routes() []ops.Route { return s.routes }

// schemaName keeps the package, since two packages can each have a Review.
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
	limit := bodyLimit(route, takesPack)
	return huma.Operation{
		OperationID: route.Name,
		Method:      http.MethodPost,
		Path:        route.Path("{project}"),
		Summary:     route.Summary,
		Description: fmt.Sprintf("Scopes: %v.", route.May.Scopes()),
		Security:    []map[string][]string{{"token": {}}},
		// The guard enforces the size and the pace of a body, with refusals of its own.
		Middlewares:     huma.Middlewares{s.guard(route, limit)},
		MaxBodyBytes:    limit + 1,
		BodyReadTimeout: -1,
		// The desk checks what it is given, and ignores fields that a later client adds.
		SkipValidateBody: true,
	}
}

func bodyLimit(route ops.Route, takesPack bool) int64 {
	switch {
	case takesPack:
		return packBody
	case route.Name == ops.Verdict.Name:
		return replyBody
	case route.Streams:
		return archive.MaxSize
	}
	return smallBody
}
