package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"seconder/internal/desk/stats"
	"seconder/internal/ui/view"
)

type statsView struct {
	stats.Stats
	// Asked is the text that gave Since.
	Asked                 string
	Headlines             []headline
	Landings, Fates, Ends []slice
	Landing, Reviewing    columns
	Rounds                []bar
	Raisers               []raiser
}

type headline struct{ Figure, Label, Detail string }

// raiser is a reviewer with its findings drawn.
type raiser struct {
	stats.ReviewerStats
	Slices []slice
	Cost   string
}

func statsPage(r *request) error {
	v := statsView{Asked: strings.ToLower(cmp.Or(r.in.FormValue("since"), stats.DefaultSince))}
	since, err := stats.Since(v.Asked, time.Now())
	if err != nil {
		return failure{http.StatusBadRequest, err}
	}
	v.Stats, err = r.reports.Stats(r.ctx, since)
	if err != nil {
		return err
	}
	v.Headlines = headlines(v.Stats)
	v.Landings = landingSlices(v.Landed)
	v.Fates = fateSlices(v.Findings)
	v.Ends = endSlices(v.Work)
	v.Landing = columnsOf(v.Series, func(p stats.Period) []slice { return landingSlices(p.Landed) })
	v.Reviewing = columnsOf(v.Series, func(p stats.Period) []slice { return endSlices(p.Work) })
	most := 0
	for _, changes := range v.RoundsToApproval {
		most = max(most, changes)
	}
	for i, changes := range v.RoundsToApproval {
		laid := stack([]slice{{Tone: "plain", Count: changes}}, most)
		v.Rounds = append(v.Rounds, bar{Label: view.RoundsTaken(v.Stats, i), Count: changes, Slices: laid})
	}
	for _, reviewer := range v.Reviewers {
		laid := stack(fateSlices(reviewer.Findings), reviewer.Findings.Total)
		v.Raisers = append(v.Raisers, raiser{ReviewerStats: reviewer, Slices: laid, Cost: view.Cost(reviewer.Usage)})
	}
	r.Tab = "stats"
	return r.show("stats", "Stats", v)
}

func headlines(s stats.Stats) []headline {
	unbroken := func(ms int64) string { return strings.ReplaceAll(view.Waited(ms), " ", "\u00a0") }
	wait := func(label string, w stats.Wait) headline {
		if w.Count == 0 {
			return headline{Figure: "–", Label: label, Detail: "none yet"}
		}
		detail := fmt.Sprintf("%s; 90%% within %s; longest %s", view.Count(w.Count, "wait"), unbroken(w.P90MS), unbroken(w.LongestMS))
		return headline{Figure: view.Waited(w.MedianMS), Label: label, Detail: detail}
	}
	repaired := "findings repaired"
	if s.Findings.Repaired == 1 {
		repaired = "finding repaired"
	}
	return []headline{
		{
			Figure: view.Percent(s.Landed.NoPerson, s.Landed.Total),
			Label:  "landed with no person",
			Detail: fmt.Sprintf("%d of %s", s.Landed.NoPerson, view.Count(s.Landed.Total, "change")),
		},
		{
			Figure: fmt.Sprint(s.Findings.Repaired),
			Label:  repaired,
			Detail: fmt.Sprintf("of %s; %d contested", view.Count(s.Findings.Total, "blocking finding"), s.Findings.Contested),
		},
		wait("median wait for a review", s.ReviewWait),
		wait("median wait for a person", s.PersonWait),
		{
			Figure: view.Percent(s.SameVendor, s.Rounds),
			Label:  "by an author's own vendor",
			Detail: fmt.Sprintf("%d of %s", s.SameVendor, view.Count(s.Rounds, "round")),
		},
		{
			Figure: view.Cost(s.Usage),
			Label:  "cost",
			Detail: fmt.Sprintf("%d of %s reported none", s.Usage.WithoutCost, view.Count(s.Usage.Runs, "run")),
		},
	}
}

func landingSlices(l stats.Landed) []slice {
	return []slice{
		{Tone: "good", Label: "approved, no person", Count: l.NoPerson},
		{Tone: "plain", Label: "approved, with a person", Count: l.WithPerson},
		{Tone: "exception", Label: "waived", Count: l.Waived},
		{Tone: "exception pale", Label: "in a pause", Count: l.Paused},
		{Tone: "bad", Label: "not approved", Count: l.Unapproved},
	}
}

func fateSlices(f stats.Findings) []slice {
	return []slice{
		{Tone: "good", Label: "repaired", Count: f.Repaired},
		{Tone: "bad", Label: "contested", Count: f.Contested},
		{Tone: "warn", Label: "known defects", Count: f.Defects},
		{Tone: "dull", Label: "open", Count: f.Open},
	}
}

func endSlices(w stats.Work) []slice {
	return []slice{
		{Tone: "plain", Label: "no changes asked for", Count: w.Rounds - w.Rejections},
		{Tone: "warn", Label: "asked for changes", Count: w.Rejections},
		{Tone: "dull", Label: "failed", Count: w.Failures.Total},
	}
}
