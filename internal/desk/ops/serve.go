package ops

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"seconder/internal/core/record"
)

// Servable is an operation without its types, so that a server can register all of them in one loop.
type Servable interface {
	Key() string
	Serve(huma.API, Host)
}

// Host is a server's part in serving an operation.
type Host interface {
	// Describe returns a route with its limits, and with the check of its token.
	Describe(route Route, takesPack bool) huma.Operation
	// Attend opens the project, makes ready what the route needs, and then calls the work.
	Attend(ctx context.Context, arrival Arrival, work func(context.Context, Session) error) error
}

// Arrival is a request as a host sees it.
type Arrival struct {
	Route
	Project, Vendor string
	Changes         []*record.Proposal
	Pack            []byte
}

type projectRequest[In any] struct {
	Project string `path:"project"`
	Vendor  string `header:"Seconder-Vendor"`
	Body    Request[In]
}

// Reply is a [Response] as huma takes it.
type Reply[Out any] struct{ Body Response[Out] }

// Key returns the operation's name.
func (op Op[In, Out]) Key() string { return op.Name }

// Serve registers the operation as a route of a project.
func (op Op[In, Out]) Serve(api huma.API, host Host) {
	described := host.Describe(op.Route, op.Changes != nil)
	huma.Register(api, described, func(ctx context.Context, r *projectRequest[In]) (*Reply[Out], error) {
		arrival := Arrival{Route: op.Route, Project: r.Project, Vendor: r.Vendor, Pack: r.Body.Pack}
		if op.Changes != nil {
			arrival.Changes = op.Changes(&r.Body.Input)
		}
		var reply Reply[Out]
		err := host.Attend(ctx, arrival, func(ctx context.Context, s Session) (err error) {
			reply.Body.Output, err = op.Handle(ctx, s, r.Body.Input)
			return err
		})
		return &reply, err
	})
}
