package web

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"seconder/internal/gate"
	"seconder/internal/record"
	"seconder/internal/view"
)

func helpers() template.FuncMap {
	return template.FuncMap{
		"ago": func(t time.Time) string {
			if time.Since(t).Abs() < time.Minute {
				return "just now"
			}
			return humanize.Time(t)
		},
		"stamp":  func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"clock":  func(t time.Time) string { return t.Local().Format("2006-01-02 15:04 MST") },
		"lasted": func(ms int64) string { return view.Lasted(time.Duration(ms) * time.Millisecond) },
		"short":  func(id string) string { return fmt.Sprintf("%.10s", id) },
		"lines":  func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) },
		"branch": record.ShortRef,
		"count":  view.Count,
		"comma":  humanize.Comma,
		"join":   strings.Join,
		"needs":  view.Needed,
		"said": func(o record.Outcome) string {
			if words, ok := map[record.Outcome]string{record.Approve: "approved", record.Changes: "asked for changes", record.Bandage: "a bandage", record.Unsure: "unsure"}[o]; ok {
				return words
			}
			return "no verdict: " + string(o)
		},
		"forPerson": func(r gate.Reason) bool { return r.Needs == gate.NeedsPerson },
	}
}
