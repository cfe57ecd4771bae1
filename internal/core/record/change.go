package record

import (
	"slices"
)

// Rewrite is a push that would take commits off a branch.
type Rewrite struct {
	// Replaces is the tip that would be lost.
	Replaces string `json:"replaces"`
	Deletes  bool   `json:"deletes,omitempty"`
}

// Proposal names a change to the desk, in object ids alone. The desk works out its base.
type Proposal struct {
	// Target is the full name of the branch to land on, and Tip is where that stands.
	Target string `json:"target"`
	Tip    string `json:"tip,omitempty"`
	// PolicyCommit is the tip of the recorded target: the policy is read there, and its history needs no review.
	PolicyCommit string `json:"trunk,omitempty"`
	Head         string `json:"head"`
	// Start limits the change to what follows this commit.
	Start string `json:"start,omitempty"`
	// Staged marks a Head made from the index. Its message is then part of the change.
	Staged bool `json:"staged,omitempty"`
	// Committed marks a staged change whose Head is a finished commit.
	Committed bool `json:"committed,omitempty"`
	// Dirty marks a Head made from the working tree.
	Dirty   bool     `json:"dirty,omitempty"`
	Rewrite *Rewrite `json:"rewrite,omitempty"`
	// Pull is set by the drive.
	Pull *PullRef `json:"pull,omitempty"`
	// Whole asks for a review of all of the change, although its first part is approved.
	Whole bool `json:"whole,omitempty"`

	// Owner is whose clone Branch is in. A server sets it, since many people use one name, such as main.
	Owner    string `json:"owner,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Issue    string `json:"issue,omitempty"`
	Summary  string `json:"summary,omitempty"`
	Evidence string `json:"evidence,omitempty"`
}

// Version is what a tree holds at a path. The zero value means nothing is there.
type Version struct {
	Mode string `json:"mode,omitempty"`
	ID   string `json:"id,omitempty"`
}

// File is one changed path.
type File struct {
	Path Path    `json:"path"`
	Old  Version `json:"old,omitzero"`
	New  Version `json:"new,omitzero"`
}

// Span is the difference between two commits.
type Span struct {
	// Base is empty where history starts inside the span.
	Base     string `json:"base"`
	Head     string `json:"head"`
	BaseTree string `json:"base_tree"`
	Tree     string `json:"tree"`
	Files    []File `json:"files"`
	// Transient is what the commits put at paths that the net change leaves alone.
	Transient []File `json:"passing,omitempty"`
	// Fleeting is what the commits add to the changed files and remove again.
	// It is nil in a record of ledger format 1.
	Fleeting []Fleeting `json:"fleeting,omitzero"`
	// TooLarge names the limit that the span is past. It is then known by its trees alone, and lists no file.
	TooLarge string `json:"too_large,omitempty"`
}

// Fleeting is the lines that pass through one file.
type Fleeting struct {
	Path Path `json:"path"`
	// Lines are in the order of their hashes, which are exact and have no weights.
	Lines Lines `json:"lines"`
}

// Empty reports whether the span brings no content into history.
func (s Span) Empty() bool { return len(s.Files) == 0 && len(s.Transient) == 0 && s.TooLarge == "" }

// Touched returns the paths of Files and Transient.
func (s Span) Touched() []string { return slices.Compact(Paths(slices.Concat(s.Files, s.Transient))) }

// Paths returns the files' paths. It is never nil.
func Paths(files []File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = string(f.Path)
	}
	return paths
}

// Sketch is a sample of a change's lines: the lowest of their hashes, in order.
type Sketch []uint32

// Candidate is a submitted change.
type Candidate struct {
	Meta
	Thread   string   `json:"thread"`
	Proposal Proposal `json:"proposal"`
	Span
	// FullSpan is the whole change, when the candidate is only what follows an admitted part of it.
	// Follows then lists, for each link of that part, the candidates that covered it.
	FullSpan *Span      `json:"onto,omitempty"`
	Follows  [][]string `json:"follows,omitempty"`

	Message string `json:"message"`
	PatchID string `json:"patch_id"`
	Patch   Digest `json:"patch"`
	// Opaque lists the files that no reviewer can be shown, other than plain images and fonts.
	Opaque []Path `json:"opaque,omitempty"`
	Sketch Sketch `json:"sketch,omitempty"`

	// Inherits lists the candidates whose objections bore on this one when it was submitted.
	Inherits []string `json:"inherits,omitempty"`

	By      Caller   `json:"by"`
	Authors []Caller `json:"authors"`
	// Vendors are the makers of models that the Co-authored-by trailers name.
	Vendors []string `json:"vendors,omitempty"`
	// Forgotten is set once the candidate's texts are erased. Patch is then empty.
	Forgotten *Forgotten `json:"forgotten,omitempty"`
}

// Whole returns the candidate together with the part that it follows, if any.
func (c *Candidate) Whole() Span {
	if c.FullSpan != nil {
		return *c.FullSpan
	}
	return c.Span
}

// StandsOn reports whether the candidate is only the follow-up to a part that the candidate with this id covered.
func (c *Candidate) StandsOn(id string) bool {
	return slices.ContainsFunc(c.Follows, func(link []string) bool { return slices.Contains(link, id) })
}

// Submission makes a further caller an author, for submitting a candidate that was already stored.
type Submission struct {
	Meta
	Thread    string `json:"thread"`
	Candidate string `json:"candidate"`
	By        Caller `json:"by"`
}

// Commit notes who made a commit. The sketch finds it again after a rebase or a squash.
type Commit struct {
	Meta
	Commit string `json:"commit"`
	Sketch Sketch `json:"sketch,omitempty"`
	By     Caller `json:"by"`
}

// Landed notes that the target was seen to hold a candidate, which saves working that out again.
type Landed struct {
	Meta
	Thread    string `json:"thread"`
	Candidate string `json:"candidate"`
}

// StoredAs implements Record.
func (*Candidate) StoredAs() string { return "candidate" }

// StoredAs implements Record.
func (*Submission) StoredAs() string { return "submission" }

// StoredAs implements Record.
func (*Commit) StoredAs() string { return "commit" }

// StoredAs implements Record.
func (*Landed) StoredAs() string { return "landed" }
