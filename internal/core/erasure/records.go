package erasure

import (
	"strings"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

// Finding erases a finding's words, and leaves what it is matched by.
func Finding(f *record.Finding) {
	if f.Remains != nil {
		return
	}
	remains := &record.Remains{Quote: review.QuoteTrace(*f), Problem: f.ProblemTrace(), Lines: review.TraceLines(f.Quote)}
	remains.Heaviest, remains.Weight = objection.TraceQuote(*f)
	f.Remains = remains
	f.Quote = record.Erased
	f.Problem = record.Erased
	f.Require = record.Erased
}

// fields are the places in a record that can hold code, or words about it.
type fields struct {
	words    []*string
	findings []*record.Finding
}

func (f *fields) addFindings(findings []record.Finding) {
	for i := range findings {
		f.findings = append(f.findings, &findings[i])
	}
}

func fieldsOf(r record.Record) fields {
	var f fields
	switch r := r.(type) {
	case *record.Candidate:
		f.words = []*string{&r.Message, &r.Proposal.Summary, &r.Proposal.Evidence}
	case *record.Assignment:
		f.words = []*string{&r.Proposal.Summary, &r.Proposal.Evidence}
	case *record.Review:
		f.words = []*string{&r.Cause, &r.RiskWord, &r.RiskReason, &r.Summary, &r.Words}
		for i := range r.Settled {
			f.words = append(f.words, &r.Settled[i].How)
		}
		for i := range r.Unplaced {
			dropped := &r.Unplaced[i]
			f.words = append(f.words, &dropped.File, &dropped.Quote, &dropped.Problem, &dropped.Require)
		}
		f.addFindings(r.Findings)
	case *record.Objection:
		f.addFindings(r.Findings)
	case *record.Page:
		f.words = []*string{&r.Subject}
		for i := range r.Causes {
			f.words = append(f.words, &r.Causes[i].Message)
		}
	case *record.Exception:
		f.words = []*string{&r.Reason}
	case *record.Disposal:
		f.words = []*string{&r.Wrong, &r.Title}
	case *record.Defect:
		f.words = []*string{&r.Title, &r.Detail}
	case *record.Delivery:
		f.words = []*string{&r.Error}
	}
	return f
}

// erase leaves an empty field empty, since decisions ask whether there were any words.
func (f fields) erase() {
	for _, text := range f.words {
		if *text != "" {
			*text = record.Erased
		}
	}
	for _, finding := range f.findings {
		Finding(finding)
	}
}

// scrub erases only the marks. A quote with a gap would match nothing, so it is erased whole.
func (f fields) scrub(marks *strings.Replacer) {
	for _, text := range f.words {
		*text = marks.Replace(*text)
	}
	for _, finding := range f.findings {
		if marks.Replace(finding.Quote) != finding.Quote {
			Finding(finding)
		}
		finding.Problem = marks.Replace(finding.Problem)
		finding.Require = marks.Replace(finding.Require)
	}
}

// ownerOf returns the candidate whose words a record holds. What people and authors decided belongs to none.
func ownerOf(r record.Record) string {
	switch r := r.(type) {
	case *record.Candidate:
		return r.ID
	case *record.Assignment:
		return r.Candidate
	case *record.Review:
		return r.Candidate
	case *record.Objection:
		return r.Candidate
	case *record.Page:
		return r.Candidate
	}
	return ""
}
