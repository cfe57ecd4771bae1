package record

// Severity says whether a finding holds the change.
type Severity string

// The severities.
const (
	Blocking Severity = "blocking"
	Note     Severity = "note"
)

// QuoteLocation is where a finding's quote was found. The finding is repaired when it is gone from there.
type QuoteLocation string

// The locations of a quote.
const (
	InAdded   QuoteLocation = "added"
	InRemoved QuoteLocation = "removed"
	InPatch   QuoteLocation = "patch" // across added and removed lines, or in a file's header
	InMessage QuoteLocation = "message"
	InFile    QuoteLocation = "file"
	InHistory QuoteLocation = "history" // a file that the commits add and then remove
)

// Finding is one thing that a reviewer objects to.
type Finding struct {
	ID       string        `json:"id"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Quote    string        `json:"quote"`
	Problem  string        `json:"problem"`
	Require  string        `json:"require"`
	Severity Severity      `json:"severity"`
	Place    QuoteLocation `json:"place,omitempty"`
	// Remains is set once the finding's words are erased.
	Remains *Remains `json:"remains,omitempty"`
	// NearSecret is set when the file has a secret, so that the code around the quote is not shown.
	NearSecret bool `json:"near_secret,omitempty"`
}

// FindingState is where a finding stands for one change.
type FindingState string

// The states. An open or disputed finding stands.
const (
	Open     FindingState = "open"
	Disputed FindingState = "disputed"
	Repaired FindingState = "repaired"
	Settled  FindingState = "settled"
	Disposed FindingState = "disposed"
)

// Stands reports whether a finding in this state still needs someone.
func (s FindingState) Stands() bool { return s == Open || s == Disputed }

// FindingStatus is a finding with what has become of it.
type FindingStatus struct {
	Finding
	State    FindingState `json:"state"`
	Review   string       `json:"review"`
	Reviewer string       `json:"reviewer"`
	// Disposal is the latest disposal that bears on the finding, even if the finding has come back since.
	Disposal *Disposal `json:"disposal,omitempty"`
	// How is the settling reviewer's account of the fix.
	How string `json:"how,omitempty"`
}

// Settlement is a reviewer's statement that an earlier finding was fixed.
type Settlement struct {
	Finding string `json:"finding"`
	How     string `json:"how"`
}

// Disposal sets a finding aside, as a known defect or as wrong.
type Disposal struct {
	Meta
	Thread  string `json:"thread"`
	Finding string `json:"finding"`
	Defect  string `json:"defect,omitempty"`
	// Title is the defect's title, if the defect is in the user's tracker and not in the ledger.
	Title string `json:"title,omitempty"`
	Wrong string `json:"wrong,omitempty"`
	By    Caller `json:"by"`
}

// Defect is a known fault in the built-in list.
type Defect struct {
	Meta
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
	By     Caller `json:"by"`
}

// StoredAs implements Record.
func (*Disposal) StoredAs() string { return "disposal" }

// StoredAs implements Record.
func (*Defect) StoredAs() string { return "defect" }
