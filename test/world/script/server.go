package script

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"seconder/test/world"
)

// RunOnServer runs the named scripts of dir with a team's server in place of the clone's own ledger.
// database gives each an empty one, or "" for SQLite.
func RunOnServer(t *testing.T, dir string, names []string, database func(testing.TB) string) {
	params := Params(dir)
	params.Dir = ""
	for _, name := range names {
		params.Files = append(params.Files, filepath.Join(dir, name+".txtar"))
	}
	params.Setup = func(env *testscript.Env) error {
		err := setup(env, dir)
		env.Values[storyKey{}].(*story).team = &team{database: database(env.T().(testing.TB)), tokens: map[string]string{}}
		return err
	}
	testscript.Run(t, params)
}

// team is a script's server, which runs from start on, and the token of each holder.
type team struct {
	database string
	server   *world.Server
	tokens   map[string]string
}

// logIn starts the server, and ties the clone to it with the first author's token.
func (t *team) logIn(w *world.World) {
	t.server = w.Serve(t.database)
	t.server.Guard()
	t.equip(w.Process(), "claude", "author").Run("seconder", "login", t.server.URL).Exits(0)
}

// equip gives a caller the token of its own holder, which is named after an agent's session. An agent's can both author and review.
func (t *team) equip(a *world.Actor, kind, session string) *world.Actor {
	if t == nil || t.server == nil {
		return a
	}
	holder, scope := kind+"-"+session, "reviewer"
	switch {
	case kind == "person":
		holder, scope = "owner", "person"
	case kind == "process":
		holder, scope = kind, "author"
	case session == kind+"-session":
		holder = kind
	}
	if t.tokens[holder] == "" {
		vendor := map[string]string{"claude": "anthropic", "codex": "openai", "gemini": "google"}[kind]
		t.tokens[holder] = t.server.Token(holder, scope, "--vendor", vendor)
	}
	return a.With("SECONDER_TOKEN=" + t.tokens[holder])
}
