package policy

import (
	"fmt"
	"path"
	"strings"
	"time"
	"unicode"

	"seconder/internal/core/record"
)

// key is one setting. Parse, Set, YAML, Template and Schema all work from the one list of them.
type key struct {
	// name is dotted, as in "gate.push".
	name  string
	value value
	help  string
}

// keys lists the settings in the file's order, each bound to its field of p.
func (p *Policy) keys() []key {
	riskLevels := []string{string(record.High), string(record.Med), string(record.Low), never}
	keys := []key{
		{"mode", oneOf(&p.Mode, Enforce, Advise, Off), "advise: review and report, never hold. off: do nothing"},
		{"branches", list{to: &p.Branches, check: checkBranchGlob}, `further gated branches, such as "release/*"`},
		{"gate.push", oneOf(&p.Gate.Push, PushTargets, PushAll), "all: pushing any branch needs an admitted change"},
		{"gate.wait", span{&p.Gate.Wait, 0}, "a hook starts a missing review and waits this long for it"},
		{"gate.commit", flag{&p.Gate.Commit}, "true: each commit needs a review of its staged tree and message"},
		{"review.by", list{to: &p.Review.By, check: checkReviewer, required: true},
			`reviewer names, "role:NAME" or "seat:NAME", tried in order`},
		{"review.other_vendor", oneOf(&p.Review.OtherVendor, Prefer, Require),
			"require: a model from the author's own vendor never counts"},
		{"review.approvals", count{&p.Review.Approvals}, "how many reviewers must approve"},
		{"review.timeout", span{&p.Review.Timeout, time.Millisecond}, "for one run of a launched reviewer"},
		{"review.patience", span{&p.Review.Patience, time.Millisecond}, "for a standing reviewer's silence"},
		{"review.max_rounds", count{&p.Review.MaxRounds}, "after this many rejections a person decides"},
		{"review.harsh", flag{&p.Review.Harsh}, "true: attack every changed line, and every finding blocks"},
		{"review.guide", prose{&p.Review.Guide, cleanGuide}, "the project's own instructions to reviewers, if the file exists"},
		{"review.generated", list{to: &p.Review.Generated, check: checkPathGlob},
			"files that the reviewer need not be shown; locks is the usual lock files"},
		{"risk.person_from", oneOf(&p.Risk.PersonFrom, riskLevels...), "the risk that calls a person; or med, low, never"},
		{"risk.person_paths", list{to: &p.Risk.PersonPaths, check: checkPathGlob},
			`files that call a person, as in .gitignore: "*.sql" matches at any depth`},
		{"risk.rubric", prose{to: &p.Risk.Rubric}, "added to the built-in rubric for risk"},
		{"checks", checks{&p.Checks}, "must pass before landing, such as {name: test, run: go test ./...}"},
	}
	return append(keys, p.Drive.keys()...)
}

// Keys returns the dotted name of each setting, in the file's order.
func Keys() []string {
	var names []string
	for _, k := range new(Policy).keys() {
		names = append(names, k.name)
	}
	return names
}

// split returns the key's section, which is empty at the top level, and its name there.
func (k key) split() (section, leaf string) {
	if section, leaf, nested := strings.Cut(k.name, "."); nested {
		return section, leaf
	}
	return "", k.name
}

func checkReviewer(entry string) error {
	name := entry
	if kind, rest, found := strings.Cut(entry, ":"); found && (kind == "role" || kind == "seat") {
		name = rest
	}
	if name == "" || strings.ContainsAny(name, ":,") || strings.ContainsFunc(name, unicode.IsSpace) {
		return fmt.Errorf(`%q is not a reviewer; write auto, a name such as codex, "role:NAME" or "seat:NAME"`, entry)
	}
	return nil
}

// cleanGuide spells the path as git does, so that a change to the guide is recognised.
func cleanGuide(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	clean := path.Clean(file)
	top, _, _ := strings.Cut(clean, "/")
	outside := top == "" || top == ".." || top == "~"
	isFolder := top == "." || strings.HasSuffix(file, "/")
	if outside || isFolder || strings.Contains(file, `\`) || strings.ContainsFunc(file, unicode.IsControl) {
		return "", fmt.Errorf("%q is not a file in the repository; write a path such as docs/REVIEW.md", file)
	}
	return clean, nil
}
