package api

import (
	"seconder/internal/core/record"
	"seconder/internal/desk/audit"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/desk/stats"
)

// ofCandidate looks up the candidate that a route names, and where the upstream stands now.
func ofCandidate[Out any](read func(call, *record.Candidate) (Out, error)) func(call, ops.ID) (Out, error) {
	return func(c call, in ops.ID) (none Out, err error) {
		candidate, err := c.Desk.Candidate(c, in.ID)
		if err != nil {
			return none, err
		}
		if _, err := c.PolicyCommit(c); err != nil {
			return none, err
		}
		return read(c, candidate)
	}
}

func (s *Server) reportRoutes() {
	serve(s, ops.Show, reads, ofCandidate(func(c call, of *record.Candidate) (report.Shown, error) { return c.Reports.Show(c, of) }))
	serve(s, ops.ShowChange, reads, func(c call, p record.Proposal) (report.Shown, error) { return c.Reports.ShowChange(c, p) })
	serve(s, ops.Evidence, reads, ofCandidate(func(c call, of *record.Candidate) (report.Evidence, error) { return c.Reports.Evidence(c, of) }))
	serve(s, ops.Patch, reads, ofCandidate(func(c call, of *record.Candidate) ([]byte, error) {
		patch, err := c.Reports.StoredPatch(c, of)
		return []byte(patch), err
	}))
	serve(s, ops.Packet, reads, ofCandidate(func(c call, of *record.Candidate) (h ops.Handed, err error) {
		h.Packet, h.Decision, err = c.Reports.Packet(c, of)
		return h, err
	}))
	serve(s, ops.Excerpt, reads, func(c call, in ops.ExcerptRequest) ([]report.Line, error) {
		return c.Reports.Excerpt(c, in.Candidate, in.Finding), nil
	})
	serve(s, ops.Latest, ledger, func(c call, search report.Search) (*record.Candidate, error) {
		if search.Owner == "" || !c.Caller.IsPerson() {
			search.Owner = c.Caller.User
		}
		return c.Reports.Latest(c, search)
	})
	serve(s, ops.Inbox, reads, func(c call, in ops.Look) ([]ops.Item, error) {
		viewer := c.Caller
		if in.AsPerson {
			viewer.Kind = record.CallerPerson
		}
		found, err := c.Reports.Inbox(c, viewer, in.Waited)
		items := []ops.Item{}
		for _, item := range found {
			items = append(items, ops.Item{Item: item, Seq: item.Seq, Proposal: item.Proposal})
		}
		return items, err
	})
	serve(s, ops.Revision, ledger, func(c call, w ops.Watch) (ops.Seq, error) { return c.Revision(c, w, s.stopOf(c)) })
	serve(s, ops.Log, reads, func(c call, in ops.Count) ([]report.Event, error) { return c.Reports.Log(c, max(0, in.Count)) })
	serve(s, ops.Stats, reads, func(c call, in ops.Since) (stats.Stats, error) {
		if _, err := c.PolicyCommit(c); err != nil {
			return stats.Stats{}, err
		}
		return c.Reports.Stats(c, in.Since)
	})
	serve(s, ops.Defects, ledger, func(c call, _ ops.None) ([]*record.Defect, error) { return c.Reports.Defects(c) })
	serve(s, ops.Seats, ledger, func(c call, _ ops.None) ([]report.Seat, error) { return c.Reports.Seats(c, c.Caller) })
	serve(s, ops.Audit, reads, func(c call, req audit.Request) (audit.Report, error) { return c.Audit(c, req) })
}
