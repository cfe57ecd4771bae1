package objection

import (
	"fmt"
	"maps"
	"slices"

	"seconder/internal/core/record"
)

// The names in this file are a stored format: the ledger finds objections by them.

// CandidateKey finds a candidate's objection records, the acts that were shown them, and the candidates that inherit them.
func CandidateKey(id string) string { return "objection on " + id }

func pathKey(path record.Path) string { return "objection path " + string(path) }

// A record is filed under its lowest hashes, and looked for under more, since the change that contains it may be larger.
// An objection is always found by its paths, so these only limit how it is found in a file of another name.
const (
	filedLines  = 2048
	soughtLines = 8192
)

// Keys returns what an objection record is filed under.
func Keys(o *record.Objection) []string {
	keys := []string{CandidateKey(o.Candidate)}
	for _, f := range o.Findings {
		keys = append(keys, pathKey(record.Path(f.File)))
	}
	if o.Edits != nil {
		keys = append(keys, editKeys(*o.Edits, filedLines)...)
	}
	return keys
}

// Keys returns the keys under which every objection that may bear on the change is filed.
func (c *Change) Keys() []string { return editKeys(c.edits, soughtLines) }

func editKeys(edits record.Edits, most int) []string {
	var keys []string
	for _, f := range edits.Files {
		for _, name := range names(f) {
			keys = append(keys, pathKey(name))
		}
	}
	lines := lineSet{}
	for e := range each(edits) {
		lines.add(landmarks(e)...)
	}
	sorted := slices.Sorted(maps.Keys(lines))
	for _, line := range sorted[:min(len(sorted), most)] {
		keys = append(keys, fmt.Sprintf("objection line %016x", uint64(line)))
	}
	return keys
}

// Raises reports whether a review objects to its candidate. callsPerson is the policy's test of a risk.
func Raises(r *record.Review, callsPerson func(record.Risk) bool) bool {
	if !r.Outcome.IsVerdict() {
		return false
	}
	return r.Outcome != record.Approve || r.RiskWord != "" || callsPerson(r.Risk)
}

// Blocking returns the findings that hold a change.
func Blocking(r *record.Review) []record.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f record.Finding) bool { return f.Severity != record.Blocking })
}
