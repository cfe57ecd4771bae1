package ops

import (
	"time"

	"seconder/internal/core/record"
)

// Route is what an operation is to HTTP. It is always a POST.
type Route struct {
	Name string
	// Summary, up to a semicolon, also completes "this token cannot".
	Summary string
	May     Who
	Needs   Needs
	// Personal is set for what a person does under their own token, which a clone asks them for.
	Personal bool
	// Global is set for a route that belongs to no one project.
	Global bool
	// Streams is set for a route whose body is an export, and not JSON.
	Streams bool
}

// Needs says what a server must have ready before a route's work.
type Needs int

const (
	// OnlyLedger is for work that starts no git, or waits for its own turn to do so.
	OnlyLedger Needs = iota
	// Objects waits for a turn to start git, and for the commits of the changes that are named.
	Objects
	// FreshTips does the same, and also asks the upstream anew where its branches stand.
	FreshTips
)

// Path returns where a route is served.
func (r Route) Path(project string) string {
	if r.Global {
		return "/v1/" + r.Name
	}
	return "/v1/projects/" + project + "/" + r.Name
}

// Request is every route's body.
type Request[In any] struct {
	Input In     `json:"input"`
	Pack  []byte `json:"pack,omitempty" doc:"A git pack with the commits that an earlier answer of 409 said are missing."`
}

// Response is every route's answer.
type Response[Out any] struct {
	Output Out `json:"output"`
}

// VendorHeader says which maker's model an author runs. It counts only where the token names none,
// and only to keep that maker's reviewers away.
const VendorHeader = "Seconder-Vendor"

// LongestWait is how long a route waits for news before it answers without any.
const LongestWait = 25 * time.Second

// Problem is a refusal.
type Problem struct {
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Cause goes with 401. It is Detail without the advice, for a caller who has better advice to give.
	Cause string `json:"cause,omitempty"`
	// Have goes with 409, and lists commits whose objects a pack can leave out.
	Have []string `json:"have,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus returns the HTTP status.
func (p *Problem) GetStatus() int { return p.Status }

// Who is a set of scopes.
type Who uint8

const (
	author Who = 1 << iota
	reviewer
	lead
	person
	hook
	admin

	judges    = lead | person
	reviewers = reviewer | judges
	authors   = author | reviewers
	readers   = authors | admin
)

// Scopes lists the set.
func (w Who) Scopes() []record.Scope {
	var scopes []record.Scope
	for i, scope := range record.Scopes() {
		if w&(1<<i) != 0 {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}
