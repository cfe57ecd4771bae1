package web

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/desk/report"
)

// The queue shows the last few of the history, and a section its first rows until all are asked for.
const recentEntries, entriesOnPage, rowsInSection = 8, 50, 50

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

func (s *Site) queuePage(r *request) (err error) {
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
	rank := map[gate.Needs]int{gate.NeedsPerson: -1}
	for _, row := range rows {
		if yours(row) {
			// A row has room for few reasons, and must show the one that calls a person.
			slices.SortStableFunc(row.Reasons, func(a, b gate.Reason) int { return rank[a.Needs] - rank[b.Needs] })
			add(&v.Yours, row)
		}
	}
	for _, row := range slices.Backward(rows) {
		if !yours(row) {
			add(map[bool]*section{true: &v.Others, false: &v.Admitted}[row.State == gate.Held], row)
		}
	}
	v.History = r.history("", 0, recentEntries)
	r.Tab = "queue"
	if v.Yours.Total() > 0 {
		return r.show("queue", fmt.Sprintf("(%d) Needs you", v.Yours.Total()), v)
	}
	return r.show("queue", "Queue", v)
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
	if v.Entries, v.Failure = r.reports.History(r.ctx, query, before, count+1); len(v.Entries) > count {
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
	if err == nil {
		r.out.Header().Set("Content-Type", "text/plain")
		_, err = fmt.Fprint(r.out, revision)
	}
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
