package record

// Hit is a place that seems to hold a secret. It has nothing of the secret but a fingerprint.
type Hit struct {
	// Commit is empty for a hit in what the author says about the change.
	Commit string `json:"commit,omitempty"`
	// Root is set when that commit has no parent.
	Root bool `json:"root,omitempty"`
	// Tag names the tag in whose message the hit is.
	Tag string `json:"tag,omitempty"`
	// Path is the file. Without one, In names the text, such as "message" or "summary".
	Path Path   `json:"path,omitempty"`
	In   string `json:"in,omitempty"`
	Line int    `json:"line,omitempty"`
	// Kind is the id of the rule that found it.
	Kind        string `json:"kind"`
	Fingerprint string `json:"fingerprint"`
}

// InFileNames is the In of a hit that is in the name of a new file.
const InFileNames = "list of new files"

// Within returns a copy of the hit that is placed in the named text, which is no file.
func (h Hit) Within(text string) Hit {
	h.In = text
	return h
}

// Same reports whether two hits are one secret in one file, as they are after a rebase or an amend.
func (h Hit) Same(other Hit) bool {
	return h.Fingerprint == other.Fingerprint && h.Path == other.Path && h.Kind == other.Kind
}

// Scan is what the search for secrets found in a head and the commits that lead to it, apart from what
// the target allows. It is stored only where the ledger would otherwise say something else.
type Scan struct {
	Meta
	Target string `json:"target"`
	Head   string `json:"head"`
	// Uncommitted is set when Head was made from the index or the working tree.
	Uncommitted bool  `json:"uncommitted,omitempty"`
	Hits        []Hit `json:"hits,omitempty"`
	// ListFault says why the target's allow-list cannot be read.
	ListFault string `json:"list_fault,omitempty"`
	By        Caller `json:"by"`
}

// ScanPrefix starts the id of a scan. A person gives that id to clear in place of a candidate's id.
const ScanPrefix = "leak"

// StoredAs implements Record.
func (*Scan) StoredAs() string { return "scan" }
