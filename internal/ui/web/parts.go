package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/desk/report"
)

// partView is a page with one file of a change, or with what has changed since an earlier version.
type partView struct {
	*change
	Diff diff
	// Earlier is the version that the diff starts from, unless that is the base.
	Earlier *record.Candidate
	Mixed   bool
}

func filePage(r *request) error {
	c, err := r.change()
	if err != nil {
		return err
	}
	d, err := r.diffOf(c)
	if err != nil {
		return err
	}
	if err := d.only(r.in.PathValue("file"), r.in.FormValue("from")); err != nil {
		return err
	}
	return r.show("diff", d.Files[0].Path, partView{change: c, Diff: d})
}

func sincePage(r *request) error {
	c, err := r.change()
	if err != nil {
		return err
	}
	v := partView{change: c, Earlier: c.Version(strings.ToLower(r.in.PathValue("earlier")))}
	if v.Earlier == nil {
		return failure{http.StatusNotFound, fmt.Errorf("%s has no such version; its page lists them", c.Of.ID)}
	}
	files, mixed, err := r.reports.Since(r.ctx, v.Earlier, c.Of)
	if err != nil {
		return err
	}
	v.Diff, v.Mixed = newDiff(files, nil, c.Path+"/since/"+v.Earlier.ID+"?file="), mixed
	file := r.in.FormValue("file")
	if file == "" {
		v.Diff.fit()
		return r.show("diff", "Since "+v.Earlier.ID, v)
	}
	if err := v.Diff.only(file, r.in.FormValue("from")); err != nil {
		return err
	}
	return r.show("diff", "Since "+v.Earlier.ID, v)
}

type runView struct {
	*record.Review
	Path, Subject string
	Prompt, Reply report.Stored
}

func runPage(r *request) error {
	of, err := r.candidate(r.in.PathValue("candidate"))
	if err != nil {
		return err
	}
	v := runView{Path: ChangePath(r.Project, of.ID), Subject: cmp.Or(report.Subject(of), of.ID)}
	v.Review, v.Prompt, v.Reply, err = r.reports.Run(r.ctx, of, r.in.PathValue("review"))
	if err != nil {
		return err
	}
	if v.Review == nil {
		return failure{http.StatusNotFound, fmt.Errorf("%s has no such review; its page lists them", of.ID)}
	}
	return r.show("run", "Review "+v.ID, v)
}
