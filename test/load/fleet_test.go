package load

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"seconder/internal/clone/client"
	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/server"
	"seconder/internal/sys/ledger"
	"seconder/test/postgres"
	"seconder/test/world"
)

// fleet is a project with a long history, its server and its worker.
type fleet struct {
	*world.World
	b      *testing.B
	db     *ledger.Database
	server *world.Server
	worker *world.Job
	// first are the clients' changes, and rebased the same on the commit next. later are submitted during the load.
	first, rebased, later []change
	next                  string
}

type change struct {
	client   *client.Client
	proposal record.Proposal
	pack     []byte
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func newFleet(b *testing.B) *fleet {
	database := postgres.Start(b).Database(b)
	f := &fleet{World: world.New(b), b: b}
	f.AddReviewer("rev", "acme")
	history, edits := f.makeUpstream()

	operator, err := server.Open(b.Context(), server.Options{Database: database, Log: slog.New(slog.DiscardHandler)})
	check(b, err)
	defer operator.Close()
	_, err = operator.AddProject(b.Context(), ops.Project{Name: "shop", Upstream: f.Remote})
	check(b, err)
	f.db, err = ledger.Connect(b.Context(), database)
	check(b, err)
	b.Cleanup(func() { f.db.SQL.Close() })
	f.fill(history, edits)

	f.server = f.Serve(database, "--reviews", "0")
	for i := range clients {
		token, err := operator.CreateToken(b.Context(), ops.Token{Holder: fmt.Sprint("author", i), Scope: record.ScopeAuthor, Project: "shop"})
		check(b, err)
		f.first[i].client = &client.Client{URL: f.server.URL, Project: "shop", Secret: token.Secret}
		f.rebased[i].client = f.first[i].client
	}
	for i := range f.later {
		f.later[i].client = f.first[i%clients].client
	}
	return f
}

func (f *fleet) git(stdin string, args ...string) string {
	cmd := f.Process().In(f.Remote).Command("git", args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	check(f.b, err)
	return string(out)
}

// makeUpstream makes one commit for each stored review, and the clients' changes under refs that no server fetches.
func (f *fleet) makeUpstream() (history []record.Span, edits [][]edit) {
	s := newSource()
	for range *stored {
		edits = append(edits, s.change())
		s.commit("refs/heads/main", "", edits[len(edits)-1])
	}
	// The next commit edits the busiest files, so that some rebases need a replay.
	var moved []edit
	for file := range 40 {
		moved = append(moved, s.edit(file, 0))
	}
	s.commit("refs/changes/next", "refs/heads/main", moved)
	later := int(period.Seconds()) * submissions
	for i := range clients + later {
		own := s.change()
		s.commit(fmt.Sprint("refs/changes/first-", i), "refs/heads/main", own)
		for j, e := range own {
			if e.file < len(moved) {
				copy(own[j].text[:replaced], moved[e.file].text[:])
			}
		}
		s.commit(fmt.Sprint("refs/changes/rebased-", i), "refs/changes/next", own)
	}
	f.Process().In(f.Root).Git("init", "-q", "--bare", f.Remote)
	f.git(s.stream.String(), "fast-import", "--quiet")

	tip := f.Tip()
	f.next = strings.TrimSpace(f.git("", "rev-parse", "refs/changes/next"))
	read := func(name string, i int, base string) change {
		head := strings.TrimSpace(f.git("", "rev-parse", fmt.Sprint("refs/changes/", name, "-", i)))
		return change{proposal: record.Proposal{Target: "refs/heads/main", Tip: base, PolicyCommit: base, Head: head, Branch: fmt.Sprint("refs/heads/work-", i)},
			pack: []byte(f.git(head+"\n^"+base+"\n", "pack-objects", "-q", "--revs", "--stdout"))}
	}
	for i := range clients {
		f.first, f.rebased = append(f.first, read("first", i, tip)), append(f.rebased, read("rebased", i, f.next))
	}
	for i := range later {
		f.later = append(f.later, read("first", clients+i, tip))
	}
	return spans(f.git("", "log", "--reverse", "--raw", "--no-abbrev", "--no-renames", "--format=%H %T", "main")), edits
}

func (f *fleet) fill(history []record.Span, edits [][]edit) {
	var project string
	check(f.b, f.db.SQL.QueryRow("SELECT id FROM projects").Scan(&project))
	n := 0
	for batch := range slices.Chunk(history, 200) {
		var entries []ledger.Entry
		for _, span := range batch {
			entries = append(entries, reviewed(n, span, edits[n])...)
			n++
		}
		check(f.b, f.db.Project(project, nil).Append(f.b.Context(), ledger.Guard{}, entries...))
	}
	// A database that grew over time has had these.
	for _, statement := range []string{"VACUUM ANALYZE", "CHECKPOINT"} {
		_, err := f.db.SQL.Exec(statement)
		check(f.b, err)
	}
}

func (f *fleet) number(query string) (n float64) {
	check(f.b, f.db.SQL.QueryRow(query).Scan(&n))
	return n
}
