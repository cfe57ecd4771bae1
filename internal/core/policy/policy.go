// Package policy reads, edits and answers questions about a repository's .seconder.yml.
// It does no I/O.
package policy

import (
	"time"

	"seconder/internal/core/record"
)

// File is the policy's path from the top of the repository.
const File = ".seconder.yml"

// MaxSize is the length in bytes of the largest policy that Parse reads.
const MaxSize = 8 << 20

// Mode says whether the gate holds changes.
type Mode string

// The modes. Advise reviews and reports, and never holds.
const (
	Enforce Mode = "enforce"
	Advise  Mode = "advise"
	Off     Mode = "off"
)

// Push says which pushes need an admitted change.
type Push string

// PushTargets gates only the pushes to gated branches, and PushAll the pushes to any branch.
const (
	PushTargets Push = "targets"
	PushAll     Push = "all"
)

// OtherVendor says how much it matters that the reviewer's maker is not the author's.
type OtherVendor string

// With Prefer a same-vendor review counts and is flagged. With Require it is passed over.
const (
	Prefer  OtherVendor = "prefer"
	Require OtherVendor = "require"
)

// never is the value of risk.person_from with which no label calls a person.
const never = "never"

// Policy is the rules in force, with the defaults filled in. Its JSON names are the file's keys.
type Policy struct {
	Mode     Mode     `json:"mode"`
	Branches []string `json:"branches"`
	Gate     Gate     `json:"gate"`
	Review   Review   `json:"review"`
	Risk     Risk     `json:"risk"`
	Checks   []Check  `json:"checks"`
	Drive    Drive    `json:"drive"`
}

// Gate says what the hooks stop.
type Gate struct {
	Push   Push          `json:"push"`
	Wait   time.Duration `json:"wait"`
	Commit bool          `json:"commit"`
}

// Review says who reviews, and how.
type Review struct {
	By          []string      `json:"by"`
	OtherVendor OtherVendor   `json:"other_vendor"`
	Approvals   int           `json:"approvals"`
	Timeout     time.Duration `json:"timeout"`
	Patience    time.Duration `json:"patience"`
	MaxRounds   int           `json:"max_rounds"`
	Harsh       bool          `json:"harsh"`
	// Guide is a clean path from the top of the repository, or empty for none.
	Guide     string   `json:"guide"`
	Generated []string `json:"generated"`
}

// Risk says when a person is called.
type Risk struct {
	PersonFrom  string   `json:"person_from"`
	PersonPaths []string `json:"person_paths"`
	Rubric      string   `json:"rubric"`
}

// Check is a shell command that must pass before a change lands.
type Check struct {
	Name string `json:"name"`
	Run  string `json:"run"`
}

// Default returns the policy of a repository that has no policy file.
func Default() Policy {
	return Policy{
		Mode:     Enforce,
		Branches: []string{},
		Gate:     Gate{Push: PushTargets, Wait: 5 * time.Minute},
		Review: Review{
			By:          []string{"auto"},
			OtherVendor: Prefer,
			Approvals:   1,
			Timeout:     10 * time.Minute,
			Patience:    30 * time.Minute,
			MaxRounds:   5,
			Guide:       "REVIEW.md",
			Generated:   []string{locks},
		},
		Risk:   Risk{PersonFrom: string(record.High), PersonPaths: []string{}},
		Checks: []Check{},
		Drive:  defaultDrive(),
	}
}

// CallsPerson reports whether the label is at or above risk.person_from.
// An unknown label is not: the decision has a rule of its own for that.
func (p Policy) CallsPerson(risk record.Risk) bool {
	if p.Risk.PersonFrom == never || risk.Rank() == 0 {
		return false
	}
	return risk.Rank() >= record.Risk(p.Risk.PersonFrom).Rank()
}
