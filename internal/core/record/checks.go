package record

// Checks is one run of the policy's checks on a tree. It ends with the first that fails.
type Checks struct {
	Meta
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	// Commands is the digest of all the commands that the policy had, in order.
	Commands Digest        `json:"commands"`
	Results  []CheckResult `json:"results"`
	By       Caller        `json:"by"`
}

// CheckResult is how one check ended. A signal counts as 128 plus its number.
type CheckResult struct {
	Name      string `json:"name"`
	ExitCode  int    `json:"exit_code"`
	ElapsedMS int64  `json:"elapsed_ms"`
}

// StoredAs implements Record.
func (*Checks) StoredAs() string { return "checks" }
