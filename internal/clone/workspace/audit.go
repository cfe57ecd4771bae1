package workspace

import (
	"context"
	"fmt"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/audit"
	"seconder/internal/desk/ops"
)

// Audit is an audit's report, and why it may be out of date.
type Audit struct {
	audit.Report
	// Error says why the remote was not heard, when the report was to reach the target's tip.
	Error string `json:"error,omitempty"`
}

// Audit fetches the recorded target and audits it. A range is A..B, A.., or B alone.
func (w *Workspace) Audit(ctx context.Context, text string) (Audit, error) {
	var a Audit
	err := w.loadTarget(ctx)
	if err != nil {
		return a, err
	}
	if w.target == nil {
		return a, audit.ErrNoRecord
	}
	t, tracking := w.target, w.target.Tracking(w.target.Branch)
	start, end, ranged := strings.Cut(text, "..")
	if !ranged {
		start, end = "", text
	}
	var req audit.Request
	if start != "" {
		// After the fetch, origin/main.. would always be empty. A commit that only the fetch brings is read below.
		req.From, _ = w.Repo.Resolve(ctx, start)
	}
	_, unheard := w.FetchTip(ctx)
	if unheard != nil {
		clear(w.refs)
	}
	if req.Tip, err = w.trunk(ctx, ""); err != nil {
		return a, err
	}
	if start != "" && req.From == "" {
		if req.From, err = w.Repo.Resolve(ctx, start); err != nil {
			return a, err
		}
	}
	end = strings.TrimPrefix(end, ".")
	if end != "" {
		if req.To, err = w.Repo.Resolve(ctx, end); err != nil {
			return a, err
		}
	}
	published := w.refs[tracking] != ""
	if published {
		if req.Sightings, err = w.Repo.Sightings(ctx, tracking); err != nil {
			return a, err
		}
	} else {
		req.Tip = t.Baseline
	}
	req.Now = time.Now()
	a.Report, err = ops.Audit.Call(ctx, w, req)
	if err != nil {
		return a, err
	}
	if !published && !t.Receives() {
		a.Notes = append(a.Notes, fmt.Sprintf("%s has not been seen on %s yet, so this is only the work that moved its baseline up",
			record.ShortRef(t.Branch), t.Remote))
	} else if unheard != nil && req.To == "" {
		a.Error = fmt.Sprintf("%v\nlater landings may be missing; to audit only what this clone has, run seconder audit %s",
			unheard, strings.TrimPrefix(tracking, "refs/remotes/"))
	}
	return a, nil
}
