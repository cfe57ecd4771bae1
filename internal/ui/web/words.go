package web

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/ui/view"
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
		"said":   said,
		// The page itself is what a person's commands and seconder show would lead to.
		"elsewhere": func(r gate.Reason) bool {
			return r.Needs != gate.NeedsPerson && r.Step.Verb != gate.DoShow
		},
	}
}

func said(o record.Outcome) string {
	switch o {
	case record.Approve:
		return "approves"
	case record.Changes:
		return "asks for changes"
	case record.Bandage:
		return "sees a bandage"
	case record.Unsure:
		return "is unsure"
	default:
		return "no verdict: " + string(o)
	}
}
