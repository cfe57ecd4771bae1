package ops_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/test/deskrig"
)

type carrier func(context.Context, ops.Errand) error

func (c carrier) Carry(ctx context.Context, e ops.Errand) error { return c(ctx, e) }

func TestEachOperationHasANameOfItsOwnAndAHandler(t *testing.T) {
	if len(ops.Table()) == 0 {
		t.Fatal("the table is empty")
	}
	seen := map[string]bool{}
	for _, op := range ops.Table() {
		name := op.Key()
		if name == "" || seen[name] {
			t.Errorf("the name %q is empty or taken", name)
		}
		seen[name] = true
		fields := reflect.ValueOf(op)
		for _, field := range []string{"Handle", "Summary", "May"} {
			if fields.FieldByName(field).IsZero() {
				t.Errorf("%s has no %s", name, field)
			}
		}
	}
}

func TestCallRunsTheHandlerAsTheSessionsCaller(t *testing.T) {
	r := deskrig.New(t, "")
	r.Branch("fee")
	r.Commit("Add the fee", deskrig.Files{"fee.go": "return total / n\n"})
	p := r.Propose()
	// Like a server, this carrier gives each change its real tip.
	local := carrier(func(ctx context.Context, e ops.Errand) error {
		for _, change := range e.Changes {
			change.Tip = r.Tip()
		}
		return e.Run(ctx, ops.Session{Desk: r.Desk, Reports: r.Reports(), Caller: r.Author})
	})
	p.Tip = p.Head

	receipt, err := ops.Submit.Call(t.Context(), local, p)
	r.Check(err)
	r.Answer(receipt.Assignment, deskrig.Approve)
	decision, err := ops.Decide.Call(t.Context(), local, p)
	r.Check(err)
	if decision.State != gate.Approved {
		t.Fatalf("the change is %s", decision.State)
	}
	if by := r.Candidate(decision.Candidate).By; by.Session != r.Author.Session {
		t.Errorf("it was submitted by %s", by)
	}
	if _, err := ops.Candidate.Call(t.Context(), local, ops.ID{ID: "c404"}); !errors.Is(err, desk.ErrUnknown) {
		t.Errorf("an unknown candidate gets %v", err)
	}
}

func TestAWithheldChangeIsAnsweredByItsDecision(t *testing.T) {
	withholds := carrier(func(_ context.Context, e ops.Errand) error {
		e.Withhold(gate.Decision{State: gate.Held})
		return nil
	})
	receipt, err := ops.Submit.Call(t.Context(), withholds, record.Proposal{})
	if err != nil {
		t.Fatal(err)
	}
	if receipt.Decision == nil || receipt.Decision.State != gate.Held {
		t.Errorf("the receipt is %+v", receipt)
	}
}
