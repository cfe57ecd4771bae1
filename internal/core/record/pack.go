package record

// Pack is git objects that a server keeps in the ledger, where every other server and worker finds them.
type Pack struct {
	Meta
	Content Digest `json:"content"`
	// Needs lists the upstream's commits whose objects the pack leaves out.
	Needs []string `json:"needs,omitempty"`
}

// StoredAs implements Record.
func (*Pack) StoredAs() string { return "pack" }
