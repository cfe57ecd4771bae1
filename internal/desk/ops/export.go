package ops

// ExportType is the media type of an export.
const ExportType = "application/jsonl"

// The routes that move a ledger. The export itself is the answer of the first, and the body of the others.
var (
	Export  = Route{Name: "export", Summary: "Read a project's whole ledger", May: readers}
	Import  = Route{Name: "import", Summary: "Add an export as history, which admits nothing", May: admin, Streams: true}
	Restore = Route{Name: "restore", Summary: "Bring a server's export back whole, in a project that has no candidate",
		May: admin, Streams: true}
)
