package api

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"seconder/internal/desk/backup"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/archive"
)

// exportsAtOnce bounds the memory that exports take, each of which holds one text or pack at a time.
const exportsAtOnce = 2

func (s *Server) exportRoutes() {
	file := map[string]*huma.MediaType{ops.ExportType: {Schema: &huma.Schema{Type: "string", Format: "binary"}}}
	export := s.Describe(ops.Export, false)
	export.Responses = map[string]*huma.Response{
		"200": {Description: "An export. It is whole only if it has its last line.", Content: file},
	}
	running := make(chan struct{}, exportsAtOnce)
	s.stream(export, func(c call, w http.ResponseWriter, _ *http.Request) error {
		select {
		case running <- struct{}{}:
			defer func() { <-running }()
			return sendOut(c, w)
		default:
			return refusal(http.StatusTooManyRequests, "the server is writing %d other exports; try again in a moment", exportsAtOnce)
		}
	})

	answer := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[ops.Response[backup.Imported]](), true, "")
	for _, route := range []ops.Route{ops.Import, ops.Restore} {
		op := s.Describe(route, false)
		op.RequestBody = &huma.RequestBody{Required: true, Content: file}
		op.Responses = map[string]*huma.Response{
			"200": {Description: "OK", Content: map[string]*huma.MediaType{"application/json": {Schema: answer}}},
		}
		s.stream(op, func(c call, w http.ResponseWriter, r *http.Request) error {
			return takeIn(c, w, r, route == ops.Restore)
		})
	}
}

// stream adds a project's route that reads or writes for as long as its client keeps up.
func (s *Server) stream(op huma.Operation, work func(call, http.ResponseWriter, *http.Request) error) {
	op.Parameters = []*huma.Param{{Name: "project", In: "path", Required: true, Schema: &huma.Schema{Type: "string"}}}
	s.api.OpenAPI().AddOperation(&op)
	s.api.Adapter().Handle(&op, op.Middlewares.Handler(func(hc huma.Context) {
		ctx := hc.Context()
		r, w := humago.Unwrap(hc)
		session, err := s.backend.Open(ctx, tokenOf(ctx), r.PathValue("project"))
		if err != nil {
			noteOf(ctx).status = answerWith(ctx, w, r, err)
			return
		}
		defer session.Close()
		if err := work(call{Context: ctx, Session: session}, w, r); err != nil {
			noteOf(ctx).status = answerWith(ctx, w, r, err)
			return
		}
		noteOf(ctx).status = http.StatusOK
	}))
}

func sendOut(c call, w http.ResponseWriter) error {
	w.Header().Set("Content-Type", ops.ExportType)
	out := &pacedAnswer{w: w}
	err := backup.Keeper{Desk: c.Desk}.Export(c, out)
	if err == nil {
		return nil
	}
	if !out.begun {
		return err
	}
	// It is too late for a status, so the connection is broken.
	noteOf(c).cause = err
	return http.NewResponseController(w).SetWriteDeadline(time.Now())
}

func takeIn(c call, w http.ResponseWriter, r *http.Request, restore bool) error {
	control := http.NewResponseController(w)
	if err := control.SetWriteDeadline(time.Time{}); err != nil {
		return err
	}
	body := &watched{Reader: pace(w, r.Body)}
	file, err := archive.Receive(body)
	if body.err != nil {
		return brokeOff(body.err)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	if err := control.SetReadDeadline(time.Time{}); err != nil {
		return err
	}
	done, err := backup.Keeper{Desk: c.Desk}.Import(c, c.Caller, backup.Import{File: file, Restore: restore})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(ops.Response[backup.Imported]{Output: done}) // The caller may have gone.
	return nil
}

// watched tells a fault of the connection from a fault of the file.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(into []byte) (int, error) {
	n, err := w.Reader.Read(into)
	if !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}
