// Package ops is the table of operations: all that a caller can ask of a project's desk.
//
// An operation is declared once, with its name, the scopes that may call it, its input, its output and its handler.
// [Op.Call] carries it out wherever the project's ledger is: in this process, or on a server over HTTP.
// A server serves every operation of [Table] as a route of the same name.
//
// To add one, write a method of the desk or of [report.Reader], declare the operation here with [declare], and call it from a door.
// Names and JSON fields are a contract with other programs: add to them, and never rename one.
package ops

import (
	"context"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/report"
)

// Session is what a handler works with: one project, and one caller who is known already.
type Session struct {
	Desk    *desk.Desk
	Reports report.Reader
	Caller  record.Caller
}

// Op is one operation.
type Op[In, Out any] struct {
	Route
	// Changes returns the proposals in an input. A server fetches their commits, and gives each its real tips.
	Changes func(*In) []*record.Proposal
	// Withheld gives the answer for a change that a secret keeps from being sent to a server. Without it, that is an error.
	Withheld func(gate.Decision) Out
	// Handle is nil for an operation that only a server has.
	Handle func(context.Context, Session, In) (Out, error)
}

var table []Servable

// declare adds an operation to the table.
func declare[In, Out any](op Op[In, Out]) Op[In, Out] {
	table = append(table, op)
	return op
}

// Table returns every operation on a project that has a handler here.
func Table() []Servable { return table }

// Carrier carries operations out for one caller.
type Carrier interface {
	Carry(context.Context, Errand) error
}

// Errand is one call of an operation, without its types. A carrier either runs it, or sends In and fills Out.
type Errand struct {
	Route
	// In and Out are pointers.
	In, Out any
	// Changes point into In.
	Changes []*record.Proposal
	// Withhold fills Out from the decision on a change that was not sent. It may be nil.
	Withhold func(gate.Decision)
	Run      func(context.Context, Session) error
}

// Call carries the operation out.
func (op Op[In, Out]) Call(ctx context.Context, carrier Carrier, in In) (Out, error) {
	var out Out
	errand := Errand{Route: op.Route, In: &in, Out: &out}
	errand.Run = func(ctx context.Context, s Session) (err error) {
		out, err = op.Handle(ctx, s, in)
		return err
	}
	if op.Changes != nil {
		errand.Changes = op.Changes(&in)
	}
	if op.Withheld != nil {
		errand.Withhold = func(d gate.Decision) { out = op.Withheld(d) }
	}
	err := carrier.Carry(ctx, errand)
	return out, err
}

// None is an input or an output that says nothing.
type None struct{}

// ID names a record.
type ID struct {
	ID string `json:"id"`
}

// Seq is a sequence number of the ledger.
type Seq struct {
	Seq int64 `json:"seq"`
}
