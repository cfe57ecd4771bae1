package ops

import (
	"context"
	"time"

	"seconder/internal/core/record"
)

// Project is one repository's settings. Its policy is in the repository.
type Project struct {
	Name string `json:"name"`
	// Upstream is a URL or a path that the server's own git can fetch.
	Upstream string `json:"upstream"`
	// Target is the branch that holds the policy. Left empty, it is the upstream's default.
	Target string `json:"target,omitempty"`
}

// Token describes a credential. Its secret is shown once, and never stored.
type Token struct {
	ID string `json:"id,omitempty"`
	// Holder is the identity. Nobody reviews what any token of theirs has authored.
	Holder string       `json:"holder"`
	Scope  record.Scope `json:"scope"`
	// Project is empty for an admin, who has them all.
	Project string    `json:"project,omitempty"`
	Vendor  string    `json:"vendor,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Revoked time.Time `json:"revoked,omitzero"`
	Secret  string    `json:"secret,omitempty"`
}

// Admin is what an operator does, at the database or through a server.
type Admin interface {
	AddProject(context.Context, Project) (Project, error)
	// SetProject changes the settings that are not empty.
	SetProject(context.Context, Project) (Project, error)
	Projects(context.Context) ([]Project, error)
	CreateToken(context.Context, Token) (Token, error)
	Tokens(context.Context) ([]Token, error)
	RevokeToken(ctx context.Context, id string) (Token, error)
}

// The routes for projects and tokens.
var (
	WhoAmI = Op[None, Token]{
		Route: Route{Name: "whoami", Summary: "Describe the caller's token", May: readers | hook, Global: true},
	}
	AddProject = Op[Project, Project]{
		Route: Route{Name: "add-project", Summary: "Add a project", May: admin, Global: true},
	}
	Projects = Op[None, []Project]{
		Route: Route{Name: "list-projects", Summary: "List the projects", May: admin, Global: true},
	}
	Settings = Op[None, Project]{
		Route: Route{Name: "settings", Summary: "Read a project's settings", May: readers},
	}
	SetSettings = Op[Project, Project]{
		Route: Route{Name: "set-settings", Summary: "Change a project's upstream or target", May: admin},
	}
	CreateToken = Op[Token, Token]{
		Route: Route{Name: "create-token", Summary: "Make a token, and show its secret once", May: admin, Global: true},
	}
	Tokens = Op[None, []Token]{
		Route: Route{Name: "list-tokens", Summary: "List the tokens", May: admin, Global: true},
	}
	RevokeToken = Op[ID, Token]{
		Route: Route{Name: "revoke-token", Summary: "End a token at once", May: admin, Global: true},
	}
)
