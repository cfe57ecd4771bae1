package web

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/desk/report"
)

const (
	// recentEntries is how much of the history the queue shows.
	recentEntries = 8
	entriesOnPage = 50
	// rowsInSection is how many rows a section shows until all are asked for.
	rowsInSection = 50
)

// section is a part of the queue.
type section struct {
	Rows []report.Row
	// Left counts those that are not shown.
	Left int
}

func (s section) Total() int { return len(s.Rows) + s.Left }

type queueView struct {
	Yours, Others, Admitted section
	History                 historyView
}

func (s *Site) queuePage(r *request) error {
	kept, _ := s.queues.LoadOrStore(strings.ToLower(r.Project), &report.Queue{})
	rows, err := kept.(*report.Queue).Rows(r.ctx, r.reports)
	if err != nil {
		return err
	}
	var v queueView
	add := func(to *section, row report.Row) {
		if len(to.Rows) < rowsInSection || r.in.URL.Query().Has("all") {
			to.Rows = append(to.Rows, row)
		} else {
			to.Left++
		}
	}
	// What waits for a person comes oldest first, and the rest newest first.
	yours := func(row report.Row) bool { return row.Failure != "" || row.Needs == gate.NeedsPerson }
	for _, row := range rows {
		if yours(row) {
			// A row has room for few reasons, and must show the one that calls a person.
			slices.SortStableFunc(row.Reasons, personFirst)
			add(&v.Yours, row)
		}
	}
	for _, row := range slices.Backward(rows) {
		if yours(row) {
			continue
		}
		if row.State == gate.Held {
			add(&v.Others, row)
		} else {
			add(&v.Admitted, row)
		}
	}
	v.History = r.history("", 0, recentEntries)
	r.Tab = "queue"
	if v.Yours.Total() > 0 {
		return r.show("queue", fmt.Sprintf("(%d) Needs you", v.Yours.Total()), v)
	}
	return r.show("queue", "Queue", v)
}

// personFirst orders the reasons that call for a person before all others.
func personFirst(a, b gate.Reason) int {
	switch {
	case a.Needs == gate.NeedsPerson && b.Needs != gate.NeedsPerson:
		return -1
	case a.Needs != gate.NeedsPerson && b.Needs == gate.NeedsPerson:
		return 1
	}
	return 0
}

type historyView struct {
	Query   string
	Entries []report.Entry
	// Older is where the next page starts, if there is one.
	Older   int64
	Failure error
}

func (r *request) history(query string, before int64, count int) historyView {
	v := historyView{Query: query}
	v.Entries, v.Failure = r.reports.History(r.ctx, query, before, count+1)
	if len(v.Entries) > count {
		v.Entries, v.Older = v.Entries[:count], v.Entries[count-1].Seq
	}
	return v
}

func historyPage(r *request) error {
	before, _ := strconv.ParseInt(r.in.FormValue("before"), 10, 64) // Anything else starts at the newest.
	r.Tab = "history"
	return r.show("history", "History", r.history(strings.TrimSpace(r.in.FormValue("q")), max(0, before), entriesOnPage))
}

// pulse changes whenever the ledger does, and starts no git.
func pulse(r *request) error {
	revision, err := r.reports.Revision(r.ctx)
	if err != nil {
		return err
	}
	r.out.Header().Set("Content-Type", "text/plain")
	_, err = fmt.Fprint(r.out, revision)
	return err
}

func settingsPage(r *request) error {
	seats, err := r.reports.Seats(r.ctx, r.caller)
	if err != nil {
		return err
	}
	r.Tab = "settings"
	return r.show("settings", "Seats and settings", seats)
}
