package record

import "strings"

// Target is the branch that the gate guards first and reads its policy from. The newest record counts.
type Target struct {
	Meta
	Remote string `json:"remote"`
	// Branch is a full ref name, as the remote has it.
	Branch string `json:"branch"`
	// Baseline is where the branch stood when the gate first saw it, or empty for the empty tree.
	Baseline string `json:"baseline,omitempty"`
	// Published is set once the branch has been seen on the remote. Until then Baseline is its tip.
	Published bool `json:"published,omitempty"`
	// Previous is the baseline before admitted work moved it up.
	Previous *string `json:"previous,omitempty"`
	By       Caller  `json:"by"`
}

// Here is the Remote of a target that is a branch of the repository which keeps the record.
const Here = "."

// Receives reports whether the gate judges pushes to this repository, and not from it.
func (t *Target) Receives() bool { return t != nil && t.Remote == Here }

// Place says where the branch is, as in "main on origin".
func (t *Target) Place() string {
	if t.Receives() {
		return ShortRef(t.Branch) + " in this repository"
	}
	return ShortRef(t.Branch) + " on " + t.Remote
}

// Tracking returns the local ref that mirrors the remote's branch.
func (t *Target) Tracking(branch string) string {
	if t.Receives() {
		return branch
	}
	return "refs/remotes/" + t.Remote + "/" + ShortRef(branch)
}

// ShortRef returns a branch's name without "refs/heads/".
func ShortRef(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

// StoredAs implements Record.
func (*Target) StoredAs() string { return "target" }
