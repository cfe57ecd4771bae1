package api

import (
	"seconder/internal/audit"
	"seconder/internal/record"
	"seconder/internal/report"
	"seconder/internal/wire"
)

// ofCandidate looks up the candidate that a route names, and where the upstream stands now.
func ofCandidate[Out any](read func(call, *record.Candidate) (Out, error)) func(call, wire.ID) (Out, error) {
	return func(c call, in wire.ID) (none Out, err error) {
		candidate, err := c.Desk.Candidate(c, in.ID)
		if err != nil {
			return none, err
		}
		if _, err := c.Trunk(c); err != nil {
			return none, err
		}
		return read(c, candidate)
	}
}

func (s *Server) reportRoutes() {
	serve(s, wire.Show, reads, ofCandidate(func(c call, of *record.Candidate) (report.Shown, error) { return c.Reports.Show(c, of) }))
	serve(s, wire.ShowChange, reads, func(c call, p record.Proposal) (report.Shown, error) { return c.Reports.ShowChange(c, p) })
	serve(s, wire.Evidence, reads, ofCandidate(func(c call, of *record.Candidate) (report.Evidence, error) { return c.Reports.Evidence(c, of) }))
	serve(s, wire.Patch, reads, ofCandidate(func(c call, of *record.Candidate) ([]byte, error) {
		patch, err := c.Reports.StoredPatch(c, of)
		return []byte(patch), err
	}))
	serve(s, wire.Packet, reads, ofCandidate(func(c call, of *record.Candidate) (h wire.Handed, err error) {
		h.Packet, h.Decision, err = c.Reports.Packet(c, of)
		return h, err
	}))
	serve(s, wire.Excerpt, reads, func(c call, in wire.Place) ([]report.Line, error) {
		return c.Reports.Excerpt(c, in.Candidate, in.Finding), nil
	})
	serve(s, wire.Latest, ledger, func(c call, search report.Search) (*record.Candidate, error) {
		if search.Owner == "" || !c.Caller.IsPerson() {
			search.Owner = c.Caller.User
		}
		return c.Reports.Latest(c, search)
	})
	serve(s, wire.Inbox, reads, func(c call, in wire.Look) ([]wire.Item, error) {
		viewer := c.Caller
		if in.AsPerson {
			viewer.Kind = record.SeatPerson
		}
		found, err := c.Reports.Inbox(c, viewer, in.Waited)
		items := []wire.Item{}
		for _, item := range found {
			items = append(items, wire.Item{Item: item, Seq: item.Seq, Proposal: item.Proposal})
		}
		return items, err
	})
	serve(s, wire.Revision, ledger, func(c call, w wire.Watch) (wire.Seq, error) { return c.Revision(c, w, s.stopOf(c)) })
	serve(s, wire.Log, reads, func(c call, in wire.Count) ([]report.Event, error) { return c.Reports.Log(c, max(0, in.Count)) })
	serve(s, wire.Stats, reads, func(c call, in wire.Since) (report.Stats, error) {
		if _, err := c.Trunk(c); err != nil {
			return report.Stats{}, err
		}
		return c.Reports.Stats(c, in.Since)
	})
	serve(s, wire.Defects, ledger, func(c call, _ wire.None) ([]*record.Defect, error) { return c.Reports.Defects(c) })
	serve(s, wire.Seats, ledger, func(c call, _ wire.None) ([]report.Seat, error) { return c.Reports.Seats(c, c.Caller) })
	serve(s, wire.Audit, reads, func(c call, req audit.Request) (audit.Report, error) { return c.Audit(c, req) })
}
