package client

import (
	"context"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/ops"
)

// withheld is the error of a call that was not made, since its change has a secret.
type withheld struct{ decision gate.Decision }

func (w withheld) Error() string {
	if !w.decision.Holds(gate.SecretFound) {
		return "this change seems to hold a secret, so it is not sent to the server; take it out of history"
	}
	return desk.RefuseForSecret(w.decision).Error()
}

func hasAccount(p *record.Proposal) bool { return p.Summary+p.Evidence+p.Issue != "" }

// screen scans changes before anything of them is sent. The server learns only where the hits are, and says whether they are cleared.
func (d *Desk) screen(ctx context.Context, c *Client, changes []*record.Proposal, trial bool) error {
	for _, p := range changes {
		found, err := facts.ScanSecrets(ctx, d.Store, *p)
		if err != nil {
			return err
		}
		if len(found.Hits) == 0 {
			continue
		}
		op := ops.NoteSecrets
		if trial {
			op = ops.WeighSecrets
		}
		decision, err := Call(ctx, c, op, ops.Found{Scan: found.Scan}, nil)
		if err != nil {
			return err
		}
		if decision.State != "" {
			return withheld{decision}
		}
	}
	return nil
}
